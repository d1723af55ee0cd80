"""One small run of the workflow; other situations are made by editing copies of its result files."""

import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import yaml
from pages import check_in_browser, text_in
from running import run_workflow

from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.images.kind import Images
from dkrlvoc.datasets.study import load_study
from dkrlvoc.demo.brains import write_brains
from dkrlvoc.demo.slides import write_slides
from dkrlvoc.evaluation.examples import write_examples
from dkrlvoc.files import file_name
from dkrlvoc.methods.registry import METHODS
from dkrlvoc.report.page import write_report
from dkrlvoc.report.results import TABLES
from dkrlvoc.tsv import read_tsv, write_tsv

pytestmark = pytest.mark.xdist_group("report")

CLINIC, WELL, ILL = "_a $x$ <i>", "_$a^$", "<b>é&'/"


def write_clinic(path):
    labels = [WELL] * 40 + [ILL] * 20 + ["lone"] * 3
    values = np.random.default_rng(0).normal(size=(len(labels), 3)) + 4 * (np.array(labels) == ILL)[:, None]
    table = pd.DataFrame(values, columns=["<script>alert(1)</script>", "b", "c"])
    patients = [f"person-{min(row, 60)}x" for row in range(len(labels))]
    table.assign(visit=[f"visit-{row}x" for row in table.index], who=patients, state=labels).to_csv(path, index=False)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    for name in ("slides", "brains"):
        (folder / "private-place" / name).mkdir(parents=True)
    slides, brains = folder / "private-place/slides", folder / "private-place/brains"
    write_slides(slides)
    write_brains(brains)
    write_clinic(folder / "private-place/clinic.csv")
    first, second, third, *_ = sorted(slides.rglob("*.png"))
    shutil.copy(first, second)
    shutil.copy(first, slides / first.name)
    third.write_bytes(b"broken")
    grid = {"dkrlvoc": {"C": [1], "C_final": [1], "n_clusters": [1]}}
    tasks = [{"target": WELL, "outlier": ILL}, {"target": "lone"}, {"name": "everyone", "target": [WELL, ILL, "lone"]}]
    datasets = {
        "slides": {"kind": "breakhis", "path": str(slides), "magnification": 400, "features": ["stain"]}
        | {"methods": ["dkrlvoc"], "grid": grid, "repeats": {"paper": 2}},
        CLINIC: {"kind": "table", "path": "private-place/clinic.csv", "id": "visit", "group": "who", "label": "state"}
        | {"tasks": tasks, "methods": ["dkrlvoc", "ensemble", "guided"], "grid": grid, "repeats": 1},
        "brains": {"kind": "freesurfer", "path": str(brains / "subjects"), "labels": str(brains / "diagnoses.csv")}
        | {"synthetic": True, "features": ["all"], "methods": ["deviation"], "protocols": ["paper"]}
        | {"test_size_sweep": [0.2, 0.5]},
    }
    config = {"datasets": datasets, "models": []}
    return {"folder": folder, "config": config, "printed": run_workflow(folder, config, "report").stdout}


@pytest.fixture(scope="module")
def results(run):
    return run["folder"] / "results"


def text_of(folder, key=None):
    """Of the whole report, or of every section with this key."""
    html = (folder / "report.html").read_text(encoding="utf-8")
    return text_in(" ".join(re.findall(rf'<section data-key="{key}">.*?</section>', html, re.S)) if key else html)


def drawn(folder):
    """Every text in the figures' files."""
    files = (ElementTree.parse(path) for path in (folder / "figures").glob("*.svg"))
    return [text.text or "" for file in files for text in file.iterfind(".//{*}text")]


