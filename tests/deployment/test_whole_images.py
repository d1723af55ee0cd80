"""The call on a large image."""

import numpy as np
import pytest
from scipy.special import log_ndtr

from dkrlvoc.deployment.whole_images import SHARED_VARIANCE, image_p_value


def healthy(side, rng):
    return np.sqrt(SHARED_VARIANCE) * rng.normal() + np.sqrt(1 - SHARED_VARIANCE) * rng.normal(size=(side, side))


def p_value(z):
    rows, columns = np.indices(z.shape)
    return image_p_value(-log_ndtr(-z.ravel()), rows.ravel(), columns.ravel())


@pytest.mark.parametrize("side", [2, 10, 40])
def test_more_tiles_bring_no_more_false_alarms(side):
    rng = np.random.default_rng(side)
    assert 0.04 <= np.mean([p_value(healthy(side, rng)) <= 0.1 for _ in range(300)]) <= 0.13


def test_a_small_focus_counts_and_the_same_tiles_scattered_do_not():
    focus, scattered = np.zeros((2, 100, 100))
    focus[40:43, 70:73], scattered[10:40:10, 10:40:10] = 3, 3
    assert p_value(focus) < 0.05
    assert p_value(scattered) > 0.3


def test_one_tile_keeps_its_own_p_value():
    assert image_p_value(-np.log([0.04]), np.array([0]), np.array([0])) == pytest.approx(0.04, rel=1e-3)
