"""What the report says of a dataset of images."""

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.facts import Facts
from dkrlvoc.datasets.images.kind import BreakHis, ImageSource


def image_facts(source: ImageSource, cohort: Cohort) -> Facts:
    public = isinstance(source, BreakHis)
    return Facts(unit="image", names_patients=public or cohort.names_patients, public_pictures=public)
