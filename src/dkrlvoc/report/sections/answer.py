"""A dataset's answer in plain words."""

from dkrlvoc.report import verdict, words
from dkrlvoc.report.blocks import Block, Bullets, Row, Section, Table, Text
from dkrlvoc.report.cells import METRIC_COLUMNS, metric_cells
from dkrlvoc.report.results import Dataset
from dkrlvoc.report.sections.own_tests import on_new_cases, on_outside_cohort, on_own_split


def _table(dataset: Dataset) -> Table:
    rows: list[Row] = [
        [
            words.method_name(method),
            *(cell for level in dataset.counted_by for cell in metric_cells(dataset.result(level, method=method))),
        ]
        for method in dataset.headline_methods
    ]
    groups = [
        ("", 1),
        *((f"By {words.level_name(dataset, level)}", len(METRIC_COLUMNS)) for level in dataset.counted_by),
    ]
    caption = f"{words.subject(dataset)}, {dataset.headline.protocol} protocol."
    columns = ["Method", *METRIC_COLUMNS * len(dataset.counted_by)]
    return Table(caption, columns, rows, groups=groups if len(dataset.counted_by) > 1 else [], strong_rows=[0])


def answer(dataset: Dataset, datasets: list[Dataset]) -> list[Block]:
    said = verdict.shared_cautions(datasets)
    blocks: list[Block] = [
        Text(verdict.answer(dataset), "lead"),
        Bullets([caution for caution in verdict.cautions(dataset) if caution not in said], "caution"),
        Text(" ".join(verdict.details(dataset))),
        Text(verdict.about_guided(dataset)),
    ]
    if any(dataset.result(method=method).tested for method in dataset.headline_methods):
        blocks.append(_table(dataset))
    return blocks + on_own_split(dataset) + on_outside_cohort(dataset) + on_new_cases(dataset)


def advice(dataset: Dataset) -> Section:
    sentences = verdict.advice(dataset)
    return Section(
        "advice", "Settings to check", [Bullets(sentences)] if sentences else [], gist="for whoever ran this"
    )
