import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from dkrlvoc import Ensemble, OneClassSearch
from dkrlvoc.datasets.images.features import stain, tissue

FAMILIES = ["small"] * 3 + ["large"] * 200
Y = np.repeat([1, -1], 80)


def shifted(seed):
    X = np.random.default_rng(seed).normal(size=(160, 203))
    X[Y == -1, :3] += 1.7
    return X


def scores(train, new, **params):
    return Ensemble(threshold="training", **params).fit(train).score_samples(new)


@pytest.mark.parametrize("max_exact_rows", [4000, 50])
@pytest.mark.filterwarnings("ignore::dkrlvoc.ApproximationWarning")
def test_a_large_family_does_not_drown_a_small_one(max_exact_rows):
    train, new = shifted(0)[Y == 1], shifted(1)
    weighed = scores(train, new, families=FAMILIES, max_exact_rows=max_exact_rows)
    assert roc_auc_score(Y, weighed) > 0.8 > 0.72 > roc_auc_score(Y, scores(train, new))


def test_a_member_sees_its_family_alone():
    train, new = shifted(0)[Y == 1], shifted(1)
    members = ["whitened:soft@small", "neighbours:zscore", "variance:soft:1:1@large", "deviation:0.1@small"]
    columns = [slice(3), slice(None), slice(3, None), slice(3)]
    alone = [
        scores(train[:, own], new[:, own], members=[name.partition("@")[0]])
        for name, own in zip(members, columns, strict=True)
    ]
    np.testing.assert_allclose(scores(train, new, members=members, families=FAMILIES), np.mean(alone, axis=0))


def test_the_search_picks_the_family_that_differs():
    search = OneClassSearch(Ensemble(families=FAMILIES), cv=2).fit(shifted(0), Y)
    assert {name.partition("@")[2] for name in search.best_params_["members"]} == {"small"}


def test_whitening_sees_a_broken_correlation():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 1)) + 0.2 * rng.normal(size=(300, 20))
    new = np.vstack([X[220:], 0.6 * rng.normal(size=(80, 20))])
    assert roc_auc_score(Y, scores(X[:220], new, members=["whitened:zscore"])) > 0.99
    assert roc_auc_score(Y, scores(X[:220], new, members=["deviation:0.1"])) < 0.7


@pytest.mark.parametrize(("names", "count"), [(tissue.FEATURE_NAMES, 4), (stain.FEATURE_NAMES, 0)])
def test_the_names_of_tissue_give_its_families(names, count):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(20, len(names))), columns=names)
    assert len(Ensemble(threshold="training").fit(X).state_["members"].get("parts", [])) == count


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"families": ["a", "b"]}, "a name for each of 203 features"),
        ({"families": FAMILIES, "members": ["whitened:soft@tiny"]}, "one of `families`.*got 'tiny'"),
        ({"members": ["whitened:soft@small"]}, "one of `families`"),
    ],
)
def test_families_that_do_not_fit_are_refused(params, message):
    with pytest.raises(ValueError, match=message):
        Ensemble(**params).fit(shifted(0))
