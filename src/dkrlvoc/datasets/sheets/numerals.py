"""Numbers as they are typed and exported: decimal commas, grouped thousands, and words for "missing"."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import filterfalse

import numpy as np

from dkrlvoc.datasets.labels import NO_ANSWER

MISSING = NO_ANSWER | {"none", "missing", "-", "--", "–", "—"}
_BOOLEANS = {"true": 1.0, "false": 0.0}


def _numeral(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’\u00a0\u202f\u2009]\d{{3}})+"
    return re.compile(rf"[+\-−]?(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][+\-−]?\d+)?")


_NUMERALS = {".": _numeral(".", ","), ",": _numeral(",", ".")}
_EITHER_WAY = re.compile(r"\s*[+\-−]?[1-9]\d{0,2}[.,]\d{3}\s*")
_HAS_MARK = re.compile(r"\d[.,]|[.,]\d")
_TO_PYTHON = {
    ".": str.maketrans("−", "-", ", '’\u00a0\u202f\u2009"),
    ",": str.maketrans("−,", "-.", ". '’\u00a0\u202f\u2009"),
}


def is_numeral(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _NUMERALS.values())


def proven_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that can be read in only one way, as 0,5 can and 1,234 cannot."""
    for cell in filterfalse(_EITHER_WAY.fullmatch, filter(_HAS_MARK.search, cells)):
        marks = [mark for mark, pattern in _NUMERALS.items() if pattern.fullmatch(cell.strip())]
        if len(marks) == 1:
            return marks[0]
    return None


def first_doubtful(cells: Iterable[str]) -> str | None:
    """The first cell that is a number with either decimal mark, but not the same number."""
    return next(map(str.strip, filter(_EITHER_WAY.fullmatch, cells)), None)


def parse(cells: Sequence[str], decimal: str) -> np.ndarray:
    """Each cell's value: NaN where it is missing, and infinity where it is no finite number."""
    together = "\0".join(cells)
    # float() also takes 1_000, which in a table is a code.
    if "_" not in together and (decimal == "." or "." not in together):
        plain = cells if decimal == "." else together.replace(",", ".").split("\0")
        try:
            return np.array([cell or "nan" for cell in plain] if "" in plain else plain, dtype=float)
        except ValueError:
            pass
    values = {cell: _value(cell.strip(), decimal) for cell in set(cells)}
    return np.fromiter(map(values.__getitem__, cells), float, len(cells))


def _value(cell: str, decimal: str) -> float:
    if _NUMERALS[decimal].fullmatch(cell):
        return float(cell.translate(_TO_PYTHON[decimal]))
    word = cell.casefold()
    return math.nan if word in MISSING else _BOOLEANS.get(word, math.inf)
