"""The ranges that many methods' parameters share."""

from math import inf
from numbers import Integral, Real

from dkrlvoc.selection.detector import require


def require_counts(**values: object) -> None:
    for name, value in values.items():
        require(name, value, isinstance(value, Integral) and int(value) >= 1, "a whole number of at least 1")


def require_positive(**values: object) -> None:
    for name, value in values.items():
        require(name, value, isinstance(value, Real) and 0 < float(value) < inf, "a positive number")
