"""New cases against a model's norms: checked covariates, every feature's score, visits, and a new site."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import FEATURES, model_of, study_of
from sites import ADJUSTED, people, written

from dkrlvoc import InputError, adapt, load_model, patient_summary, predict
from dkrlvoc.cli import main
from dkrlvoc.deployment.case_rows import case_rows
from dkrlvoc.deployment.feature_scores import centile_curves, feature_scores
from dkrlvoc.deployment.inputs import read_cases
from dkrlvoc.deployment.scoring import score_cases
from dkrlvoc.tsv import read_tsv


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    table = pd.concat([people(240), people(1, 1, ["west"])])
    return model_of(*study_of(tmp_path_factory.mktemp("clinic"), table, **ADJUSTED), "deviation")


def with_defaults(model):
    return replace(model, recipe=model.recipe | {"default_covariates": list(model.levels)})


def elsewhere(n, seed, **keys):
    """From a laboratory that reads higher, and in other units."""
    table = people(n, seed, ["north"], **keys).assign(site="abroad")
    table[FEATURES] = 3 * table[FEATURES] + 20
    return table


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"site": "west"}, "too few training targets had site 'west' (1)"),
        ({"site": "abroad"}, "the model has not seen site 'abroad'"),
        ({"site": ""}, "its site is missing"),
        ({"age": np.nan}, "its age is missing"),
        ({"age": 600}, "its age, 600, is outside the training range (20.2 to 79.8)"),
        ({"sex": [0, 1] * 5}, "(1 and 2)"),
    ],
)
def test_a_case_that_training_does_not_cover_keeps_its_score_and_is_told_why(tmp_path, model, change, reason):
    assert predict(model, written(tmp_path, people(10, 2)))["calibrated"].all()
    scored = predict(with_defaults(model), written(tmp_path, people(10, 2).assign(**change)))
    assert scored[["p_value", "flagged"]].notna().all(axis=None) and not scored["calibrated"].any()
    assert all(text.count(reason) == 1 for text in scored["reason"])
    assert not patient_summary(scored)["calibrated"].any()


def test_a_default_sex_in_other_codes_puts_the_whole_batch_in_doubt(tmp_path):
    typed = ADJUSTED | {"covariates": {"age": "number", "sex": "category", "site": "category"}}
    model = with_defaults(model_of(*study_of(tmp_path, people(30), **typed), "deviation"))
    scored = predict(model, written(tmp_path, people(4, 2, ages=(40, 50)).assign(sex=[0, 1] * 2)))
    reasons = ["the model has not seen sex '0'", "sex seems to be coded otherwise than in training"]
    assert scored["reason"].tolist() == reasons * 2 and not scored["calibrated"].any()


def test_feature_flags_hold_the_level_over_all_of_a_persons_features(tmp_path, model):
    table = people(600, 3)
    table.loc[0, "x4"] -= 9
    table.loc[0, "x1"] = np.nan
    predict(model, written(tmp_path, table), tmp_path / "scores.tsv")
    features = read_tsv(tmp_path / "scores.features.tsv")
    assert list(features) == ["sample", "feature", "value", "expected", "z", "centile", "flagged"]
    first, gap = features.iloc[0], features.iloc[5]
    assert (first["feature"], first["flagged"], first["value"]) == ("x4", True, pytest.approx(table["x4"][0]))
    assert first["expected"] == pytest.approx(-(((table["age"][0] - 20) / 30) ** 2), abs=0.5) and first["centile"] < 0.1
    assert gap["feature"] == "x1" and gap[["value", "z", "centile", "flagged"]].isna().all()
    assert 0.06 < features.groupby("sample")["flagged"].any().mean() < 0.14
    assert 0.03 < (features["centile"] < 5).mean() < 0.07


def test_a_case_lies_on_the_centile_curve_of_its_own_z_score(tmp_path, model):
    adapted = adapt(model, written(tmp_path, elsewhere(20, 4)))
    cases = read_cases(model.recipe, [written(tmp_path, elsewhere(3, 5))], {})
    row = feature_scores(adapted, cases).iloc[-1]
    curves = centile_curves(adapted, adapted.split(case_rows(adapted, cases).X)[1][2], [0, row["z"]])
    at_its_age = [
        np.interp(curves.age, curves.ages, curve) for curve in curves.values[..., FEATURES.index(row["feature"])]
    ]
    assert at_its_age == pytest.approx([row["expected"], row["value"]], abs=0.02)


def test_ordered_visits_are_called_on_the_latest_and_other_samples_are_pooled(tmp_path, model):
    table = people(3, 6, ["north"], ages=(20, 21))
    table[FEATURES] = np.outer([3, 0.1, 0.2], np.eye(6)[0])
    cases = read_cases(model.recipe, [written(tmp_path, table)], {})
    for visits, flagged, rule in (
        ("312", True, "latest visit"),
        ("123", False, "latest visit"),
        ("   ", False, "pooled"),
    ):
        cases.samples = cases.samples.assign(group="one", visit=[visit.strip() for visit in visits])
        (patient,) = patient_summary(score_cases(model, cases)).itertuples()
        assert (patient.n_samples, patient.called_on) == (3, rule)
        assert rule == "pooled" or patient.flagged == flagged


def test_the_command_adapts_and_leaves_the_original_alone(tmp_path, model, capsys, caplog):
    with_defaults(model).save(original := tmp_path / "model.npz")
    before, cases = original.read_bytes(), written(tmp_path, elsewhere(60, 7, ill=10))
    assert predict(original, cases)["flagged"].all() and "Either these people differ" in caplog.text
    controls = written(tmp_path, elsewhere(25, 8, ill=5).replace("healthy", "Control"), "controls.csv")
    for output, code in (("model.npz", 1), ("new.npz", 0), ("new.npz", 1)):
        assert main(["adapt", str(original), str(controls), "--output", str(tmp_path / output)]) == code
    assert original.read_bytes() == before
    assert "Adapted to 20 controls, leaving out 5" in capsys.readouterr().out
    assert b"visit-" not in (tmp_path / "new.npz").read_bytes()

    caplog.clear()
    scored = predict(tmp_path / "new.npz", cases)
    assert scored["flagged"][50:].mean() >= 0.9 and scored["flagged"][:50].mean() < 0.25 and not caplog.text
    assert scored["calibrated"].all()
    assert predict(tmp_path / "new.npz", controls)["trained_on"].tolist() == [True] * 20 + [False] * 5
    at_home = predict(tmp_path / "new.npz", written(tmp_path, people(3, 9)))
    assert at_home["reason"].str.contains("adapted to another site").all() and not at_home["calibrated"].any()


@pytest.mark.parametrize("name", ["ensemble", "dkrlvoc"])
def test_an_adapted_version_1_model_keeps_the_level_on_average(tmp_path, name):
    folder = Path(__file__).parent / "version_1/table"
    model, template = load_model(folder / f"{name}.npz"), pd.read_csv(folder / "cases.csv").iloc[[0] * 200]
    template = template.assign(**{model.recipe[key]: range(200) for key in ("id", "group") if model.recipe.get(key)})
    rng, rates = np.random.default_rng(0), []
    for _ in range(8):
        template[model.feature_names] = 50 + 4 * rng.normal(size=(200, len(model.feature_names)))
        adapted = adapt(model, written(tmp_path, template[:20].drop(columns="label", errors="ignore")))
        rates.append(predict(adapted, written(tmp_path, template[20:]))["flagged"].mean())
    assert 0.05 < np.mean(rates) < 0.15


def test_adapting_refuses_too_few_controls_and_two_sites(tmp_path, model):
    with pytest.raises(InputError, match=r"at least 10 people.*there are 9\. Left out: 3 labelled ill"):
        adapt(model, written(tmp_path, elsewhere(12, 1, ill=3)))
    with pytest.raises(InputError, match=r"there are 0\. Left out: 20 among the model's training data"):
        adapt(model, written(tmp_path, people(240)[:20]))
    with pytest.raises(InputError, match="more than one site"):
        adapt(model, written(tmp_path, people(20, 5)))
