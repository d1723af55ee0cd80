"""Mistakes in a config stop the run before any job, with the cause and the fix."""

import pytest
import yaml
from brain_files import write_runs
from image_helpers import save
from made_up import CLINIC, spec_of, visits
from running import ROOT, run_workflow

from dkrlvoc.config.bundle import bundled_yaml
from dkrlvoc.config.resolve import resolve
from dkrlvoc.datasets.registry import KINDS
from dkrlvoc.datasets.table.kind import Table
from dkrlvoc.datasets.tasks import resolve_tasks
from dkrlvoc.errors import InputError
from dkrlvoc.pipeline.plan import Plan

TABLE = CLINIC | {"path": "visits.csv"}
MISTAKES = [
    ({}, {"rejct": 0.1}, "unknown key 'rejct'. Did you mean 'reject'"),
    ({}, {"reject": 10}, "`reject`: 10 is greater"),
    ({}, {"methods": ["dkrlvok"]}, "Did you mean 'dkrlvoc'"),
    ({}, {"protocols": ["stric"]}, "Did you mean 'strict'"),
    ({}, {"methods": [{"name": "mine", "estimator": "nowhere.Thing"}]}, "No module named 'nowhere'"),
    ({}, {"methods": [{"name": "mine", "estimator": "sklearn.svm.OneClassSVM"}], "models": ["mine"]}, "without pickle"),
    ({"lable": "label"}, {}, "`datasets.clinic`: unknown key 'lable'. Did you mean 'label'"),
    ({"magnification": 400}, {}, "unknown key 'magnification'"),
    ({"kind": "tabel"}, {}, "Did you mean 'table'"),
    ({"kind": "freesurfer", "features": ["thicknes"]}, {}, "Did you mean 'thickness'"),
    ({"path": None}, {}, "'path' is missing"),
    ({"path": "vists.csv"}, {}, "vists.csv"),
    ({"label": "labl"}, {}, "visits.csv.*labl.*Did you mean 'label'"),
    ({"tasks": [{"target": "helthy"}]}, {}, "visits.csv.*Did you mean 'healthy'"),
    ({"tasks": [{"target": False}]}, {}, "quotes"),
    ({"tasks": [{"target": "ill", "outlier": "ILL"}]}, {}, "both sides"),
    ({"grid": {"dkrlvoc": {"Cfinal": [1]}}}, {}, "Did you mean 'C_final'"),
    ({"grid": {"dkrlvoc": {"C": [0]}}}, {}, "C must be a positive number"),
    ({"max_per_label": {"il": 3}}, {}, "Did you mean 'ill'"),
    ({"apply_to": "new.csv"}, {}, "new.csv does not exist"),
    ({"splits": "visits.csv"}, {}, "splits.tsv of a run"),
    ({"path": "results/clinic/visits.csv"}, {}, "mix with its data"),
]


@pytest.mark.parametrize(("keys", "settings", "message"), MISTAKES)
def test_a_mistake_is_named(tmp_path, monkeypatch, keys, settings, message):
    monkeypatch.chdir(tmp_path)
    visits().to_csv("visits.csv", index=False)
    with pytest.raises(InputError, match=message):
        Plan({"datasets": {"clinic": TABLE | keys}, **settings})


def test_snakemake_shows_a_mistake_in_one_line_and_writes_nothing(tmp_path):
    done = run_workflow(tmp_path, {"datasets": {"clinic": TABLE}}, check=False)
    assert done.returncode != 0
    (line,) = [line for line in done.stdout.splitlines() if line.strip()]
    assert "study.yaml" in line and "visits.csv" in line
    assert not (tmp_path / "results").exists()


def test_the_demo_never_writes_to_a_studys_folder():
    assert resolve({"output": "results"}, KINDS)["output"] == "demo-results"


def test_defaults_depend_on_the_kind():
    images, brains, table = (spec_of({"kind": kind, "path": "data"}) for kind in ("breakhis", "freesurfer", "table"))
    assert [spec["test_size"] for spec in (images, brains, table)] == [0.2, 0.2, 0.5]
    assert [spec["repeats"]["strict"] for spec in (images, brains, table)] == [1, 5, 5]
    assert [spec["methods"][-2]["name"] for spec in (images, brains)] == ["ensemble", "deviation"]
    assert len(spec_of({"kind": "table", "path": "data"}, methods="all")["methods"]) == 20


@pytest.mark.parametrize(("name", "n_datasets"), [("paper", 2), ("benchmarks", 17), ("template", 4)])
def test_the_shipped_configs_are_valid(name, n_datasets):
    text = (ROOT / f"config/{name}.yaml").read_text(encoding="utf-8")
    assert len(resolve(yaml.safe_load(text.replace("\n#  ", "\n  ")), KINDS)["datasets"]) == n_datasets


def test_the_manual_has_every_key():
    schema, manual = bundled_yaml("workflow/schemas/config.schema.yaml"), (ROOT / "config/README.md").read_text()
    kinds = [kind.schema()["properties"] for kind in KINDS.values()]
    keys = {key for keys in (schema["properties"], schema["$defs"]["dataset"], *kinds) for key in keys}
    assert [key for key in sorted(keys) if f"`{key}`" not in manual] == []


def test_a_tilde_is_the_home_folder_in_every_path(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    dataset = {"kind": "freesurfer", "path": ["~/a", "~/b"], "apply_to": {"path": "~/new", "labels": "~/new.csv"}}
    config = resolve({"output": "~/out", "datasets": {"adni": dataset}}, KINDS)
    spec = config["datasets"]["adni"]
    paths = [config["output"], *spec["path"], *spec["apply_to"]["path"], spec["apply_to"]["labels"]]
    assert paths == [str(tmp_path / name) for name in ("out", "a", "b", "new", "new.csv")]


def test_brains_to_score_are_checked_before_any_job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_runs(tmp_path, ["a", "b"])
    (tmp_path / "ages.csv").write_text("subject,label,age\na,CN,70\nb,AD,71\n")
    dataset = {"kind": "freesurfer", "path": "subjects", "labels": "ages.csv", "covariates": ["age"]}
    with pytest.raises(InputError, match=r"no column 'age'.*apply_to"):
        Plan({"datasets": {"adni": dataset | {"apply_to": "subjects/a"}}})
    Plan({"datasets": {"adni": dataset | {"apply_to": {"path": "subjects/a", "labels": "ages.csv"}}}})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "breakhis", "apply_to": "new"}, "magnification 100X"),
        ({"kind": "images", "apply_to": "ages.csv"}, "no image found"),
        ({"kind": "images", "apply_to": "new", "labels": "ages.csv", "covariates": ["age"]}, "adjusts for age"),
    ],
)
def test_images_to_score_are_checked_before_any_job(tmp_path, monkeypatch, keys, message):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "slides/SOB_B_A-14-1-400-001.png")
    save(tmp_path / "new/SOB_B_A-14-2-100-001.png")
    (tmp_path / "ages.csv").write_text("file,age\nSOB_B_A-14-1-400-001,70\n")
    with pytest.raises(InputError, match=message):
        Plan({"datasets": {"slides": {"path": "slides"} | keys}})


def test_with_no_tasks_the_healthy_label_takes_the_first_turn():
    assert [task.name for task in resolve_tasks(Table(path="t.csv"), None, ["AD", "CN"])] == [
        "CN_vs_rest",
        "AD_vs_rest",
    ]
