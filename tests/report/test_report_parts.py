import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from dkrlvoc.datasets.benchmark.catalogue import catalogue
from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS
from dkrlvoc.methods.registry import METHODS
from dkrlvoc.report.blocks import Cell, Table
from dkrlvoc.report.drawing import raster
from dkrlvoc.report.drawing.brain import brain_panels
from dkrlvoc.report.drawing.charts import Axis, Chart, round_ticks
from dkrlvoc.report.drawing.shapes import BLUE, Area, Dot, placed
from dkrlvoc.report.manuscript import latex
from dkrlvoc.report.privacy import without_paths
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


def test_the_shared_config_has_no_path_and_no_list_of_patients():
    keys = {"path": "cohort", "features": [{"name": "mine", "network": "/home/ann/weights"}, "stain"], "seed": 3}
    keys["where"] = {"age": [60, 90], "patient": ["Ann", "Bo"]}
    shown = str(without_paths({"output": "ann", "datasets": {"path": keys}})).casefold()
    assert "ann" not in shown and "cohort" not in shown and all(text in shown for text in ("[60, 90]", "stain", "mine"))


def test_greek_letters_and_comparisons_become_formulas_in_latex():
    assert r"A$\beta$$-$, $\geq$65 & $\epsilon$4 \\" in latex(Table("", ["Task", "F1"], [["Aβ−, ≥65", Cell("ε4")]]))


def test_users_text_stays_text_in_latex():
    table = latex(Table("50% & more", ["Task", "F1"], [[r"[a_b]\input{x}$", Cell("1.0†")]]))
    assert r"{[}a\_b]\textbackslash{}input\{x\}\$ & 1.0\dag{} \\" in table and r"\caption{50\% \& more \dag{}" in table


@pytest.mark.parametrize(("low", "high"), [(-2, 102), (0.00211, 0.0049), (-7.3, -7.1), (3, 4e7)])
def test_an_axis_has_a_few_distinct_ticks_within_its_range(low, high):
    ticks = round_ticks(low, high)
    assert 2 <= len(set(ticks.values())) == len(ticks) <= 6 and all(low <= tick <= high for tick in ticks)


def test_the_png_has_a_dot_where_the_chart_put_it():
    chart = Chart("", Axis("", 0, 10), Axis("", 0, 10))
    (high,), (low,) = chart.points([2], [9]), chart.points([2], [1])
    chart.add(Dot(high, BLUE, 5))
    picture = raster.rendered(placed([chart], 400))
    colours = [picture.getpixel((round(raster.ZOOM * x) + 3, round(raster.ZOOM * y))) for x, y in (high, low)]
    assert high[1] < low[1] and colours == [(0x00, 0x72, 0xB2), (255, 255, 255)]


def test_every_brain_measure_but_the_loose_fluid_has_a_place_in_the_picture():
    def is_painted(name):
        panels = brain_panels({name: -9}, (1, 2, 3), "")
        return any(
            isinstance(shape, Area) and shape.rounded and shape.fill == BLUE
            for panel in panels
            for shape in panel.shapes
        )

    assert [name for name in FEATURE_SETS["hemispheres"] if not is_painted(name)] == ["volume_CSF"]


def test_rounding_does_not_turn_a_rare_miss_into_none():
    assert [number(rate, "detection_rate") for rate in (0, 0.002, 0.5, 0.998, 1)] == ["0", "0.2", "50", "99.8", "100"]
    assert [number(difference, "auroc", signed=True) for difference in (0, 0.003, -0.1)] == ["0.00", "+0.003", "-0.10"]
