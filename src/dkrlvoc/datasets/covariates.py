"""The columns of a sheet that describe its people: covariates, and those that `where` chooses by."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from dkrlvoc.datasets.kind import SheetSource
from dkrlvoc.datasets.labels import clean_labels, is_placeholder, plain, words_in
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import Sample, usable
from dkrlvoc.datasets.sheets.sheet import NotNumeric, Sheet
from dkrlvoc.errors import InputError, suggest
from dkrlvoc.lists import as_list

# Each covariate's type: "number", "text", or "" until its cells have settled it.
Types = Mapping[str, str]

_PLACE = re.compile(r"\b(site|cent(er|re)|scanner|batch|hospital|clinic|lab|laboratory|plate|cohort)(id|no|code)?\b")
_AMOUNT = re.compile(r"\b(age|years?|months?|weeks?|days?|hours?|count|n|score|dose|education|duration)\b")
MOST_CODED_LEVELS = 12


def settle_types(sheets: Sequence[Sheet], wanted: Types, key: str = "covariates") -> dict[str, str]:
    """Each column's type, from all the sheets that have it. One of them must."""
    types = {}
    for name, given in wanted.items():
        if not (holders := [(sheet, column) for sheet in sheets if (column := sheet.find(name))]):
            others = [column for sheet in sheets for column in sheet.columns]
            paths = " and ".join(str(sheet.path) for sheet in sheets)
            raise InputError(f"{paths}: there is no column '{name}' (key `{key}`). {suggest(name, others)}")
        types[name] = given or ("text" if any(_holds_categories(*holder) for holder in holders) else "number")
    return types


def names_place(column: str) -> bool:
    """Whether a column says where, or on what machine, a sample was measured."""
    return bool(_PLACE.search(words_in(column)))


def _holds_categories(sheet: Sheet, column: str) -> bool:
    """Words are categories, and so are whole numbers that name sites, or that number a few groups from 0 or 1."""
    try:
        values = sheet.numbers(column).dropna()
    except NotNumeric:
        return True
    words, levels = words_in(column), values[values >= 0].unique()
    if values.empty or (values % 1).any() or _AMOUNT.search(words):
        return False
    # Two levels are fitted alike as a number, which can also score a new case that is coded otherwise.
    few = 2 < len(levels) <= min(MOST_CODED_LEVELS, len(values) / 3) and levels.min() <= 1
    return bool(names_place(column) or (few and levels.max() <= MOST_CODED_LEVELS))


def present(sheet: Sheet, types: Types) -> dict[str, str]:
    """Those that this sheet has."""
    return {name: wanted for name, wanted in types.items() if sheet.find(name)}


def read_covariates(sheet: Sheet, types: Types, lenient: bool = False, known: Sequence[float] = ()) -> pd.DataFrame:
    """`lenient` reads a cell that is no number as infinity. `known` are codes for "missing" that the caller handles."""
    table = {}
    for name, wanted in settle_types([sheet], types).items():
        column = sheet.require(name, "covariates")
        if wanted == "number":
            table[name] = pd.Series(sheet.values(column)) if lenient else sheet.numbers(column)
            sheet.refuse_codes([column], known)
        else:
            levels = clean_labels(sheet.answers(column), None)
            table[name] = levels.mask(levels.isin([one for one in levels.unique() if _is_no_level(one)]), "")
    return pd.DataFrame(table, index=range(len(sheet)))


def _is_no_level(cell: str) -> bool:
    # "-" may be a test's result.
    return cell != "-" and is_placeholder(cell)


def choose_subgroup(samples: Sequence[Sample], source: SheetSource, types: Types) -> dict[str, str]:
    """Set aside the samples that `where` does not keep. Returns the `types` without the columns read only for that."""
    for name, wanted in source.where.items():
        cells = [sample.covariates.get(name) for sample in samples]
        listed = as_list(wanted)
        kept = _in_range(cells, *listed) if _is_range(source, name, listed) else _among(cells, listed)
        had_some = bool(usable(samples))
        for sample, cell, keep in zip(samples, cells, kept, strict=True):
            # A fault in a sample that is not wanted is no loss to the study.
            if not keep and (sample.usable or (sample.status == "excluded" and cell is not None)):
                sample.status = "ok"
                text = f"its {name} is {'missing' if cell is None else 'not one that `where` keeps'}"
                sample.set_aside(Reason.NOT_CHOSEN, text)
        if had_some and not usable(samples):
            seen = ", ".join(list(dict.fromkeys(plain(cell) for cell in cells if cell is not None))[:8])
            raise InputError(f"{source.label_file()}: `where` keeps no sample. Its '{name}' has values such as {seen}.")
    only_for_choosing = source.where.keys() - source.covariate_types().keys()
    return {name: wanted for name, wanted in types.items() if name not in only_for_choosing}


def subgroup_words(source: SheetSource, covariates: Collection[str]) -> list[str]:
    """What `where` keeps of each column, for a report that is shared. Only a covariate's values cannot be IDs."""
    words = []
    for name, wanted in source.where.items():
        listed = as_list(wanted)
        if _is_range(source, name, listed):
            ends = [
                f"{side} {end}" for side, end in zip(("at least", "at most"), listed, strict=True) if end is not None
            ]
            words.append(f"{name} was {' and '.join(ends) or 'known'}")
        elif name in covariates:
            words.append(f"{name} was {' or '.join(map(str, listed))}")
        else:
            words.append(f"{name} had a specified value")
    return words


def _is_range(source: SheetSource, name: str, listed: list[Any]) -> bool:
    named = names_place(name) or source.covariate_types().get(name) == "text"
    return len(listed) == 2 and not named and all(type(end) in (int, float, type(None)) for end in listed)


def _in_range(cells: list[Any], low: float | None, high: float | None) -> list[bool]:
    values = pd.to_numeric(pd.Series(cells, dtype=object), errors="coerce")
    return values.between(values.min() if low is None else low, values.max() if high is None else high).tolist()


def _among(cells: list[Any], listed: list[Any]) -> list[bool]:
    # YAML reads an unquoted yes as true, and a sheet's TRUE is read as 1.
    words = {True: ("true", "yes", "1"), False: ("false", "no", "0")}
    wanted = {plain(word) for value in listed for word in (words[value] if isinstance(value, bool) else [value])}
    return [cell is not None and plain(cell) in wanted for cell in cells]
