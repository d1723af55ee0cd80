"""What the jobs of one run leave for each other."""

import numpy as np
import pytest
from made_up import splits_for, study_of
from sites import ADJUSTED, people

from dkrlvoc.config.settings import Method, Settings
from dkrlvoc.evaluation.protocols import evaluate
from dkrlvoc.pipeline import sharing
from dkrlvoc.pipeline.sharing import shared
from dkrlvoc.selection import norms

ONES = np.ones((50, 10))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "shared").mkdir()
    monkeypatch.setattr(sharing, "SHARED", tmp_path / "shared")
    return tmp_path / "shared"


@pytest.mark.parametrize("gaps", [False, True])
def test_a_later_method_fits_no_folds_norms_and_gets_the_same_scores(folder, tmp_path, monkeypatch, gaps):
    table = people(45, ill=15)
    if gaps:
        table.loc[::7, "x1"] = np.nan
    study, spec = study_of(tmp_path, table, **ADJUSTED)
    fits, learn = [], norms.learn_norms
    monkeypatch.setattr(norms, "learn_norms", lambda *given: fits.append(1) or learn(*given))

    def scores(method, share):
        fits.clear()
        given = study, splits_for(study, spec), Settings.of(spec).fitting, Method(method), ["all"], ["strict"]
        return np.concatenate([outcome.scores for outcome in evaluate(*given, share=share)]), len(fits)

    scores("ockelm", shared)
    (alone, fits_alone), (helped, fits_helped) = scores("deviation", None), scores("deviation", shared)
    np.testing.assert_array_equal(helped, alone)
    # Each of five rounds has five folds to search and twenty to calibrate. Its model, and its gaps, need their own.
    assert (fits_alone - fits_helped, fits_helped) == (5 * 25, 5 * (1 + gaps))


def test_other_values_or_shapes_are_not_taken_for_the_same(folder):
    inputs = [[ONES], [ONES.T], [2 * ONES], [ONES[:20], ONES[20:]], [ONES[:30], ONES[30:]]]
    for number, given in enumerate(inputs):
        shared(given, (), lambda number=number: np.array(float(number)))
    assert [shared(given, (), None) for given in inputs] == list(range(5))


@pytest.mark.parametrize("written", [0, 5, 3999])
def test_a_half_written_array_is_computed_again(folder, written):
    shared([ONES], ONES.shape, lambda: ONES)
    (path,) = (path for path in folder.iterdir() if path.name != "tally")
    path.write_bytes(path.read_bytes()[:written])
    np.testing.assert_array_equal(shared([ONES], ONES.shape, lambda: 3 * ONES), 3 * ONES)


def test_the_folder_stops_growing_at_its_limit(folder, monkeypatch):
    monkeypatch.setattr(sharing, "MOST_KILOBYTES", 20)
    for number in range(9):
        assert shared([ONES * number], ONES.shape, (ONES * number).copy)[0, 0] == number
    assert 10_000 < sum(path.stat().st_size for path in folder.iterdir()) <= 20_000
