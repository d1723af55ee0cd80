"""A patient's most unusual features: on a brain, on centile charts, in a table, and over their visits."""

from collections.abc import Iterable
from math import isnan, log10

import numpy as np
import pandas as pd

from dkrlvoc.datasets.freesurfer.anatomy import region_of
from dkrlvoc.deployment.feature_scores import Curves, centile_curves
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Figure, Heading, Row, Table
from dkrlvoc.report.drawing.brain import brain_panels
from dkrlvoc.report.drawing.charts import Axis, Chart, spanning
from dkrlvoc.report.drawing.shapes import BLUE, GREY, INK, ORANGE, Area, Dot, Label, Line, Panel, shortened, tint
from dkrlvoc.report.patients.batch import Batch, Case, Patient
from dkrlvoc.report.patients.call import call_word, capitalised, p_text, visit_name

MOST_CHARTS, MOST_ROWS = 4, 6
COLOUR_STEPS = (1.5, 2.5, 3.5)
# The 2.5th, 25th, 50th, 75th and 97.5th centiles.
CURVES = (-1.96, -0.674, 0, 0.674, 1.96)
CHART_SIZE = 247, 196


def _title(batch: Batch, feature: str) -> str:
    """A user's own name, such as pH, stays as it is."""
    return feature if batch.names[feature] == feature else capitalised(batch.names[feature])


def _unit(feature: str, case: Case) -> tuple[float, str]:
    """A factor and the unit that it gives. Brain volumes are modelled as shares of the head, which nobody reads."""
    region = region_of(feature)
    if region is None or "tiv" not in case:
        return 1, ""
    if region.measure == "thickness":
        return (1, "mm") if region.side else (0.5, "mm")
    return (float(case["tiv"]) / 1000, "mL") if case["tiv"] else (100, "% of the head")


def _amount(value: float, feature: str, case: Case) -> str:
    factor, unit = _unit(feature, case)
    digits = np.format_float_positional(factor * value, 3 if unit else 4, unique=False, fractional=False)
    return f"{digits.rstrip('.')} {unit}".strip().replace("-", "−")


def _centile(centile: float) -> str:
    if isnan(centile):
        return "never varied before"
    if 5 < centile < 95:
        return f"{centile:.0f}"
    return "below 0.1" if centile < 0.1 else "above 99.9" if centile > 99.9 else f"{centile:.1f}"


def _centile_charts(batch: Batch, patient: Patient, features: Iterable[str]) -> list[Panel]:
    curves = centile_curves(batch.model, batch.covariates[patient.shown["row"]], CURVES)
    return [_centile_chart(batch, patient, feature, curves) for feature in features] if curves else []


def _centile_chart(batch: Batch, patient: Patient, feature: str, curves: Curves) -> Panel:
    factor, unit = _unit(feature, patient.shown)
    visits = patient.cases if patient.has_visits else [patient.shown]
    ages = batch.covariates[[visit["row"] for visit in visits], list(batch.model.levels).index(curves.covariate)]
    values = [factor * batch.features_of(visit)["value"].get(feature, np.nan) for visit in visits]
    bands = factor * curves.values[..., batch.model.feature_names.index(feature)]
    across, up = spanning(curves.covariate, [*curves.ages, *ages], 0.03), spanning(unit, [*bands.ravel(), *values])
    chart = Chart(_title(batch, feature), across, up, *CHART_SIZE)
    lowest, low, median, high, highest = (chart.points(curves.ages, band) for band in bands)
    *earlier, latest = points = chart.points(ages, values)
    chart.add(
        Area(lowest + highest[::-1], BLUE, opacity=0.12),
        Area(low + high[::-1], BLUE, opacity=0.2),
        Line(median, BLUE),
        Line(points, ORANGE),
        *(Dot(point, ORANGE, 3, hollow=True) for point in earlier),
        Dot(latest, ORANGE, 4.5),
    )
    return chart


def _profile(z: pd.Series) -> Panel:
    """A row for each feature, with a dot on a scale of SD."""
    reach, bottom = 1.1 * max([3, *z.abs()]), 30 * len(z)
    panel = Panel(330, bottom + 22)

    def across(value: float) -> float:
        return 165 + 155 * value / reach

    for row, (name, value) in enumerate(z.items()):
        y = 30 * row + 22
        panel.add(
            Label((10, y - 9), shortened(str(name), 52), size=11),
            Line([(10, y), (320, y)], GREY, 0.5),
            Line([(across(CURVES[0]), y), (across(CURVES[-1]), y)], tint(BLUE, 0.3), 8),
            Dot((across(value), y), ORANGE, 4.5),
        )
    panel.add(
        Label((10, bottom + 14), "low", "start", 11, GREY),
        Label((165, bottom + 14), "expected", "middle", 11, GREY),
        Label((320, bottom + 14), "high", "end", 11, GREY),
    )
    return panel


