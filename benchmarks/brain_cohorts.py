"""The public brain cohorts that the benchmarks of norms share, read with default settings."""

import common  # isort: skip
import studies


def _keys(tables, sheet):
    folder = common.real_data() / "freesurfer"
    return {"kind": "freesurfer", "path": sorted(map(str, folder.glob(tables))), "labels": str(folder / sheet)}


def _read(keys):
    spec = studies.spec_of(**keys, repeats=5)
    return studies.read(spec), spec


def ixi():
    return _read(_keys("tables_ixi/*thickness.csv", "tables_ixi/IXI_age_gender.csv"))


def abide_keys():
    """With autism as the outliers."""
    keys = _keys("tables_abide/*.tsv", "tables_abide/Phenotypic_V1_0b_preprocessed1.csv")
    return keys | {"id": "FILE_ID", "label": "DX_GROUP", "tasks": [{"target": "2"}]}


def abide():
    return _read(abide_keys())


def aomic():
    return _read(_keys("tables_aomic/data-*.tsv", "tables_aomic/participants.tsv"))


def openneuro():
    """Fifty healthy adults, of whom nothing else is known."""
    spec = studies.spec_of(kind="freesurfer", path=str(common.real_data() / "freesurfer/cohort_v7.4"))
    return studies.read(spec), spec