def copy_of(results, folder, names, edit=lambda table: table):
    """Results with only these datasets: `names` maps each new name to the one that it copies."""
    folder.mkdir(exist_ok=True)
    config = yaml.safe_load((results / "resolved_config.yaml").read_text(encoding="utf-8"))
    config["datasets"] = {new: dict(config["datasets"][old]) for new, old in names.items()}
    (folder / "resolved_config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    shutil.copy(results / "versions.tsv", folder)
    for name in (*TABLES, "ranks"):
        table = read_tsv(results / f"{name}.tsv")
        rows = pd.concat(table[table["dataset"] == old].assign(dataset=new) for new, old in names.items())
        write_tsv(edit(rows), folder / f"{name}.tsv")
    for new, old in names.items():
        shutil.copytree(results / file_name(old), folder / file_name(new))
    return folder


def change(path, edit):
    """Rewrite dataset.json or the config."""
    content = yaml.safe_load(path.read_text(encoding="utf-8"))
    edit(content)
    path.write_text(json.dumps(content))


def test_the_page_works_offline_on_a_phone_and_in_print(results, browser):
    check_in_browser(browser, results / "report.html")


def test_the_menu_stays_in_view_and_unfolds_what_it_leads_to(results, browser):
    page = browser.new_page(offline=True, viewport={"width": 1280, "height": 800})
    page.goto((results / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollHeight") < 5000
    page.click("nav >> text=brains (synthetic) >> visible=true")
    page.click("nav a >> text=Regions that differ")
    assert page.locator("#dataset-3-deviations svg").first.is_visible() and page.locator("nav").bounding_box()["y"] == 0
    page.set_viewport_size({"width": 390, "height": 800})
    page.select_option("nav select", "dataset-1-pairs")
    assert 0 <= page.locator("#dataset-1-pairs").bounding_box()["y"] < 100
    assert page.locator("#dataset-1-pairs svg").first.is_visible() and page.locator("nav").bounding_box()["y"] == 0
    page.evaluate("location.hash = 'dataset-1-f1'")
    page.locator("#dataset-1-f1 table").first.wait_for(timeout=5000)
    page.close()


def test_the_answer_gives_the_figures_of_the_result_tables(run, results):
    intervals = read_tsv(results / "intervals.tsv").set_index(["dataset", "task", "method", "level", "metric"])
    row = intervals.loc[CLINIC, f"{WELL}_vs_{ILL}", "ensemble", "sample", "false_alarm_rate"]
    estimate, low, high = (f"{100 * row[name]:.0f}" for name in ("estimate", "low", "high"))
    assert f"flagged {estimate}% (95% interval {low} to {high}%) of 40 {WELL} samples" in text_of(results, "answer")
    headline = (results / "headline.txt").read_text(encoding="utf-8")
    assert re.search(rf"ensemble .* {estimate}% \({low}-{high}\)", headline)
    assert headline in run["printed"] and max(map(len, headline.splitlines())) < 110
    assert text_of(results).count("research software") == 1


def test_the_lead_counts_patients_where_they_gave_several_samples(results, tmp_path):
    def worsen(table):
        if "false_alarm_rate" in table:
            table["false_alarm_rate"] = np.where(table["level"] == "patient", 0.4, 0.11)
        return table

    write_report(copy_of(results, tmp_path, {"slides": "slides"}, worsen))
    overview, lead = text_of(tmp_path, "answer").split("never seen")
    assert "40%" in overview and "11%" not in overview
    assert re.search(
        r"wrongly flagged 40% .* patients\. Of single images, it detected \S+ and wrongly flagged 11%", lead
    )


def test_guided_stands_beside_the_headline_and_not_among_the_one_class_methods(results):
    rows = read_tsv(results / "metrics.tsv").query("method == 'guided' and level == 'sample'").dropna(subset="auroc")
    seen = rows["n_labelled_patients"].iloc[0]
    assert seen == 16 and f"Guided is not a one-class method: it also learnt from 16 labelled {ILL}" in text_of(results)
    assert "never seen, Ensemble" in text_of(results) and "16 labelled" in (results / "headline.txt").read_text()
    assert "guided detector was trained on the labelled outliers" in text_of(results, "record")
    assert not any("Guided" in text_of(results, key) for key in ("f1", "ranks", "measures", "protocols"))
    assert "got 0" not in text_of(results, "problems")


def test_subgroups_confounding_and_a_label_left_out_are_shown(results, tmp_path):
    def matched(table):
        return table.assign(auroc_matched=0.52) if "auroc" in table else table

    own = copy_of(results, tmp_path, {"clinic": CLINIC}, matched) / "clinic"
    key = {"task": f"{WELL}_vs_{ILL}", "features": "all"}
    sites = {"subgroup": ["north", "south"], "n_target": 20, "n_outlier": 0, "covariate": "site"}
    sites |= {"false_alarm_rate": [0.1, 0.6], "false_alarm_low": [0.01, 0.36], "false_alarm_high": [0.32, 0.81]}
    left_out = {"label": "polyp", "method": "guided", "metric": "auroc", "estimate": 0.77, "low": 0.6, "high": 0.9}
    tables = {
        "subgroups": sites | {"protocol": "strict", "method": "ensemble"},
        "confounding": {"covariate": ["age", "sex"], "differs": [True, False], "statement": ["They are older.", ""]},
        "left_out": left_out | {"status": ["ok"]},
    }
    for name, columns in tables.items():
        write_tsv(
            pd.DataFrame(key | columns).reindex(columns=read_tsv(own / f"{name}.tsv").columns), own / f"{name}.tsv"
        )
    write_report(tmp_path)
    assert "They are older. Comparing each outlier only with targets of like age, the AUROC is 0.52" in text_of(
        tmp_path
    )
    assert "False alarms by site clearly over 10% in 1 of 2" in text_of(tmp_path)
    assert "south 20 60% 36 to 81 0 –" in text_of(tmp_path, "subgroups")
    assert "polyp Guided – – 0.77 0.60 to 0.90" in text_of(tmp_path, "left-out")


def test_a_batch_of_new_cases_that_is_mostly_flagged_is_warned_of(results, tmp_path):
    own = copy_of(results, tmp_path, {"clinic": CLINIC}) / "clinic"
    keys = {"apply_to": {"path": ["new.csv"]}, "models": [{"name": "ensemble", "grid": {}}]}
    change(tmp_path / "resolved_config.yaml", lambda config: config["datasets"]["clinic"].update(keys))
    cases = {"task": f"{WELL}_vs_{ILL}", "features": "all", "method": "ensemble", "origin": "apply_to", "flagged": True}
    write_tsv(table := pd.DataFrame(cases | {"group": [f"new-{n}" for n in range(9)]}), own / "new_cases.tsv")
    write_tsv(table[:0], own / "new_cases.metrics.tsv")
    write_report(tmp_path)
    assert "flagged (9 of 9). Either these people differ" in text_of(tmp_path) and "new-1" not in text_of(tmp_path)


def test_fallbacks_and_missing_calibration_are_said(results):
    answer = text_of(results, "answer")
    assert (
        "slides: benign_vs_malignant, stain" in answer and "Ensemble was not run, so DKRLVOC takes its place" in answer
    )
    assert "Under the paper's protocol, Deviation" in answer and "do not hold for new patients" in answer
    assert "no threshold could be set" in text_of(results, "problems")
    assert "not evaluable: all lone samples are from one patient" in text_of(results, "problems")


def test_unnamed_patients_and_a_target_by_default_are_said(results, tmp_path):
    def forget(config):
        del config["datasets"]["clinic"]["group"], config["datasets"]["clinic"]["tasks"]

    assert not re.search("No patients are named|by its name", text_of(results))
    copy_of(results, tmp_path, {"clinic": CLINIC})
    change(tmp_path / "resolved_config.yaml", forget)
    change(tmp_path / "clinic/dataset.json", lambda about: about.update(patients=about["samples"]))
    change(tmp_path / "clinic/dataset.json", lambda about: about["facts"].update(names_patients=False))
    write_report(tmp_path)
    for text in (text_of(tmp_path, "answer"), " ".join((tmp_path / "headline.txt").read_text().split())):
        assert "No patients are named" in text and "only by its name" in text
        assert "unseen patients" not in text and "patients it had never seen" not in text
    assert "63 samples, patients not named" in text_of(tmp_path, "problems")
    assert not re.search("[Ss]et (group|tasks)|config", text_of(tmp_path, "answer"))
    assert "Set group" in text_of(tmp_path, "advice") and "Set tasks" in text_of(tmp_path, "advice")


def test_an_interval_of_no_width_is_not_shown(results):
    assert not re.search(r" (\S+) to \1 ", text_of(results, "methods").replace("1.00 to 1.00", ""))


def test_the_headline_stays_when_it_tests_worst(results, tmp_path):
    def worsen(table):
        if "estimate" in table:
            table.loc[table["method"] == "ensemble", ["estimate", "low", "high"]] = 0.45, 0.3, 0.6
        if "auroc" in table:
            rows = table["method"] == "ensemble"
            table.loc[rows, ["auroc", "calibrated", "n_train_patients"]] = 0.45, False, 7
        return table

    write_report(copy_of(results, tmp_path, {"clinic": CLINIC}, worsen))
    for text in (text_of(tmp_path, "answer"), " ".join((tmp_path / "headline.txt").read_text().split())):
        assert "interval includes chance" in text and "a model had only 7 training patients" in text
    assert "never seen, Ensemble detected" in text_of(tmp_path, "answer")
    assert "uncalibrated for new patients" in text_of(tmp_path, "problems")
    assert all("† Uncalibrated" in text_of(tmp_path, section) for section in ("answer", "protocols", "f1"))
    assert re.search(r"Average \(mean of only 1 of 3\) [\d.]+ [\d.]+†", text_of(tmp_path, "f1"))


def test_no_id_or_path_is_shown_and_users_text_stays_text(results, tmp_path):
    names = [CLINIC, "slides", "brains"]

    def fail(table):
        if "calibrated" in table:
            failed = (table["method"] == "dkrlvoc") & (table["dataset"] == CLINIC)
            table.loc[failed, "f1":"n_unseen_site"] = np.nan
            table.loc[failed, "status"] = "failed: KeyError: person-7x, visit-7x of private-place/clinic.csv"
        return table

    write_report(copy_of(results, tmp_path, dict(zip(names, names, strict=True)), fail))
    assert "failed: KeyError" in text_of(tmp_path, "problems")
    shared = [tmp_path / "report.html", tmp_path / "headline.txt", *(tmp_path / "figures").glob("*.[st]??")]
    shown = re.sub(r'"data:image[^"]*"', "", " ".join(path.read_text(encoding="utf-8") for path in shared))
    secrets = {"private-place", "SOB_", str(results.parent)}
    for name in names:
        cohort = load_study(results / file_name(name) / "work/study.npz").cohort
        secrets |= {*cohort.qc["sample"], *cohort.samples["group"], *cohort.qc["source"]}
    assert [secret for secret in secrets if secret in shown] == []
    for kind in ("a copy of another input", "equal in pixels to another image", "a damaged or unreadable file"):
        assert kind in text_of(tmp_path, "problems")
    assert not list((results / "brains/pictures").glob("*.png"))

    assert f"{WELL} (target)" in drawn(tmp_path)
    assert "<script>alert(1)</script>" in text_of(tmp_path, "deviations") and "<script>alert" not in shown


def test_synthetic_data_says_so_wherever_it_appears(results, tmp_path):
    write_report(copy_of(results, tmp_path, {"brains": "brains"}))
    parts = re.findall(r"<figure.*?</figure>", (tmp_path / "report.html").read_text(encoding="utf-8"), re.S)
    assert len(parts) > 10 and all("synthetic" in part for part in parts)
    files = sorted((tmp_path / "figures").glob("*.[st]??"))
    assert len(files) == 7 and all("synthetic" in path.read_text(encoding="utf-8") for path in files)
    assert {path.stem for path in files if path.suffix == ".svg"} == {
        path.stem for path in tmp_path.glob("figures/*.png")
    }
    assert all("synthetic" in line for line in (tmp_path / "headline.txt").read_text().splitlines()[1:])


def test_every_table_of_a_synthetic_dataset_says_so(results):
    for name in (*TABLES, "ranks", "f1"):
        origins = read_tsv(results / f"{name}.tsv", as_text=True).set_index("dataset")["origin"]
        assert ((origins == "synthetic") == (origins.index == "brains")).all()
    assert all("synthetic" in path.read_text() for path in (results / "brains").glob("[!wp]*/*.tsv"))
    with_rows = [path for path in (results / "brains").glob("*.tsv") if len(read_tsv(path))]
    assert len(with_rows) >= 5 and all("synthetic" in path.read_text() for path in with_rows)
    assert "origin" not in text_of(results, "f1") + text_of(results, "parameters")


@pytest.mark.parametrize("show", [False, True])
def test_other_pictures_and_ids_appear_only_on_request(results, tmp_path, show):
    own = copy_of(results, tmp_path, {"slides": "slides"}) / "slides"
    change(tmp_path / "resolved_config.yaml", lambda config: config.update(show_participants=show))
    change(own / "dataset.json", lambda about: about["facts"].update(public_pictures=False))
    shutil.rmtree(own / "pictures")
    samples, predictions = load_study(own / "work/study.npz").cohort.samples, read_tsv(own / "predictions.tsv")
    write_examples(own / "pictures", Images(path=""), Cohort(samples, {}, samples), predictions, show)
    write_report(tmp_path)
    assert (tmp_path / "figures/images.slides.png").exists() == bool(list(own.glob("pictures/*.png"))) == show
    assert ("SOB_" in text_of(tmp_path)) == ("private-place" in text_of(tmp_path)) == show
    assert ("may be faces or scans" in text_of(tmp_path)) != show
    if show:
        scores = predictions.query("task == 'benign_vs_malignant' and protocol == 'strict' and method == 'dkrlvoc'")
        scores = scores.set_index("sample")["anomaly_score"]
        firsts = read_tsv(own / "pictures/index.tsv").groupby("role")["sample"].first()
        assert (scores[firsts["typical"]], scores[firsts["unusual"]]) == (scores.min(), scores.max())


@pytest.mark.parametrize(
    ("task", "said"),
    [
        ("everyone", "only false alarms could be measured"),
        ("lone_vs_rest", "There is no result. This task is not eval"),
    ],
)
def test_a_study_without_outliers_or_without_any_result(results, tmp_path, task, said):
    def only(table):
        kept = (table["protocol"] == "strict") & (table["task"] == task if "task" in table else False)
        return table[kept]

    copy_of(results, tmp_path, {"clinic": CLINIC}, only)
    change(tmp_path / "resolved_config.yaml", lambda config: config["datasets"]["clinic"].update(protocols=["strict"]))
    change(
        tmp_path / "clinic/dataset.json",
        lambda about: about.update(tasks=[one for one in about["tasks"] if one["name"] == task]),
    )
    write_report(tmp_path)
    assert said in text_of(tmp_path, "answer") and said in " ".join((tmp_path / "headline.txt").read_text().split())
    assert not re.search(r"\b(nan|NaN|NA|None)\b", text_of(tmp_path))


def test_a_failed_headline_is_reported_and_not_replaced(results, tmp_path):
    def fail(table):
        if "calibrated" not in table:
            return table[table["method"] != "ensemble"]
        failed = table["method"] == "ensemble"
        table.loc[failed, "f1":"n_unseen_site"] = np.nan
        table.loc[failed, "status"] = "failed: OSError: visit-7x is not in /home/someone/cache.bin"
        return table

    write_report(copy_of(results, tmp_path, {"clinic": CLINIC}, fail))
    assert "There is no result. Ensemble failed: OSError, whose message is in" in text_of(tmp_path, "answer")
    assert "clinic failed" in text_of(tmp_path, "answer") and "exclusions a method failed" in text_of(tmp_path)
    assert not re.search("visit-7x|someone", text_of(tmp_path) + (tmp_path / "headline.txt").read_text())


def test_the_report_and_the_files_give_one_average_and_say_what_it_covers(results):
    file = read_tsv(results / "slides/f1/stain.paper.tsv").set_index("task")
    pairs = file["dkrlvoc"].drop(["benign_vs_malignant", "Average"])
    assert len(pairs) == 16 and file.loc["Average", "dkrlvoc"] == pytest.approx(pairs.mean(), abs=0.01)
    assert f"Average (mean of 16) {pairs.mean():.1f} " in text_of(results, "f1")
    assert f"Average (mean of 16) & {pairs.mean():.1f} &" in (results / "figures/f1.slides.stain.paper.tex").read_text()
    assert "Average (mean of only 1 of 3)" in text_of(results, "f1")


def test_tumour_pairs_start_with_the_paper_s_own_features(results, tmp_path):
    def with_wavelet(table):
        return pd.concat([table, table.assign(features="wavelet")], ignore_index=True)

    copy_of(results, tmp_path, {"slides": "slides"}, with_wavelet)
    change(tmp_path / "slides/dataset.json", lambda about: about["feature_sets"].update(wavelet=1))
    scaled = {"wavelet": {"paper": False, "strict": False}}
    change(tmp_path / "resolved_config.yaml", lambda config: config["datasets"]["slides"]["scaled"].update(scaled))
    write_report(tmp_path)
    shown = re.findall(r"slides, (\w+) features\. (F1|AUROC)", text_of(tmp_path, "pairs"))
    assert shown == [("wavelet", "F1"), ("stain", "F1"), ("stain", "AUROC")]


def test_brain_regions_have_anatomical_names_and_values_in_text(results):
    z = read_tsv(results / "brains/deviations.tsv").query("task == 'CN_vs_AD'").set_index("feature")["mean_z"]
    tables = text_of(results, "deviations")
    assert re.search(rf"[Hh]ippocampus −{-z['volume_Hippocampus']:.1f} ", tables)
    assert not re.search("bankssts|Inf.Lat.Vent", tables, re.I)


def test_breakhis_at_400x_stands_beside_the_paper(results, tmp_path):
    def vary(table):
        return table.assign(f1=np.random.default_rng(0).random(len(table))) if "auroc" in table else table

    write_report(copy_of(results, tmp_path, {"slides": "slides"}, vary))
    rows = read_tsv(tmp_path / "metrics.tsv").query(
        "dataset == 'slides' and protocol == 'paper' and level == 'sample' and method == 'dkrlvoc'"
    )
    by_split = 100 * rows[rows["task"] != "benign_vs_malignant"].groupby("repeat")["f1"].mean()
    text = text_of(tmp_path, "pairs")
    assert re.search(rf"DKRLVOC 69\.41 \S+ {by_split.mean():.1f} {by_split.std():.1f} ", text)
    assert "Table 19 106 237 115 130 208 137 169 138 This run 11 12 12" in text and "are unpublished" in text


def test_the_methods_follow_each_dataset_s_settings(results):
    methods, references = text_of(results, "record").split("References")
    slides, clinic, brains = methods.split("The dataset ")[1:]
    assert "BreakHis (Spanhol" in slides and re.search(r"FreeSurfer 7\.4 .* Desikan-Killiany", brains)
    assert "direction in which disease" in brains and "direction" not in slides + clinic
    assert "members were chosen by their cross-validated AUROC" in clinic and "other than Ensemble's members" in clinic
    for author, year in re.findall(r"([A-Z]\w+)(?: et al\.| and \w+)?(?:, | \()(\d{4})\)", methods):
        assert re.search(rf"{author} [^()]*\({year}\)", references)
    assert "95 images" in slides and "after 1 exclusion" in slides and "20% of each label" in slides
    assert "50% of each label" in clinic and "consistency-based" in clinic and "to flag 10% of new" in clinic
    assert "strict" not in brains and "z-scored" not in brains


def test_the_methods_name_a_subgroup_and_a_coarser_grid(results, tmp_path):
    assert not re.search("included only if|coarser grid", text_of(results, "record"))
    copy_of(results, tmp_path, {"slides": "slides"})
    change(tmp_path / "slides/dataset.json", lambda about: about.update(subgroup=["age was at least 60", "sex was F"]))
    change(tmp_path / "resolved_config.yaml", lambda config: config["datasets"]["slides"]["methods"][0].update(grid={}))
    write_report(tmp_path)
    methods = text_of(tmp_path, "record")
    assert "Images were included only if age was at least 60, and sex was F." in methods
    assert "For DKRLVOC, the search covered a coarser grid" in methods and "DKRLVOC used one cluster." in methods


@pytest.mark.parametrize("count", [5, pytest.param(20, marks=pytest.mark.slow)])
def test_many_datasets_and_twenty_methods_stay_readable(results, tmp_path, browser, count):
    def with_every_method(table):
        copies = (table[table["method"] == "dkrlvoc"].assign(method=name) for name in METHODS)
        return pd.concat([*copies, table[table["method"] == "accept_all"]], ignore_index=True)

    def widen(config):
        for spec in config["datasets"].values():
            spec["methods"] = [{"name": name, "grid": {}} for name in METHODS]

    copy_of(results, tmp_path, {f"cardiotocography_{number}": CLINIC for number in range(count)}, with_every_method)
    change(tmp_path / "resolved_config.yaml", widen)
    write_report(tmp_path)
    assert (tmp_path / "report.html").stat().st_size < 4_000_000
    assert f"cardiotocography_{count - 1}" in text_of(tmp_path, "answer").split("never seen")[0]
    check_in_browser(browser, tmp_path / "report.html")


def test_snakemake_makes_its_own_report(run):
    run_workflow(run["folder"], run["config"], "report", "--report", "snakemake.html")
    assert "pairs.slides.paper.png" in (run["folder"] / "snakemake.html").read_text(encoding="utf-8")


def test_the_report_needs_neither_scikit_learn_nor_pyplot():
    code = "import sys, dkrlvoc.report.page; print({'sklearn', 'matplotlib.pyplot'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
