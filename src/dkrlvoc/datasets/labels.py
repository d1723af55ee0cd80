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

HEALTHY_LABELS = ("benign", "cn", "control", "controls", "hc", "healthy", "normal")

# What people type where they have no label or patient to give.
_PLACEHOLDER = re.compile(
    r"[^\w+]*|x{3,}|-9{2,}|tb[acd]|unk|n[./]\s?[dkr]|n\. a|k\.\s?a|nil|missing|blank|empty"
    r"|pending|awaited|awaiting .*|to be \w+"
    r"|unknown|un(clear|certain|defined|determined|specified|labell?ed|assigned|classified|available|diagnosed)"
    r"|not (yet )?(known|available|applicable|recorded|reported|specified|stated|given|done|assessed|determined)"
    r"|no (data|label|id|information|\w+ yet)|not \w+ yet|not yet \w+|excluded"
    r"|unbekannt|fehlt|inconnue?|desconocid[oa]|sconosciut[oa]|onbekend"
)
# These only say what is unknown, as in "diagnosis pending". "Unknown primary" is a disease.
_WHAT_IS_UNKNOWN = re.compile(r"\b(diagnosis|dx|label|status|class|group|results?|review|patient|subject|id|name)\b")

# YAML reads an unquoted yes or true as the same boolean.
_BOOLEAN_WORDS = {True: ("true", "yes", "on"), False: ("false", "no", "off")}


def fold(text: object) -> str:
    """What two spellings of one name have in common: no case, stray spaces or typographic forms."""
    plain = unicodedata.normalize("NFKC", str(text)).replace("’", "'").replace("–", "-")
    return " ".join(plain.split()).casefold()


def words_in(name: str) -> str:
    """A column's name as lower-case words: SiteID and site_id are "site id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).casefold()


def is_placeholder(text: str) -> bool:
    """Whether a cell says "unknown", "pending", "-" or the like."""
    words = _key(text).replace("_", " ").strip("()[]<>")
    parts = [part.strip() for part in re.split(r"[/,]| or ", _WHAT_IS_UNKNOWN.sub("", words))]
    worded = all(part[:1].isalpha() and _PLACEHOLDER.fullmatch(part) for part in parts)
    return worded or bool(_PLACEHOLDER.fullmatch(words))


def patient_names(typed: pd.Series) -> pd.Series:
    """One spelling for each patient, and "" for a placeholder, which would make one person of many."""
    names = clean_labels(typed, None)
    return names.mask(names.isin([name for name in names.unique() if is_placeholder(name) or fold(name) == "none"]), "")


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


def plain(label: object) -> str:
    """What two spellings of one label or code have in common."""
    return _key(_whole(label))


def clean_labels(labels: pd.Series, label_map: Mapping[Any, Any] | None) -> pd.Series:
    """One spelling for each label, then renamed by `label_map`; "" where the label is missing."""
    renamed = {
        plain(spelling): "" if new is None else str(new)
        for old, new in (label_map or {}).items()
        for spelling in (_BOOLEAN_WORDS[old] if isinstance(old, bool) else (old,))
    }
    # A label typed as "ad" joins those that the map calls "AD".
    renamed = {_key(new): new for new in renamed.values()} | renamed
    typed = labels.fillna("").astype(str)
    typed = typed.map({label: _whole(label) for label in typed.unique()})
    mapped = typed.map({label: renamed.get(_key(label)) for label in typed.unique()}).astype(object)
    return mapped.where(mapped.notna(), one_spelling(typed)).astype(str)
