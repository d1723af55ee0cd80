"""What the report says of a dataset of brains."""

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.facts import Facts
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer


def brain_facts(source: FreeSurfer, cohort: Cohort) -> Facts:
    return Facts(
        unit="scan",
        names_patients=cohort.recipe.get("names_patients", False) or cohort.names_patients,
        knows_targets=True,
        description="These were regional FreeSurfer measures, summed over the hemispheres, with volumes divided by the "
        "estimated intracranial volume.",
        pictures="Each is a coronal slice through the hippocampi (yellow), with the ventricles in purple and the "
        "person's left on the left.",
    )
