"""One run or table row on its way into a cohort, with what was found out about it."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

FROM_STATS = "stats files"
FROM_SEGMENTATIONS = "segmentations"


@dataclass(eq=False)
class Scan:
    sample: str
    source: Path
    # Who and when, as far as its name or its table says.
    person: str = ""
    visit: str = ""
    image: str = ""
    day: date | None = None
    # What a label sheet may call it: names of this scan alone, then the folders around it, innermost first.
    names: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    # The lines of group tables that it came from; none for a run.
    lines: list[tuple[Path, int]] = field(default_factory=list)

    measures: dict[str, float] = field(default_factory=dict)
    # The files or tables that would supply what it lacks.
    absent: list[str] = field(default_factory=list)
    version: str = ""
    atlas: str = ""

    label: str = ""
    group: str = ""
    covariates: dict[str, float | str] = field(default_factory=dict)
    status: str = "ok"
    reason: str = ""

    @property
    def usable(self) -> bool:
        return self.status in ("ok", "warning")

    def warn(self, reason: str) -> None:
        if self.usable:
            self.status, self.reason = "warning", "; ".join(filter(None, [self.reason, reason]))

    def exclude(self, reason: str) -> None:
        if self.usable:
            self.status, self.reason = "excluded", reason

    def set_aside(self, reason: str) -> None:
        if self.usable:
            self.status, self.reason = "unused", reason


def unused(sample: str, source: Path, reason: str, label: str = "") -> Scan:
    """The QC entry of something that is no scan, such as a stray file or a spare row."""
    return Scan(sample, source, label=label, status="unused", reason=reason)
