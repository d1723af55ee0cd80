"""What the evaluation says about covariates: subgroups, confounding, and sites that a model never saw."""

import numpy as np
import pandas as pd
import pytest
from made_up import outcomes_of, splits_for, study_of
from sites import ADJUSTED, people

from dkrlvoc import InputError
from dkrlvoc.evaluation.confounding import Matching, confounding_table
from dkrlvoc.evaluation.splits import rounds
from dkrlvoc.evaluation.subgroups import subgroups_of
from dkrlvoc.pipeline.steps.tabulate import all_outcomes, dataset_tables


def tables_of(study, spec, protocol="strict"):
    fitted = outcomes_of(study, spec, "deviation", protocol)
    everything = all_outcomes(study, fitted, {"deviation": "deviation"}, splits_for(study, spec), [protocol], None)
    tables = dataset_tables(study, everything, 0)
    return {
        name: table.query("method == 'deviation'") if "method" in table else table for name, table in tables.items()
    }


def test_false_alarms_hold_in_every_subgroup_and_a_lone_site_is_told_so(tmp_path):
    table = pd.concat([people(460, ill=40), people(1, 1, ["west"])])
    tables = tables_of(*study_of(tmp_path, table, **ADJUSTED))
    subgroups = tables["subgroups"].set_index(["covariate", "subgroup"])
    assert subgroups.groupby("covariate")[["n_target", "n_outlier"]].sum().eq([421, 40]).all(axis=None)
    large = subgroups.drop(("site", "west"))
    assert len(large) == 4 + 2 + 3
    assert large["false_alarm_rate"].between(0.05, 0.15).all() and (large["detection_rate"] > 0.85).all()
    assert ((large["false_alarm_low"] < 0.1) & (large["false_alarm_high"] > 0.1)).all()

    (lone,) = tables["predictions"].query("not calibrated").itertuples()
    assert (lone.sample, lone.reason) == ("visit-1-0", "the model has not seen site 'west'") and 0 < lone.p_value <= 1
    metrics = tables["metrics"].iloc[0]
    assert (metrics["n_target"], metrics["n_uncovered"], metrics["calibrated"]) == (421, 1, True)
    assert metrics["auroc_matched"] > 0.95 and not tables["confounding"]["differs"].any()


def test_bands_are_cut_at_round_numbers_and_gaps_are_a_subgroup():
    ages = pd.Series([*np.linspace(20.3, 80.3, 101), np.nan])
    bands = subgroups_of(ages, ages > 0)
    assert list(bands.categories) == ["under 35", "35 to 50", "50 to 65", "65 and over", "missing"]
    assert bands.value_counts().tolist() == [25, 25, 25, 26, 1]


def test_a_score_that_only_knows_the_age_has_a_matched_auroc_of_a_half(tmp_path):
    table = people(600).assign(label=lambda t: np.where((t["age"] > 60) & (t.index % 2 == 0), "ill", "healthy"))
    study, _ = study_of(tmp_path, table, **ADJUSTED)
    verdicts = confounding_table(study).set_index("covariate")
    assert verdicts["differs"].tolist() == [True, False, False] and not verdicts["confounded"].any()
    assert verdicts["statement"]["age"].startswith("Outliers and targets differ in age: median 7")
    scores = table["age"].to_numpy()
    assert Matching(study, study.tasks[0]).auroc(np.arange(600), scores) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(("name", "apart"), [("age", {"ages": (90, 99)}), ("site", {"sites": ["west"]})])
def test_outliers_without_like_targets_are_called_confounded(tmp_path, name, apart):
    study, _ = study_of(tmp_path, pd.concat([people(60), people(20, 1, ill=20, **apart)]), **ADJUSTED)
    (verdict,) = confounding_table(study).query("confounded").itertuples()
    assert verdict.covariate == name and "confounded: 100% of the outliers" in verdict.statement
    assert np.isnan(Matching(study, study.tasks[0]).auroc(np.arange(80), np.arange(80.0)))


def test_the_paper_protocol_ignores_default_covariates(tmp_path):
    study, spec = study_of(tmp_path, people(60, ill=20), **ADJUSTED)
    named = outcomes_of(study, spec, "deviation", "paper")[0].scores
    study.cohort.recipe["default_covariates"] = ADJUSTED["covariates"]
    by_default = outcomes_of(study, spec, "deviation", "paper")[0].scores
    plain = study_of(tmp_path, people(60, ill=20).drop(columns=ADJUSTED["covariates"]), group=None)
    assert by_default.tolist() == outcomes_of(*plain, "deviation", "paper")[0].scores.tolist() != named.tolist()


def test_a_new_site_is_measured_with_and_without_adapting(tmp_path):
    table = pd.concat([people(135, ill=15), people(8, 1, ["west"], ill=8)])
    tables = tables_of(*study_of(tmp_path, table, protocols=["new_site"], **ADJUSTED), "new_site")
    metrics = tables["metrics"].query("level == 'sample'").groupby("protocol")
    assert metrics["n_target"].agg(list).to_dict() == {"new_site": [120], "new_site_adapted": [120] * 5}
    assert metrics["n_uncovered"].max().tolist() == [143, 8]
    rates = tables["subgroups"].query("covariate == 'site'").set_index(["protocol", "subgroup"])
    assert rates["false_alarm_rate"]["new_site"].max() > 0.5
    adapted = rates.loc["new_site_adapted"].drop("west")
    assert adapted["false_alarm_rate"].between(0.03, 0.17).all() and adapted["detection_rate"].min() > 0.8


def test_a_patient_seen_at_two_sites_is_never_on_both_sides(tmp_path):
    table = people(30).assign(patient=np.arange(30) // 2)
    study, spec = study_of(tmp_path, table, protocols=["new_site"], covariates=["site"])
    divisions = list(rounds(study, splits_for(study, spec), "new_site"))
    assert [division.fold for division in divisions] == ["east", "north", "south"]
    for division in divisions:
        assert division.train.any() and not {*table["patient"][division.train]} & {*table["patient"][division.test]}


def test_new_site_without_sites_says_what_is_missing(tmp_path):
    with pytest.raises(InputError, match="`new_site` needs samples from two or more sites"):
        splits_for(*study_of(tmp_path, people(30, sites=["north"]), protocols=["new_site"], **ADJUSTED))
