"""What the report says of a dataset of brains."""

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.facts import Facts
from dkrlvoc.datasets.freesurfer.kind import FreeSurfer

FREESURFER = "Fischl B (2012). FreeSurfer. NeuroImage 62(2):774–781."
# Each atlas as a manuscript cites it, and its reference.
ATLASES = {
    "Desikan": (
        "Desikan-Killiany atlas (Desikan et al., 2006)",
        "Desikan RS, Ségonne F, Fischl B, et al. (2006). An automated labeling system for subdividing the human "
        "cerebral cortex on MRI scans into gyral based regions of interest. NeuroImage 31(3):968–980.",
    ),
    "DKT": (
        "Desikan-Killiany-Tourville atlas (Klein and Tourville, 2012)",
        "Klein A, Tourville J (2012). 101 labeled brain images and a consistent human cortical labeling protocol. "
        "Frontiers in Neuroscience 6:171.",
    ),
}
FEATURE_WORDS = {
    "hemispheres": "regional thicknesses and volumes, with left and right kept apart",
    "all": "regional thicknesses and volumes, summed over the hemispheres",
    "thickness": "cortical thicknesses, summed over the hemispheres",
    "subcortical": "volumes of deep structures and ventricles, summed over the hemispheres",
    "white_matter": "volumes of the white matter beneath each cortical region, summed over the hemispheres",
}


def brain_facts(source: FreeSurfer, cohort: Cohort) -> Facts:
    versions = " and ".join(cohort.recipe["versions"]) or "[version: the files do not state it]"
    atlas, reference = ATLASES.get(cohort.recipe["atlas"], ("", ""))
    measured = f"Regions were measured with FreeSurfer {versions} (Fischl, 2012){atlas and f', using the {atlas}'}"
    references = [FREESURFER, reference] if atlas else [FREESURFER]
    if cohort.recipe["versions"] == ["SynthSeg"]:
        measured, references = "Regions were measured with SynthSeg [add its version and reference]", []
    return Facts(
        unit=source.unit,
        names_patients=cohort.recipe.get("names_patients", False) or cohort.names_patients,
        knows_targets=True,
        feature_words=FEATURE_WORDS,
        description=f"{measured}. Volumes were divided by the estimated total intracranial volume.",
        references=references,
        directions="less tissue and more fluid",
        pictures="Each is a coronal slice through the hippocampi (yellow), with the ventricles in purple and the "
        "person's left on the left.",
    )
