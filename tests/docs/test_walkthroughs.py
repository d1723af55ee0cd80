"""The README's and the walk-throughs' commands, as typed, on made-up data in the places that they name."""

import shutil

import numpy as np
import pandas as pd
import pytest
from image_helpers import write
from manual import blocks, follow, shell
from slide_files import tissue, write_svs
from small_study import copy_checkout, jobs_in

from dkrlvoc.demo.brains import write_brains
from dkrlvoc.demo.slides import write_slides
from dkrlvoc.tsv import read_tsv


def write_workbook(folder):
    """80 controls, and 5 patients who each have one wild measurement."""
    rng, columns = np.random.default_rng(0), ["glucose", "sodium", "crp", "albumin", "haemoglobin", "weight"]

    def people(prefix, values):
        return pd.DataFrame(100 + values, columns=columns).assign(subject=[f"{prefix}{n}" for n in range(len(values))])

    folder.mkdir()
    with pd.ExcelWriter(folder / "study.xlsx") as workbook:
        people("C", rng.normal(size=(80, 6))).to_excel(workbook, sheet_name="Controls", index=False)
        people("P", rng.normal(size=(5, 6)) - 9 * np.eye(5, 6)).to_excel(workbook, sheet_name="Patients", index=False)
    people("L", np.array([[0] * 6, [9] * 6])).to_csv(folder / "later.csv", index=False)
    return columns


def test_eighty_controls_and_five_patients(tmp_path):
    columns = write_workbook(tmp_path / "data")
    follow("docs/walkthrough-own-data.md", tmp_path)
    five = read_tsv(tmp_path / "results/clinic/new_cases.tsv").query("method == 'ensemble'")
    assert five["sample"].tolist() == ["P0", "P1", "P2", "P3", "P4"]
    assert five["flagged"].all()
    assert five["p_value"].min() == pytest.approx(1 / 81)
    assert [text.split(" −")[0] for text in five["deviations"]] == columns[:5]
    assert read_tsv(tmp_path / "scores.tsv")["flagged"].tolist() == [False, True]


@pytest.mark.slow
def test_breakhis(tmp_path):
    write_slides(tmp_path / "data/BreaKHis_v1")
    write_slides(tmp_path / "data/new", seed=1, patients_per_label=1, images_per_patient=2)
    assert "TA_vs_PC" in follow("docs/walkthrough-breakhis.md", tmp_path)
    assert read_tsv(tmp_path / "scores.patients.tsv")["n_samples"].tolist() == [2] * 8


@pytest.mark.slow
def test_from_tiles_to_a_slides_map(tmp_path):
    rows = [(f"{n}.png", "healthy" if n < 60 else "cancer", f"P{n // 2}") for n in range(76)]
    for seed, (name, label, _) in enumerate(rows):
        write(tmp_path / "data/tiles" / name, tissue(64, 64, seed, grain=4 if label == "healthy" else 8))
    pd.DataFrame(rows, columns=["file", "label", "patient"]).to_csv(tmp_path / "data/tiles.csv", index=False)
    section = tissue(448, 640, seed=100)
    section[64:256, 320:512] = tissue(192, 192, seed=101, grain=8)
    (tmp_path / "data/slides").mkdir()
    write_svs(tmp_path / "data/slides/case1.svs", section)
    follow("docs/walkthrough-slides.md", tmp_path)

    tiles = read_tsv(tmp_path / "scores.tiles.tsv")
    worst = tiles.nlargest(9, "anomaly_score")
    assert (set(worst["x"]), set(worst["y"])) == ({320, 384, 448}, {64, 128, 192})
    pages = tmp_path / "results/colon/patients"
    pd.testing.assert_frame_equal(read_tsv(pages / "healthy_vs_cancer.tissue.guided.tiles.tsv"), tiles)
    assert (pages / "healthy_vs_cancer.tissue.guided.tiles/case1.svs.geojson").exists()
    assert "of its tissue is flagged" in (pages / "healthy_vs_cancer.tissue.guided.html").read_text(encoding="utf-8")
    assert len(list(tmp_path.glob("results/logs/colon/extract_case.*.log"))) == 1


def write_adni(folder, subjects, sheet, seed, n_per_label):
    write_brains(made := folder / "made", seed, n_per_label)
    table = pd.read_csv(made / "diagnoses.csv")
    people = [f"002_S_{1000 * seed + number:04d}" for number in range(1, len(table) + 1)]
    for old, new in zip(table["subject"], people, strict=True):
        shutil.move(made / "subjects" / old, folder / subjects / new)
    diagnoses, sexes = table["label"].replace("AD", "Dementia"), table["sex"].map({"F": "Female", "M": "Male"})
    columns = {"PTID": people, "VISCODE": "bl", "DX": diagnoses, "AGE": table["age"], "PTGENDER": sexes}
    pd.DataFrame(columns).to_csv(folder / sheet, index=False)


@pytest.mark.slow
def test_adni(tmp_path):
    write_adni(tmp_path / "data", "subjects", "ADNIMERGE.csv", seed=0, n_per_label=15)
    write_adni(tmp_path / "data", "new", "new.csv", seed=1, n_per_label=2)
    assert " SD" in follow("docs/walkthrough-adni.md", tmp_path)
    assert set(read_tsv(tmp_path / "results/adni/new_cases.tsv")["label"]) == {"MCI"}
    assert read_tsv(tmp_path / "scores.tsv")["p_value"].notna().all()


@pytest.mark.slow
def test_the_readme_on_a_fresh_copy(tmp_path):
    copy_checkout(tmp_path)
    first, own, installed = blocks("README.md", "sh")
    # `make test` is what runs these tests' quick siblings, so here it is only planned.
    assert "pytest" in (printed := shell(tmp_path, first.replace("make test", "make --dry-run test")))
    assert "demo-results/report.html" in printed
    assert not (tmp_path / "results").exists()
    assert jobs_in(shell(tmp_path, "make run")) == set()

    write_slides(tmp_path / "data/BreaKHis_v1", patients_per_label=2, images_per_patient=2)
    (tmp_path / "my.yaml").write_text(blocks("README.md", "yaml")[0], encoding="utf-8")
    assert "Report: results/report.html" in shell(tmp_path, own)

    # The environment that `make run` built stands in for the user's own.
    assert "Report: demo-results/report.html" in shell(tmp_path, f"source .venv/bin/activate\n{installed}")
    assert (tmp_path / "my-study/config.yaml").exists()
