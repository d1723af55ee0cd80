import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import FEATURES, model_of, read_study, spec_of, study_of
from pages import check_in_browser, text_in
from sites import ADJUSTED, people, written

from dkrlvoc import InputError, predict
from dkrlvoc.cli import main
from dkrlvoc.datasets.study import subset
from dkrlvoc.demo.brains import write_brains
from dkrlvoc.deployment.scoring import score_cases
from dkrlvoc.report.patients import pages
from dkrlvoc.tsv import read_tsv

RELEASED = Path(__file__).parents[1] / "deployment/version_1"


def pages_in(path):
    """The HTML of each, by its title."""
    articles = re.findall(r"<article.*?</article>", path.read_text(encoding="utf-8"), re.S)
    return {text_in(re.search("<h2>.*?</h2>", article)[0]): article for article in articles}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return model_of(*study_of(tmp_path_factory.mktemp("clinic"), people(120), **ADJUSTED), "deviation")


def test_a_row_s_page_gives_the_call_and_the_figures_of_the_tables(tmp_path, clinic, capsys):
    table = people(4, 5)
    table.loc[2, "x4"] -= 9
    table.loc[2, "visit"] = name = "<i>Zoë & co"
    table.loc[1, "age"] = 400
    table.loc[3, FEATURES] = np.nan
    clinic.save(model := tmp_path / "model.npz")
    options = ["--output", tmp_path / "scores.tsv", "--report", report := tmp_path / "patients.html"]
    assert main(["predict", *map(str, [model, written(tmp_path, table), *options])]) == 0
    found, first = pages_in(report), read_tsv(tmp_path / "scores.features.tsv").query("sample == @name").iloc[0]
    assert (
        str(report) in capsys.readouterr().out and len(found) == 4 and "<i>" not in report.read_text(encoding="utf-8")
    )
    page = text_in(found[name])
    assert "Flagged: unusual for the healthy group. Outside the expected range: x4 (low)" in page
    figures = re.search(r"Centile x4 (\S+) (\S+) (\S+) below 0.1", page.replace("−", "-")).groups()
    assert list(map(float, figures)) == pytest.approx(first[["value", "expected", "z"]].tolist(), abs=0.051)
    assert found[name].count(">age</text>") == 4 and "not calibrated" not in page
    assert re.search("not calibrated.* outside the training range", text_in(found["visit-5-1"]))
    assert re.search("Not scored.* visit-5-3 ", text_in(found["All patients"]))


def test_a_brain_s_page_names_the_side_and_follows_the_visits(tmp_path, browser):
    write_brains(tmp_path, n_per_label=25)
    keys = {"path": str(tmp_path / "subjects"), "labels": str(tmp_path / "diagnoses.csv"), "features": ["hemispheres"]}
    study = read_study(spec := spec_of({"kind": "freesurfer"} | keys))
    chosen = study.cohort.samples["sample"].isin(study.cohort.samples.query("label == 'CN'")["sample"][:3]).to_numpy()
    model = model_of(replace(study, cohort=subset(study.cohort, ~chosen)), spec)
    cases = subset(study.cohort, chosen)
    cases.qc = cases.qc[cases.qc["sample"].isin(cases.samples["sample"])]
    cases.samples = cases.samples.assign(group="Ann", visit=["3", "1", "2"], visit_name=["m24", "bl", "m12"])
    cases.features["hemispheres"].loc[0, "volume_Left-Hippocampus"] *= 0.2
    pages.write_patient_pages(tmp_path / "ann.html", model, cases, score_cases(model, cases))
    (page,) = pages_in(tmp_path / "ann.html").values()
    assert re.search(r"visit m24, the latest of 3 Flagged[^:]*: [^:]*: left hippocampus \(low\)", text_in(page))
    assert re.search(r"Visit 1 \(bl\): .* Visit 2 \(m12\): .* Visit 3 \(m24\): p = [\d.]+, flagged", text_in(page))
    millilitres = (
        cases.features["hemispheres"].loc[0, "volume_Left-Hippocampus"] * float(cases.samples["tiv"][0]) / 1000
    )
    assert f"Left hippocampus {millilitres:.3f} mL" in text_in(page)
    starts = {side: float(x) for x, side in re.findall(r'd="M([\d.]+)[^>]*><title>(\w+) hippocampus', page)}
    assert starts["left"] < 165 < starts["right"] and re.search(r'stroke-width="2"><title>left hippocampus', page)
    check_in_browser(browser, tmp_path / "ann.html")


def test_a_patient_s_images_stand_from_the_most_to_the_least_unusual(tmp_path):
    files = sorted((RELEASED / "images/cases").iterdir())
    pd.DataFrame({"file": [file.name for file in files], "patient": "Bo"}).to_csv(tmp_path / "who.csv", index=False)
    scored = predict(RELEASED / "images/stain.npz", files, sheet=tmp_path / "who.csv", report=tmp_path / "bo.html")
    shown = re.findall(r"<image .*?>(synthetic-\d)", pages_in(tmp_path / "bo.html")["Bo"])
    assert shown == [name[:11] for name in scored.sort_values("anomaly_score", ascending=False)["sample"]]


@pytest.mark.parametrize("kind", ["brains/ensemble", "table/dkrlvoc"])
def test_a_released_model_has_pages_too(tmp_path, kind):
    model = RELEASED / f"{kind}.npz"
    scored = predict(model, next(model.parent.glob("cases*")), report=tmp_path / "old.html")
    assert pages_in(tmp_path / "old.html").keys() >= set(scored["group"])
    assert not re.search(r"\b(nan|NA|None)\b", text_in((tmp_path / "old.html").read_text(encoding="utf-8")))


def test_a_flagged_batch_is_warned_of_on_each_page_and_a_long_one_is_cut(tmp_path, clinic, monkeypatch):
    monkeypatch.setattr(pages, "MOST_PAGES", 3)
    scored = predict(clinic, written(tmp_path, people(10, 2, ill=9)), report=tmp_path / "all.html")
    found = pages_in(tmp_path / "all.html")
    assert list(found)[1:] == scored.nlargest(3, "anomaly_score")["group"].tolist()
    assert all("Most of this batch" in page for page in found.values()) and "Only these 3" in found["All patients"]
    assert [title for title, page in found.items() if "dkrlvoc adapt" in page] == ["All patients"]


def test_only_earlier_pages_are_replaced(tmp_path, clinic):
    cases = written(tmp_path, people(2, 2))
    for _ in range(2):
        predict(clinic, cases, report=tmp_path / "pages.html")
    (tmp_path / "report.html").write_text("<title>One-class classification report</title>")
    for name, problem in (("report.html", "holds no earlier pages"), (cases.name, "must end in .html")):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=problem):
            predict(clinic, cases, tmp_path / "scores.tsv", report=tmp_path / name)
        assert (tmp_path / name).read_bytes() == before and not (tmp_path / "scores.tsv").exists()