def _table(batch: Batch, patient: Patient, noun: str, with_values: bool) -> Table:
    case, features = patient.shown, batch.features_of(patient.shown)
    is_flagged = features["flagged"].to_numpy()
    # All that are flagged are listed, up to a length that still fits the page.
    shown = features.head(int(np.clip(is_flagged.sum(), MOST_ROWS, 2 * MOST_ROWS)))
    rows: list[Row] = [
        [
            _title(batch, name),
            *(_amount(value, name, case) for value in (row["value"], row["expected"]) if with_values),
            words.signed(row["z"]),
            _centile(row["centile"]),
        ]
        for name, row in shown.to_dict("index").items()
    ]
    caption = f"The {len(rows)} most unusual of {words.counted(len(features), noun)}."
    if features["has_call"].any():
        caption += (
            f" Those in bold are flagged. Only {words.share(batch.reject)} of {batch.reference} have any flagged."
            if is_flagged.any()
            else " None is flagged: among so many, a few are always near the ends of their range."
        )
    if not shown["z"].abs().dropna().is_monotonic_decreasing:
        caption += f" One that is out of line with this person's other {noun}s ranks higher than by SD alone."
    columns = [capitalised(noun), *(["Measured", "Expected"] if with_values else []), "SD away", "Centile"]
    return Table(caption, columns, rows, strong_rows=np.flatnonzero(is_flagged[: len(rows)]).tolist())


def findings(batch: Batch, patient: Patient, with_values: bool) -> list[Block]:
    """Without values there are no charts either. An image's features have no units that a reader knows."""
    features = batch.features_of(patient.shown)
    flagged = set(features.index[features["flagged"].to_numpy()])
    brain = brain_panels(features["z"].to_dict(), COLOUR_STEPS, "expected", flagged)
    noun = "measure" if brain else "feature"
    which = f", in the most unusual {batch.kind.unit}" if len(patient.cases) > 1 and not patient.has_visits else ""
    blocks: list[Block] = [Heading(f"What stands out{which}"), _table(batch, patient, noun, with_values)]
    if not with_values:
        return blocks
    if charts := _centile_charts(batch, patient, features.index[:MOST_CHARTS]):
        caption = f"The line is the median of {batch.reference}; the bands hold its middle half, and 95%."
        if brain and patient.shown.get("tiv"):
            caption += " Volumes are for a head of this size."
        if patient.has_visits:
            caption += " Rings are earlier visits."
        blocks.append(Figure(caption, charts))
    elif not brain:
        blocks.append(
            Figure(
                f"Each band holds 95% of {batch.reference}.",
                [_profile(features.head(MOST_ROWS).set_index("name")["z"].dropna())],
            )
        )
    if brain:
        caption = (
            "A schematic, not this person's scan. A heavy outline marks a flag. Any white region was not measured."
        )
        blocks.append(Figure(caption, brain))
    return blocks


def _course_chart(batch: Batch, visits: list[Case]) -> Chart:
    p_values, numbers = [visit["p_value"] for visit in visits], range(1, len(visits) + 1)
    least = min(*p_values, batch.reject) / 1.6
    ticks = {p: f"{p:g}" for p in (1, 0.3, 0.1, 0.03, 0.01, 0.001) if p > least}
    across = Axis(
        "Visit", 0.6, len(visits) + 0.4, {number: str(number) for number in numbers[:: 1 + len(visits) // 12]}
    )
    chart = Chart(
        "All measures together", across, Axis("p (lower is more unusual)", least, 1.2, ticks, log10), *CHART_SIZE
    )
    points, threshold = chart.points(numbers, p_values), chart.points([across.low, across.high], [batch.reject] * 2)
    chart.add(Line(threshold, INK, 1, dashed=True), Line(points, ORANGE), *(Dot(point, ORANGE) for point in points))
    return chart


def _feature_course(title: str, z: list[float], across: Axis) -> Panel:
    chart = Chart(title, across, spanning("SD from expected", [*z, *CURVES]), *CHART_SIZE)
    band = chart.points([across.low, across.high, across.high, across.low], np.repeat([CURVES[0], CURVES[-1]], 2))
    points = chart.points(range(1, len(z) + 1), z)
    chart.add(Area(band, BLUE, opacity=0.12), Line(points, ORANGE), *(Dot(point, ORANGE) for point in points))
    return chart


def course(batch: Batch, patient: Patient) -> list[Block]:
    if not patient.has_visits:
        return []
    visits, names = patient.cases, batch.features_of(patient.shown).index[: MOST_CHARTS - 1]
    z = [batch.features_of(visit)["z"].reindex(names) for visit in visits]
    whole = _course_chart(batch, visits)
    charts = [whole, *(_feature_course(_title(batch, name), [one[name] for one in z], whole.x) for name in names)]
    said = " ".join(
        f"Visit {number} ({visit_name(visit)}): p = {p_text(visit['p_value'])}, {call_word(visit['flagged'])}."
        for number, visit in enumerate(visits, 1)
    )
    caption = f"{said} Below the dashed line a visit is flagged. The bands hold 95% of {batch.reference}."
    return [Heading("Over the visits"), Figure(caption, charts)]
