"""What the report says of a dataset of brains."""

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.facts import Facts
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer


def brain_facts(source: FreeSurfer, cohort: Cohort) -> Facts:
    return Facts(unit="scan", names_patients=True)
