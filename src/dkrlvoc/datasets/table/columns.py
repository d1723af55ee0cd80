"""Which columns of a table are features. Whatever may be an ID, a date or the answer is refused, not guessed at."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from dkrlvoc.datasets.labels import fold, is_placeholder, words_in
from dkrlvoc.datasets.sheets.sheet import NotNumeric, Sheet
from dkrlvoc.datasets.table.kind import Table
from dkrlvoc.datasets.table.lookalikes import counts_rows, gives_the_label, numbers_the_rows, rises_throughout
from dkrlvoc.errors import InputError, suggest
from dkrlvoc.lists import as_list, first_few

_UNIT = (
    "subject|subj|sub|patient|pat|pt|participant|person|sample|specimen|case|record|visit|scan|image|study|accession"
)
# These are matched against a name's words, joined by single spaces.
_ID_NAME = re.compile(rf"({_UNIT}) ?(id|no|nr|num|number|code)|subject|patient|participant|sample|mrn|ptid")
# Radiomics has a texture feature called Id, so these count only in a column of whole numbers.
_ID_NAME_IF_WHOLE = re.compile(rf"(.* )?(id|ids|uid|[eprsif]id|mrn|identifier)( \d+)?|id .*|{_UNIT}|unnamed.*")
_ID_NAME_IF_DISTINCT = re.compile(r"|no|nr|num|number|index|idx|row|serial|code|key")
_DATE_NAME = re.compile(r"(.* )?(date|dob|timestamp)( .*)?")
# As in EXAMDATE. Many words end so, as the caudate nucleus does, so the numbers must be large enough for days too.
_ENDS_IN_DATE = re.compile(r"(.* )?\w*(?<!cau)date( .*)?")
_ANSWER_NAME = re.compile(r"labels?|class|target|diagnosis|dx|outcome|group|split|fold")
# The feature tables begin with these columns.
_RESERVED = ("sample", "label", "group")


def matching(sheet: Sheet, patterns: object, among: Collection[str], key: str) -> list[str]:
    """The columns `among` that names or globs select, in any letter case. Each must select at least one."""
    selected: list[str] = []
    for pattern in as_list(patterns):
        named = sheet.find(pattern)
        found = [name for name in among if (name == named if named else fnmatchcase(fold(name), fold(pattern)))]
        if not found:
            hint = "Another key has taken or excluded that column." if named else suggest(pattern, among)
            raise InputError(f"{sheet.path}: '{pattern}' in `{key}` matches no column that it could apply to. {hint}")
        selected += found
    return list(dict.fromkeys(selected))


def is_ignored(column: str, source: Table) -> bool:
    """Whether the config keeps a column out of the features."""

    def selects(patterns: object) -> bool:
        return any(fnmatchcase(fold(column), fold(pattern)) for pattern in as_list(patterns))

    return selects(source.exclude_columns) or not any(map(selects, source.feature_sets.values()))


def read_features(
    sheet: Sheet, source: Table, taken: Iterable[str], labels: pd.Series
) -> tuple[pd.DataFrame, dict[str, list[str]], list[str]]:
    """The values of all feature columns, the columns of each feature set, and notes on what was left out."""
    other = {*taken, *matching(sheet, source.exclude_columns, sheet.columns, "exclude_columns")}
    free = [name for name in sheet.columns if name not in other]
    if not free:
        raise InputError(f"{sheet.path} has no column left to be a feature. Check `separator` and `exclude_columns`.")
    patterns = source.feature_sets
    sets = {name: matching(sheet, globs, free, f"feature_sets.{name}") for name, globs in patterns.items()}
    wanted = list(dict.fromkeys(column for columns in sets.values() for column in columns))
    matching(sheet, list(source.directions or {}), wanted, "directions")
    vouched = {sheet.find(pattern) for globs in patterns.values() for pattern in as_list(globs)}

    values, notes = _measurements(sheet, wanted, vouched - set(_RESERVED), labels)
    if values.columns.empty:
        raise InputError(f"{sheet.path} has no feature column with a number in it. Check `sheet` and `feature_sets`.")
    if len(free) > len(wanted):
        notes.append(f"Columns in no feature set: {first_few(pd.Index(free).difference(wanted, sort=False), 10)}.")
    sets = {name: [column for column in columns if column in values] for name, columns in sets.items()}
    notes += [f"The feature set {name} has no data." for name, columns in sets.items() if not columns]
    return values, {name: columns for name, columns in sets.items() if columns}, notes


def note_on_coded_labels(values: pd.DataFrame, labels: np.ndarray) -> list[str]:
    """A diagnosis is often kept twice, as words and as a code, and the code would make every method look perfect."""
    by_label = values.groupby(labels)
    if len(values) < 5 * by_label.ngroups:
        return []
    least = by_label.min()
    if len(coded := values.columns[(least == by_label.max()).all() & (least.min() < least.max())]):
        return [
            f"Features with a single value for each label: {first_few(coded, 10)}. If one is the label as a code, "
            "the results are too good: list it in `exclude_columns`."
        ]
    return []


def _measurements(
    sheet: Sheet, columns: list[str], vouched: set[str | None], labels: pd.Series
) -> tuple[pd.DataFrame, list[str]]:
    values: dict[str, np.ndarray] = {}
    left_out: dict[str, str] = {}
    refused: dict[str, str] = {}
    faults: list[InputError] = []
    classes = pd.factorize(labels.mask(labels.isin(list(filter(is_placeholder, labels.unique())))))[0]
    for column in columns:
        try:
            numbers = sheet.numbers(column).to_numpy()
        except NotNumeric as error:
            refused[column] = f"holds text or dates, such as '{error.example}'"
            continue
        except InputError as error:
            faults.append(error)
            continue
        known = numbers[~np.isnan(numbers)]
        if not len(known):
            left_out[column] = "empty"
        elif column.startswith("Unnamed: ") and (counts_rows(known) or rises_throughout(known)):
            left_out[column] = "row numbers"
        elif column not in vouched and (doubt := _doubt(sheet, column, known, classes[~np.isnan(numbers)])):
            refused[column] = doubt
        elif column not in vouched and gives_the_label(numbers, classes, len(columns)):
            refused[column] = "has a few whole numbers that give the label away, like a code for it"
        else:
            values[column] = numbers
    if refused:
        causes = "".join(f"\n  '{column}' {cause}" for column, cause in list(refused.items())[:20])
        raise InputError(
            f"{sheet.path}: {len(refused)} of its columns cannot be features:{causes}\n"
            "Give each its role (`id`, `group` for patients, `label`, `split`, `covariates`), or list it in "
            "`exclude_columns`. To keep a numeric one as a feature, name it in full in `feature_sets`."
        )
    # Cells come second, since a column that is no feature needs no correcting.
    if faults:
        raise InputError(f"{faults[0]} If the column is no feature, list it in `exclude_columns`.")
    reasons = [f"{column} ({reason})" for column, reason in left_out.items()]
    return pd.DataFrame(values), [f"Columns left out: {first_few(reasons, 10)}."] if reasons else []


def _doubt(sheet: Sheet, column: str, known: np.ndarray, classes: np.ndarray) -> str | None:
    """Why a numeric column may be no measurement."""
    words = words_in(column)
    if column in _RESERVED:
        return "is named like a column of the results, and must be renamed to be a feature"
    if column.startswith("Unnamed: "):
        return "has no name of its own"
    if _ANSWER_NAME.fullmatch(words):
        return "is named like a label or a split"
    if _ID_NAME.fullmatch(words):
        return "is named like an ID"
    if (known % 1).any():
        return None
    if _ID_NAME_IF_WHOLE.fullmatch(words) or (_ID_NAME_IF_DISTINCT.fullmatch(words) and len(set(known)) == len(known)):
        return "is named like an ID"
    if (_DATE_NAME.fullmatch(words) and known.min() > 1000) or (_ENDS_IN_DATE.fullmatch(words) and known.min() > 1e4):
        return "holds dates written as numbers"
    if counts_rows(known):
        return "counts the rows"
    if numbers_the_rows(known, classes):
        return "has distinct whole numbers in the order of the rows, like an ID"
    if padded := re.search(r"^0\d+$", "\n".join(sheet.text(column).unique()), re.MULTILINE):
        return f"has leading zeros like an ID, as in '{padded[0]}'"
    return None
