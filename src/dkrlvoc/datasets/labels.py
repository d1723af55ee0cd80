"""One spelling for each label, patient or level, however it was typed."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import pandas as pd

# "None" and "-" are not here: they are real answers, as in a grade or a test result.
NO_ANSWER = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "?", "."}
    | {"#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)

# YAML reads an unquoted yes or true as the same boolean.
_BOOLEAN_WORDS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}


def fold(text: object) -> str:
    """What two spellings of one name have in common: no case, stray spaces or typographic forms."""
    plain = unicodedata.normalize("NFKC", str(text)).replace("’", "'").replace("–", "-")
    return " ".join(plain.split()).casefold()


def one_spelling(values: pd.Series) -> pd.Series:
    """Values that differ only in case, spaces or a full stop take their commonest spelling; "" for no answer."""
    chosen = dict.fromkeys(map(_key, NO_ANSWER), "")
    by_frequency = values.value_counts(sort=False).sort_values(ascending=False, kind="stable").index
    return values.map({value: chosen.setdefault(_key(value), " ".join(value.split())) for value in by_frequency})


def _whole(label: object) -> str:
    """A code saved as 1.0, as happens to a column with gaps, is the code 1."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", str(label).strip())


def _key(value: object) -> str:
    return fold(value).removesuffix(".")


def clean_labels(labels: pd.Series, label_map: Mapping[Any, Any] | None) -> pd.Series:
    """One spelling for each label, then renamed by `label_map`; "" where the label is missing."""
    renamed = {
        _key(_whole(spelling)): "" if new is None else str(new)
        for old, new in (label_map or {}).items()
        for spelling in (_BOOLEAN_WORDS[old] if isinstance(old, bool) else (old,))
    }
    # A label typed as "ad" joins those that the map calls "AD".
    renamed = {_key(new): new for new in renamed.values()} | renamed
    typed = labels.fillna("").astype(str)
    typed = typed.map({label: _whole(label) for label in typed.unique()})
    mapped = typed.map({label: renamed.get(_key(label)) for label in typed.unique()}).astype(object)
    return mapped.where(mapped.notna(), one_spelling(typed)).astype(str)
