"""The public brain cohorts that the benchmarks of norms share, read with default settings."""

import common  # isort: skip
import studies


def _read(tables, sheet, **keys):
    folder = common.real_data() / "freesurfer"
    paths = sorted(map(str, folder.glob(tables)))
    spec = studies.spec_of(kind="freesurfer", path=paths, labels=str(folder / sheet), repeats=5, **keys)
    return studies.read(spec), spec


def ixi():
    return _read("tables_ixi/*thickness.csv", "tables_ixi/IXI_age_gender.csv")


def abide():
    """With autism as the outliers."""
    sheet = "tables_abide/Phenotypic_V1_0b_preprocessed1.csv"
    return _read("tables_abide/*.tsv", sheet, id="FILE_ID", label="DX_GROUP", tasks=[{"target": "2"}])


def aomic():
    return _read("tables_aomic/data-*.tsv", "tables_aomic/participants.tsv")


def openneuro():
    """Fifty healthy adults, of whom nothing else is known."""
    spec = studies.spec_of(kind="freesurfer", path=str(common.real_data() / "freesurfer/cohort_v7.4"))
    return studies.read(spec), spec
