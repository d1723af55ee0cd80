"""A dataset's answer in plain words."""

from dkrlvoc.report import verdict, words
from dkrlvoc.report.blocks import Block, Bullets, Section, Table, Text
from dkrlvoc.report.cells import methods_table
from dkrlvoc.report.results import Dataset
from dkrlvoc.report.sections.own_tests import on_new_cases, on_outside_cohort, on_own_split


def _table(dataset: Dataset) -> Table:
    levels = dataset.counted_by
    results = {name: [dataset.result(level, method=name) for level in levels] for name in dataset.headline_methods}
    return methods_table(dataset, f"{words.subject(dataset)}, {dataset.headline.protocol} protocol.", levels, results)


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
