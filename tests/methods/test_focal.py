"""Loss in one region of a made-up brain, whose regions go with its size and with their twins."""

import numpy as np
import pytest

from dkrlvoc import Ensemble
from dkrlvoc.deployment.explanations import unusualness
from dkrlvoc.methods.focal import focal_deviations, learn_focal

PAIRS = 30
LOW = [-1] * 2 * PAIRS


def brains(n, seed, *shrunken):
    rng = np.random.default_rng(seed)
    X = 0.6 * rng.normal(size=(n, 1)) + 0.7 * np.tile(rng.normal(size=(n, PAIRS)), 2)
    X += 0.4 * rng.normal(size=X.shape)
    X[:, list(shrunken)] -= 4
    return X


@pytest.mark.parametrize("members", [None, ["neighbours:zscore"]])
def test_one_region_or_both_of_a_pair_are_flagged_whichever_the_members(members):
    model = Ensemble(members, LOW).fit(brains(200, 0))
    unchanged, one, both = ((model.predict(brains(500, 1, *lost)) < 0).mean() for lost in ((), (7,), (7, 7 + PAIRS)))
    assert 0.05 < unchanged < 0.14 and one > 0.95 and both > 0.9


def test_the_training_threshold_keeps_to_the_members():
    models = (Ensemble(["neighbours:zscore"], ways, threshold="training").fit(brains(200, 0)) for ways in (LOW, None))
    np.testing.assert_array_equal(*(model.score_samples(brains(50, 1, 7)) for model in models))


def test_the_shrunken_side_is_named_and_its_twin_is_not_blamed():
    focal, _ = learn_focal(brains(200, 0), np.array(LOW))
    sizes = unusualness(focal, brains(500, 1, 7), np.zeros(2 * PAIRS, bool))
    assert (sizes.argmax(axis=1) == 7).mean() > 0.97 and (sizes[:, 7 + PAIRS] > 3.5).mean() < 0.01


def test_left_out_deviations_are_like_those_of_new_rows_even_with_more_features_than_rows():
    exceeded = []
    for seed in range(30):
        X = brains(40, seed)
        mean, spread = X.mean(axis=0), X.std(axis=0, ddof=1)
        focal, left_out = learn_focal((X - mean) / spread, np.array(LOW))
        new = focal_deviations(focal, (brains(100, 99) - mean) / spread)
        exceeded.append(new.max(axis=1) > np.median(left_out.max(axis=1)))
    assert np.mean(exceeded) == pytest.approx(0.5, abs=0.1)
