import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import zscore

from dkrlvoc import Deviation, Ensemble, OneClassSearch
from dkrlvoc.methods import members
from dkrlvoc.methods.ensemble import _stray, _stray_left_out

X = np.random.default_rng(0).normal(size=(40, 20))


def at(z):
    """A row with these z-scores."""
    return X.mean(axis=0) + X.std(axis=0, ddof=1) * np.pad(np.array(z, dtype=float), (0, 20 - len(z)))[None]


def test_deviation_is_the_mean_of_the_worst_tenth_in_the_way_of_the_disease():
    row = at([-3, -2, 5, 1])
    assert Deviation().fit(X).score_samples(row) == pytest.approx(-4)
    assert Deviation(["low"] * 20).fit(X).score_samples(row) == pytest.approx(-2.5)
    assert Deviation([-1] * 20, reverse=True).fit(X).score_samples(row) == pytest.approx(-3)


def test_an_impossible_value_in_the_harmless_direction_is_flagged():
    assert Deviation([-1] * 20).fit(X).predict(np.vstack([at([4]), at([1000])])).tolist() == [1, -1]


def test_directions_come_from_freesurfer_names_and_from_patterns():
    names = ["volume_Hippocampus", "volume_Lateral-Ventricle", "lab_1", "other"]
    table = pd.DataFrame(X[:, :4], columns=names)
    assert Deviation({"LAB_*": "high"}).fit(table).state_["signs"].tolist() == [-1, 1, 1, 0]
    with pytest.raises(ValueError, match="nothing"):
        Deviation({"nothing": "low"}).fit(table)


def test_a_long_upper_tail_is_scaled_as_a_log():
    logs = X[:, :1]
    model = Deviation(["high"]).fit(np.exp(logs))
    assert model.score_samples(np.exp(logs.mean() + 3 * logs.std(ddof=1)).reshape(1, 1)) == pytest.approx(-3)


@pytest.mark.parametrize("space", members.SPACES)
def test_closed_forms_equal_leaving_each_row_out(space):
    z = zscore(X, ddof=1)
    z = np.arcsinh(z) if space == "soft" else z
    distances = cdist(z, z, "cityblock" if space == "manhattan" else "euclidean")
    K = np.exp(
        -distances / (2 * distances.mean()) if space == "manhattan" else -(distances**2) / (8 * pdist(z).mean() ** 2)
    )
    expected = []
    for row in range(len(z)):
        rest = np.arange(len(z)) != row
        shares = np.linalg.solve(K[rest][:, rest] + np.eye(len(z) - 1) / 10, K[rest, row])
        nearest = np.sort(distances[row, rest])[:5].mean()
        expected.append(
            [1 - shares @ K[rest, row], np.linalg.norm(shares @ z[rest] - z[row]), abs(shares.sum() - 1), nearest]
        )
    names = [*(f"{score}:{space}:2:10" for score in members.KERNEL_SCORES), f"neighbours:{space}"]
    np.testing.assert_allclose(members.learn_members(names, X, np.zeros(20), True, 0)[1].T, expected, atol=1e-8)


def test_the_ensemble_ignores_units_and_labels():
    new, units = X[:10] * 1.5, np.logspace(-4, 4, 20)
    scores = Ensemble().fit(X).score_samples(new)
    np.testing.assert_allclose(
        Ensemble().fit(X * units + 5, np.arange(40) % 2).score_samples(new * units + 5), scores, rtol=1e-6
    )


def test_the_shared_grid_equals_separate_fits():
    candidates = [{"members": [name]} for name in members.library(True)[::7]] + [{}]
    model, new = Ensemble(directions=[1] * 20), X[:10] * 1.5
    scorer = model.scorer(X, new)
    # The second call finds some of its members fitted, and the third all.
    for asked in candidates[:4], candidates, candidates[-2:]:
        for shared, plain in zip(scorer(asked), model.grid_scores(asked, X, new), strict=True):
            np.testing.assert_allclose(shared, plain, atol=1e-9)


def test_the_search_chooses_members_by_the_outliers_but_trains_on_targets():
    both = np.vstack([X, np.random.default_rng(1).normal(size=(40, 20)) - 0.5])
    search = OneClassSearch(Ensemble(directions=["high"] * 20)).fit(both, np.repeat([1, -1], 40))
    assert search.best_params_["members"][0].endswith(":reverse")
    alone = Ensemble(directions=["high"] * 20, **search.best_params_).fit(X)
    np.testing.assert_array_equal(search.score_samples(both), alone.score_samples(both))


@pytest.mark.parametrize("names", [[], ["variance:zscore"], ["variance:zscore:0:1"], ["forest"]])
def test_an_unknown_member_is_refused(names):
    with pytest.raises(ValueError, match="members"):
        Ensemble(names).fit(X)


def test_with_no_outliers_known_one_wild_value_among_many_is_flagged():
    rng = np.random.default_rng(0)
    model = Ensemble().fit(rng.normal(size=(80, 91)))
    assert (model.predict(np.where(np.eye(91), 8, rng.normal(size=(91, 91)))) == -1).all()
    assert np.mean(model.predict(rng.normal(size=(500, 91))) == -1) < 0.2


def test_a_training_rows_stray_score_is_that_of_leaving_it_out():
    X = np.random.default_rng(0).standard_t(2, size=(30, 8))
    rests = [np.delete(X, row, axis=0) for row in range(len(X))]
    plain = [_stray(rest.min(axis=0), rest.max(axis=0), X[[row]], 1)[0] for row, rest in enumerate(rests)]
    assert np.count_nonzero(plain) > 2
    np.testing.assert_allclose(_stray_left_out(X, 1), plain)
