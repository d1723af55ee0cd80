"""Norms, and their adaptation to a new scanner, on cohorts whose truth is known."""

import numpy as np
import pytest

from dkrlvoc import Deviation
from dkrlvoc.selection.adaptation import from_local, learn_adaptation, to_local
from dkrlvoc.selection.norms import learn_norms, values_at, z_scores
from dkrlvoc.selection.preparation import standard_preparation
from dkrlvoc.selection.prepared import Prepared

KINDS = ["number", "text"]
SITE_SHIFTS = np.random.default_rng(9).normal(size=(40, 12)) * 0.1


def ageing(n, seed, sites=3):
    """Volumes that fall ever faster with age, and scatter more."""
    rng = np.random.default_rng(seed)
    age, site = rng.uniform(20, 85, n), rng.integers(sites, size=n)
    late = ((age - 20) / 65)[:, None]
    logs = 8 - 0.6 * late**3 + SITE_SHIFTS[site] + 0.08 * (1 + late) * rng.normal(size=(n, 12))
    return np.exp(logs), np.column_stack([age, site]).astype(float)


def assert_standard(z, within=0.1):
    assert abs(np.nanmean(z)) < within and abs(np.nanstd(z) - 1) < within


def test_z_scores_are_standard_at_every_age_and_site():
    norms, (X, covariates) = learn_norms(*ageing(500, 0), KINDS), ageing(4000, 1)
    z = z_scores(norms, X, covariates)
    for band in range(5):
        assert_standard(z[(covariates[:, 0] - 20) // 13 == band])
    for site in range(3):
        assert_standard(z[covariates[:, 1] == site])
    np.testing.assert_allclose(values_at(norms, z, covariates), X)


@pytest.mark.parametrize(("n", "sites"), [(12, 1), (30, 10), (120, 40)])
def test_small_cohorts_and_small_sites_keep_their_tails(n, sites):
    z = [z_scores(learn_norms(*ageing(n, seed, sites), KINDS), *ageing(200, 99, sites)) for seed in range(15)]
    assert 0.03 < np.mean(np.abs(z) > 1.96) < 0.08


def test_covariates_that_explain_nothing_cost_almost_nothing():
    rng = np.random.default_rng(0)
    covariates = np.column_stack([rng.uniform(20, 80, 1100), rng.integers(40, size=1100)])
    X = rng.normal(size=(1100, 30))
    z = z_scores(learn_norms(X[:100], covariates[:100], KINDS), X[100:], covariates[100:])
    # Least squares on these 44 regressors would give about 0.75.
    assert np.corrcoef(z.ravel(), X[100:].ravel())[0, 1] > 0.975


def test_one_feature_among_many_may_depend_on_age():
    rng = np.random.default_rng(0)
    age, X = rng.normal(size=(1060, 1)), rng.normal(size=(1060, 200))
    X[:, 0] += 4 * age[:, 0]
    z = z_scores(learn_norms(X[:60], age[:60], ["number"]), X[60:], age[60:])
    assert abs(np.corrcoef(z[:, 0], age[60:, 0])[0, 1]) < 0.25


def test_an_unknown_age_or_site_widens_the_norm():
    norms, (X, covariates) = learn_norms(*ageing(500, 0, 20), KINDS), ageing(2000, 1, 40)
    new = covariates[:, 1] >= 20
    assert_standard(z_scores(norms, X[new], covariates[new]), 0.15)
    assert_standard(z_scores(norms, X[~new], covariates[~new] * [np.nan, 1]), 0.15)


def test_gaps_stay_gaps_and_bend_no_curve():
    X, covariates = ageing(600, 0)
    X[np.random.default_rng(0).random(X.shape) < 0.3] = np.nan
    norms = learn_norms(X, covariates, KINDS)
    assert (np.isnan(z_scores(norms, X, covariates)) == np.isnan(X)).all()
    new, about = ageing(3000, 1)
    assert_standard(z_scores(norms, new, about)[about[:, 0] > 75], 0.15)


def test_repeating_a_patient_changes_nothing():
    (X, covariates), rows = ageing(80, 0), np.append(np.arange(80), np.zeros(199, dtype=int))
    repeated = learn_norms(X[rows], covariates[rows], KINDS, 1 / np.bincount(rows)[rows])
    once = learn_norms(X, covariates, KINDS)
    np.testing.assert_allclose(z_scores(repeated, X, covariates), z_scores(once, X, covariates), atol=1e-6)


@pytest.mark.parametrize("n", [1, 2, 3, 40])
def test_constant_empty_and_rare_columns_give_finite_scores(n):
    X = np.column_stack([np.full(n, 0.1), np.full(n, np.nan), np.arange(n) == 0, np.arange(n) + 1.0])
    covariates = np.column_stack([np.full(n, 40.0), np.full(n, np.nan), np.arange(n)])
    norms = learn_norms(X, covariates, ["number", "text", "number"])
    z = z_scores(norms, np.array([[2.1, 5, 0, -3]]), np.array([[50.0, 1, 1]]))
    assert z[0, 0] == pytest.approx(2) and np.isnan(z[0, 1]) and np.isfinite(z[0, 2:]).all()


def test_twenty_controls_undo_a_scanner():
    def elsewhere(n, seed):
        X, covariates = ageing(n, seed, 1)
        return X * np.linspace(0.5, 1.5, 12), covariates

    norms, (controls, about), (X, covariates) = learn_norms(*ageing(400, 0), KINDS), elsewhere(20, 1), elsewhere(500, 2)
    adaptation, left_out = learn_adaptation(z_scores(norms, controls, about), np.arange(20), norms["constant"])
    z = z_scores(norms, X, covariates)
    assert z.std() > 2
    assert_standard(to_local(adaptation, z), 0.15)
    assert_standard(left_out, 0.15)
    np.testing.assert_allclose(from_local(adaptation, to_local(adaptation, z)), z)
    # One failed scan among the controls moves the norms by a fraction of an SD, not by two.
    controls[0] *= 100
    spoilt, _ = learn_adaptation(z_scores(norms, controls, about), np.arange(20), norms["constant"])
    assert np.abs(spoilt["shift"] - adaptation["shift"]).max() < 0.4


def test_a_site_whose_features_go_together_keeps_the_level():
    def two_sites(n, seed):
        """Every feature is standard normal at both, so norms alone see no difference."""
        rng, site = np.random.default_rng(seed), np.arange(n) % 4 == 0
        X = rng.normal(size=(n, 30))
        X[site] = 0.7 * X[site] + 0.714 * rng.normal(size=(site.sum(), 1))
        return np.column_stack([X, site])

    new, rates, unlevelled = two_sites(2000, 99), [], []
    at_site = new[:, -1] == 1
    for seed in range(6):
        model = Prepared(Deviation([-1] * 30, share=1), standard_preparation(["text"], gaps=False))
        flagged = model.fit(two_sites(600, seed)).predict(new) < 0
        rates.append([flagged[at_site].mean(), flagged[~at_site].mean()])
        scores = model.anomaly(model.state_ | {"levelling": None}, new)
        unlevelled.append(np.mean(scores[at_site] > np.quantile(scores, 0.9)))
    assert np.mean(rates, axis=0) == pytest.approx([0.1, 0.1], abs=0.05)
    assert np.mean(unlevelled) > 0.2
