"""Which result leads the report. The rule sees names only, so it cannot favour what tested best."""

from collections.abc import Iterable
from typing import NamedTuple

PREFERRED = {
    "task": ("benign_vs_malignant",),
    "protocol": ("strict", "new_site"),
    "method": ("ensemble", "dkrlvoc"),
}


class Headline(NamedTuple):
    task: str
    features: str
    protocol: str
    method: str


def preferred(what: str, names: Iterable[str]) -> str:
    """The task, protocol or method that was fixed beforehand, or else the first of `names`."""
    names = list(names)
    return next((name for name in PREFERRED[what] if name in names), names[0])
