"""One run or table row on its way into a cohort, and what can be wrong with it."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from pathlib import Path

from dkrlvoc.datasets.freesurfer.regions import OUTER_CSF_FROM
from dkrlvoc.datasets.samples import Sample

FROM_STATS = "stats files"
FROM_SEGMENTATIONS = "segmentations"


class BrainReason(StrEnum):
    NO_BRAIN = "not a FreeSurfer run or table"
    SUPERSEDED = "superseded by another run or table"
    BASE = "the base of a longitudinal series, not a scan"
    UNFINISHED = "an unfinished FreeSurfer run"
    OTHER_ORIGIN = "stats files and segmentations are never mixed"
    OTHER_ATLAS = "another atlas"
    OTHER_VERSION = "another FreeSurfer version"
    OTHER_FIELD = "another field strength"
    OTHER_CSF = "its CSF is another structure than the model's, and is left out"
    OLD_TOTALS = "totals of FreeSurfer 6 or earlier, which are wrong where voxels are not 1 mm"
    SAME_VALUES = "the same values as another scan"
    VISUAL_CHECK = "did not fully pass ADNI's visual check"
    NOT_CHECKED = "not yet checked by ADNI"
    LACKS_REGIONS = "lacks regions that the others have"
    ZERO_VOLUME = "a region's volume is zero"
    IMPOSSIBLE_THICKNESS = "a zero or impossible cortical thickness"
    TOO_THICK = "a whole cortex far thicker than the cohort's"
    IMPOSSIBLE_TIV = "a missing or impossible intracranial volume"
    DOUBTFUL_TIV = "a doubtful intracranial volume"
    OTHER_UNITS = "values that are not in mm or mm³"
    AMBIGUOUS_DIAGNOSIS = "an ambiguous diagnosis"
    BORROWED_DIAGNOSIS = "no diagnosis at this visit; that of the other visits was taken"


@dataclass(eq=False)
class Scan(Sample):
    # Who and when, as far as its name or its table says. A sheet's `patient` can be wider, such as a family.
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
    # The files that would supply what it lacks.
    absent: list[str] = field(default_factory=list)
    version: str = ""
    field_strength: str = ""
    atlas: str = ""
    # The blocks of measures with a region that failed a visual check, each with the column that says so.
    failed: dict[str, str] = field(default_factory=dict)
    # The covariates on which the rows that it could belong to differ.
    unsettled: set[str] = field(default_factory=set)

    @property
    def path(self) -> Path:
        return Path(self.source)

    @property
    def has_outer_csf(self) -> bool:
        return self.measures.get("CSF", 0) > OUTER_CSF_FROM
