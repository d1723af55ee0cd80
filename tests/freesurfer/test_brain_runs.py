import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from brain_files import as_fastsurfer, by_sample, drop_rows, edit, load, qc_of, spec_of, survey

from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS, disease_direction
from dkrlvoc.datasets.freesurfer.picture import segmentation_slice
from dkrlvoc.datasets.freesurfer.runs import input_files
from dkrlvoc.demo.brains import write_brains
from dkrlvoc.errors import InputError


def test_features_sum_the_sides_and_divide_volumes_by_the_tiv(tmp_path):
    spec = spec_of(tmp_path, ["a"])
    stats = tmp_path / "subjects/a/stats"
    aseg = (stats / "aseg.stats").read_text()
    tiv = float(re.search(r"Intracranial Volume, ([\d.]+)", aseg)[1])
    hippocampi = sum(map(float, re.findall(r"([\d.]+) +\w+-Hippocampus", aseg)))
    insulae = sum(float((stats / f"{side}.aparc.stats").read_text().split()[-6]) for side in ("lh", "rh"))
    cohort = load(spec)
    assert {name: table.shape[1] for name, table in cohort.features.items()} == {
        "all": 91, "thickness": 34, "subcortical": 23, "white_matter": 34, "hemispheres": 171,
    }  # fmt: skip
    assert cohort.features["all"].loc[0, "volume_Hippocampus"] == pytest.approx(hippocampi / tiv)
    assert cohort.features["all"].loc[0, "thickness_insula"] == pytest.approx(insulae)
    assert by_sample(cohort, "label") == {"a": "target"}
    assert segmentation_slice(stats.parent) is None


def test_demo_is_seeded_and_atrophy_goes_the_way_of_disease(tmp_path):
    cohorts = []
    for folder in (tmp_path / "one", tmp_path / "two"):
        write_brains(folder)
        spec = {"path": str(folder / "subjects"), "labels": str(folder / "diagnoses.csv")}
        cohorts.append(load(spec))
    assert survey(spec).labels == {"AD": 30, "CN": 30, "MCI": 4}
    assert set(cohorts[0].qc["status"]) == {"ok"}
    assert cohorts[0].features["all"].equals(cohorts[1].features["all"])
    means = cohorts[0].features["all"].groupby(cohorts[0].samples["label"]).mean()
    for name in ("volume_Hippocampus", "volume_Inf-Lat-Vent", "thickness_entorhinal"):
        assert np.sign(means.loc["AD", name] - means.loc["CN", name]) == disease_direction(name)
    assert disease_direction("volume_VentralDC") == -1
    assert disease_direction("age") == 0


def test_all_that_lies_beside_the_subjects_is_accounted_for(tmp_path):
    sheet = "subject,label\na,CN\nb,AD\nrunning,AD\nempty,CN\nlink,CN\nnever,CN\n"
    spec = spec_of(tmp_path, ["a", "b", "fsaverage5", "unlisted"], sheet)
    subjects = tmp_path / "subjects"
    for folder in ("running/mri", "empty", "scripts"):
        (subjects / folder).mkdir(parents=True)
    (subjects / "notes.txt").write_text("hello")
    for link, target in {"link": "nowhere", "loop": ".", "up": "..", "knot": "knot"}.items():
        (subjects / link).symlink_to(target)
    statuses = {name: line.partition(":")[0] for name, line in qc_of(load(spec)).items()}
    assert statuses == {
        **dict.fromkeys(["a", "b"], "ok"),
        **dict.fromkeys(["running", "empty", "link", "unlisted"], "excluded"),
        **dict.fromkeys(["fsaverage5", "scripts", "notes.txt", "loop", "up", "knot", "never"], "unused"),
    }
    assert len(input_files([spec["path"]])) > 12


def test_input_files_are_those_that_matter(tmp_path):
    path = spec_of(tmp_path, ["site/a"])["path"]
    (tmp_path / "subjects/site/a/stats/lh.curv.stats").write_text("not read")
    before = input_files([path])
    assert [file.name for file in before] == ["aseg.stats", "lh.aparc.stats", "rh.aparc.stats", "wmparc.stats"]
    (tmp_path / "subjects/site/b").mkdir()
    assert input_files([path]) != before


def test_finding_runs_imports_no_numpy():
    code = "import sys, dkrlvoc.datasets.freesurfer.runs; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def cut(path, lines):
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-lines]))


def replace(path, pattern, new):
    path.write_text(re.sub(pattern, new, path.read_text()))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda stats: cut(stats / "aseg.stats", 1), "aseg.stats is cut off"),
        (lambda stats: cut(stats / "rh.aparc.stats", 1), "rh.aparc.stats is cut off"),
        (lambda stats: cut(stats / "lh.aparc.stats", 9), "lh.aparc.stats is cut off"),
        (lambda stats: (stats / "rh.aparc.stats").unlink(), "rh.aparc.stats cannot be read"),
        (lambda stats: (stats / "wmparc.stats").unlink(), "no stats/wmparc.stats"),
        (lambda stats: (stats / "aseg.stats").write_bytes(bytes(range(256))), "has no table"),
        (lambda stats: drop_rows(stats / "lh.aparc.stats", "entorhinal"), "lacks lh_entorhinal_thickness"),
        (
            lambda stats: replace(stats / "lh.aparc.stats", r"(?m)^(insula +\d+ +\d+ +\d+ +)\S+", r"\g<1>0"),
            "zero thick",
        ),
        (lambda stats: replace(stats / "aseg.stats", r"(?<=Intracranial Volume, )\d+", "12160"), "impossible TIV"),
        (lambda stats: replace(stats / "aseg.stats", r"\S+(?= +Left-Caudate)", "nan"), "lacks Left-Caudate"),
    ],
)
def test_one_damaged_run_is_excluded_with_the_reason(tmp_path, damage, reason):
    spec = spec_of(tmp_path, ["a", "b", "c"])
    damage(tmp_path / "subjects/b/stats")
    cohort = load(spec)
    assert qc_of(cohort)["b"].startswith("excluded") and reason in qc_of(cohort)["b"]
    assert cohort.features["all"].shape == (2, 91)


