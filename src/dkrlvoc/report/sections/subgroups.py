"""Whether the result holds at every age and site, and at a site that the model has never seen."""

from math import isnan
from typing import Any

from dkrlvoc.lists import group_by
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Cell, Row, Section, Table, Text, folded, introduced
from dkrlvoc.report.cells import metric_cell
from dkrlvoc.report.results import Dataset

NEW_SITE = {"strict": "Sites it has seen", "new_site": "A new site", "new_site_adapted": "A new site, adapted"}


def _rate(row: dict[str, Any], name: str) -> Cell:
    rate, low, high = (row[f"{name}_{part}"] for part in ("rate", "low", "high"))
    if isnan(rate):
        return Cell(words.MISSING)
    return Cell(f"{words.number(rate, 'false_alarm_rate')}%", f"{100 * low:.0f} to {100 * high:.0f}")


def _rows(dataset: Dataset, protocol: str) -> list[dict[str, Any]]:
    rows = dataset.of_headline(dataset.own_table("subgroups"), "task", "features", "method")
    return rows[rows["protocol"] == protocol].to_dict("records")


def _is_raised(dataset: Dataset, row: dict[str, Any]) -> bool:
    return bool(row["false_alarm_low"] > dataset.fitting.reject)


def _tables(dataset: Dataset, protocol: str, where: str) -> list[Block]:
    tables: list[Block] = []
    for covariate, own in group_by(_rows(dataset, protocol), lambda row: row["covariate"]).items():
        rows: list[Row] = [
            [
                row["subgroup"],
                f"{row['n_target']:,}",
                _rate(row, "false_alarm"),
                f"{row['n_outlier']:,}",
                _rate(row, "detection"),
            ]
            for row in own
        ]
        caption = f"{dataset.title}: {words.method_name(dataset.headline.method)} by {covariate}{where}."
        raised = [index for index, row in enumerate(own) if _is_raised(dataset, row)]
        tables.append(
            Table(caption, [covariate, "Targets", "False alarms", "Outliers", "Detected"], rows, strong_rows=raised)
        )
    return tables


def subgroups(dataset: Dataset) -> Section:
    level, rows = words.share(dataset.fitting.reject), _rows(dataset, "strict")
    opening = Text(
        f"False alarms should be near {level} in every group. A row is bold where its whole 95% interval lies above "
        "that; among many groups, one in forty may do so by chance."
    )
    raised = sum(_is_raised(dataset, row) for row in rows)
    gist = f"clearly over {level} in {raised} of {len(rows)}" if raised else f"none clearly over {level}"
    title = f"False alarms by {words.listed(dict.fromkeys(row['covariate'] for row in rows))}" if rows else ""
    return Section("subgroups", title, introduced([opening], _tables(dataset, "strict", "")), gist=gist)


def new_site(dataset: Dataset) -> Section:
    protocols = [protocol for protocol in NEW_SITE if protocol in set(dataset.by_sample["protocol"])]
    if "new_site" not in protocols:
        return Section("new-site", "", [])
    rows: list[Row] = [
        [NEW_SITE[protocol], *(metric_cell(dataset.result(protocol=protocol), metric) for metric in words.MAIN_METRICS)]
        for protocol in protocols
    ]
    caption = f"{words.subject(dataset)}: {words.method_name(dataset.headline.method)}, by {dataset.facts.unit}."
    blocks: list[Block] = [
        Text(
            "Each site in turn was tested by a model that had never seen it, first as it was, and then adapted with "
            "some of that site's controls, as dkrlvoc adapt does. "
            "No control was tested by a model that was adapted to them."
        ),
        Table(caption, ["Tested at", *(words.METRIC_NAMES[metric] for metric in words.MAIN_METRICS)], rows),
        *folded("By site and other groups, as it was", _tables(dataset, "new_site", ", at a new site")),
        *folded("The same after adapting", _tables(dataset, "new_site_adapted", ", at a new site after adapting")),
    ]
    return Section("new-site", "At a new site", blocks)
