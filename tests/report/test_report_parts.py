import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from dkrlvoc.datasets.benchmark.catalogue import catalogue
from dkrlvoc.methods.registry import METHODS
from dkrlvoc.report.published import published_f1
from dkrlvoc.report.sections.scores import FALSE_ALARMS, roc_curve
from dkrlvoc.report.words import METHOD_NAMES, number


def test_published_rows_give_the_averages_that_the_paper_prints():
    means = published_f1().fillna(0).groupby(["table", "method"])["f1"].mean()
    printed = {(4, "dkrlvoc"): 77.89, (4, "mpm"): 30.51, (13, "ockelm"): 84.55, (15, "mlockelm"): 64.007}
    printed |= {(18, "svdd"): 64.36, (21, "dkrlvoc"): 69.41}
    assert means[list(printed)].tolist() == pytest.approx(list(printed.values()), abs=0.006)


def test_published_rows_and_method_names_use_our_names():
    table = published_f1()
    assert set(table["method"]) <= METHODS.keys() <= METHOD_NAMES.keys()
    for name, task in table.query("table in (4, 11)")[["dataset", "task"]].drop_duplicates().to_numpy():
        assert task == f"{catalogue()[name]['target']}_vs_rest"


@pytest.mark.parametrize("digits", [0, 6])
def test_the_area_under_the_drawn_curve_is_the_auroc(digits):
    is_outlier = np.arange(90) < 30
    scores = (np.random.default_rng(0).normal(size=90) + is_outlier).round(digits)
    area = np.trapezoid(roc_curve(scores, is_outlier), FALSE_ALARMS)
    assert area == pytest.approx(roc_auc_score(is_outlier, scores), abs=0.002)


def test_rounding_does_not_turn_a_rare_miss_into_none():
    assert [number(rate, "detection_rate") for rate in (0, 0.002, 0.5, 0.998, 1)] == ["0", "0.2", "50", "99.8", "100"]
    assert [number(difference, "auroc", signed=True) for difference in (0, 0.003, -0.1)] == ["0.00", "+0.003", "-0.10"]