def test_what_the_cohort_lacks_is_left_out_and_named(tmp_path):
    spec = spec_of(tmp_path, ["a", "b", "c"])
    for name in "abc":
        drop_rows(tmp_path / f"subjects/{name}/stats/aseg.stats", "Accumbens")
    for name in "ab":
        (tmp_path / f"subjects/{name}/stats/wmparc.stats").unlink()
    cohort = load(spec)
    assert list(cohort.features) == ["all", "thickness", "subcortical", "hemispheres"]
    assert cohort.features["all"].shape == (3, 56)
    assert "`white_matter`" in cohort.notes[0] and "volume_Accumbens-area" in cohort.notes[1]


def test_only_the_chosen_sets_can_exclude(tmp_path):
    spec = spec_of(tmp_path, ["a", "b"], features=["thickness"])
    cut(tmp_path / "subjects/b/stats/aseg.stats", 5)
    assert {name: table.shape for name, table in load(spec).features.items()} == {"thickness": (2, 34)}


def test_older_and_newer_names_give_the_same_features(tmp_path):
    spec = spec_of(tmp_path, ["a"])
    expected = load(spec).features["all"]
    aseg = tmp_path / "subjects/a/stats/aseg.stats"
    edit(aseg, "# NRows", "# Measure SegmentedTotalIntraCranialVol, sTIV, Segmented TIV, 1400000.0, mm^3\n# NRows")
    edit(aseg, "-Thalamus", "-Thalamus-Proper")
    edit(aseg, "CerebralWhite", "CorticalWhite")
    edit(aseg, "EstimatedTotalIntraCranialVol, eTIV", "IntraCranialVol, ICV")
    assert load(spec).features["all"].equals(expected)


def test_versions_and_atlases_that_go_with_the_label_are_said_to(tmp_path):
    spec = spec_of(tmp_path, list("abcde"), "subject,label\na,CN\nb,CN\nc,CN\nd,AD\ne,AD\n")
    edit(tmp_path / "subjects/d/stats/aseg.stats", "7.4.1", "8.0.0")
    for file in (tmp_path / "subjects/d/stats").glob("?h.*"):
        edit(file, "7.4.1", "8.0.0")
    as_fastsurfer(tmp_path / "subjects/e")
    cohort = load(spec)
    assert "DKT atlas" in qc_of(cohort)["e"] and qc_of(cohort)["d"].startswith("warning")
    assert [("atlases" in note, "goes with the label" in note) for note in cohort.notes] == [
        (True, True),
        (False, True),
    ]


def test_longitudinal_runs_replace_their_base_and_timepoints(tmp_path):
    names = ["t1", "t2", "joe", "t1.long.joe", "t2.long.joe", "ann", "u1", "u2"]
    spec = spec_of(tmp_path, names, "subject,label\nt1,CN\nt2,AD\nu1,CN\nu2,CN\n")
    (tmp_path / "subjects/ann/base-tps").write_text("u1\nu2\n")
    cohort = load(spec)
    assert by_sample(cohort, "group") == {"t1.long.joe": "joe", "t2.long.joe": "joe", "u1": "ann", "u2": "ann"}
    assert by_sample(cohort, "label")["t2.long.joe"] == "AD"
    assert all(qc_of(cohort)[name].startswith("unused") for name in ("t1", "t2", "joe", "ann"))


def test_copies_never_count_as_two_patients(tmp_path):
    spec = spec_of(tmp_path, ["a", "b"])
    for copy in ("backup/a", "c"):
        shutil.copytree(tmp_path / "subjects/a", tmp_path / "subjects" / copy)
    cohort = load(spec)
    assert by_sample(cohort, "group") == {"a": "a", "b": "b", "c": "a"}
    assert qc_of(cohort)["backup/a"].startswith("unused: a copy")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"path": "nowhere"}, "nowhere does not exist"),
        ({"labels": "nowhere.csv"}, "nowhere.csv does not exist"),
        ({"label": "lable"}, "key `label`.*Did you mean 'label'"),
        ({"id": "age"}, "Set `id` to 'subject'"),
        ({"visit": "wave"}, "key `visit`"),
        ({"covariates": ["agee"]}, "key `covariates`.*'age'"),
        ({"covariates": ["age"], "labels": None}, "Set `labels`"),
    ],
)
def test_survey_names_the_fault(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        survey(spec_of(tmp_path, ["a"], "subject,label,age\na,CN,70\n") | keys)


def test_survey_refuses_a_folder_without_brains(tmp_path):
    with pytest.raises(InputError, match="Set `path`"):
        survey({"path": str(tmp_path)})


def test_blocks_are_sorted():
    blocks = [FEATURE_SETS[name] for name in ("thickness", "subcortical", "white_matter")]
    assert FEATURE_SETS["all"] == [name for block in blocks for name in sorted(block)]
