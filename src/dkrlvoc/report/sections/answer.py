"""The answer in plain words."""

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.evaluation.tables import REFERENCE_METHOD
from dkrlvoc.report import verdict, words
from dkrlvoc.report.blocks import (
    METRIC_COLUMNS,
    MOST_UNFOLDED,
    UNCALIBRATED,
    Block,
    Bullets,
    Cell,
    Fold,
    Section,
    Table,
    Text,
    metric_cell,
    metric_cells,
    per_dataset,
)
from dkrlvoc.report.results import Dataset, Results

OPENING = (
    "A model learns what one class, the target, looks like, and flags what does not fit it. Flagging a case of another "
    "class, an outlier, is a detection; flagging a target is a false alarm. The method and features shown first were "
    "fixed beforehand, and are not those that happened to test best."
)
TERMS = [
    "Detected: the share of outliers that were flagged. Higher is better. The paper calls this specificity.",
    "False alarms: the share of targets that were flagged. Lower is better.",
    "AUROC: how often an outlier scores as more unusual than a target, at no particular threshold. "
    "0.5 is chance and 1 is perfect.",
    "F1: the paper's measure, in percent, with the target class as positive. It rewards accepting targets, so it is "
    "high even for Accept all, which flags nothing. Read each F1 against that one.",
    "The small figures beneath a result are its 95% interval, from resampling the tested patients. It leaves out "
    "the luck of the training set, and any change of site or scanner.",
    f"{UNCALIBRATED} Uncalibrated for new patients: there were too few training patients to set the threshold by.",
    f"{words.MISSING} No result. Problems and exclusions says why.",
    "Ensemble averages several one-class scores, and is the method we recommend. DKRLVOC is the method of the paper, "
    "Gautam et al. 2020.",
    "No model is trained on outliers. Where some are labelled, those outside the test set help to choose its "
    "settings, so it may detect other kinds of outlier less well.",
    "A patient is whatever unit the data group samples by. Where they name none, each sample counts as one.",
]


def _table(dataset: Dataset) -> Table:
    by_patient = dataset.has_repeated_patients and dataset.headline.protocol == "strict"
    levels = {"sample": dataset.facts.unit} | ({"patient": "patient"} if by_patient else {})
    rows: list[list[str | Cell]] = [
        [
            words.method_name(method),
            *(cell for level in levels for cell in metric_cells(dataset.result(level, method=method))),
        ]
        for method in dataset.headline_methods
    ]
    groups = [("", 1), *((f"By {noun}", len(METRIC_COLUMNS)) for noun in levels.values())] if by_patient else []
    caption = f"{words.subject(dataset)}, {dataset.headline.protocol} protocol."
    if words.interval(dataset.result(), "auroc") or words.interval(dataset.result(), "false_alarm_rate"):
        caption += " Small figures are 95% intervals."
    return Table(caption, ["Method", *METRIC_COLUMNS * len(levels)], rows, groups=groups, strong_rows=[0])


def _card(dataset: Dataset, said: list[str]) -> list[Block]:
    blocks: list[Block] = [
        Text(verdict.answer(dataset), "lead"),
        Bullets([caution for caution in verdict.cautions(dataset) if caution not in said], "caution"),
        Text(" ".join(verdict.details(dataset))),
    ]
    if any(dataset.result(method=method).tested for method in dataset.headline_methods):
        blocks.append(_table(dataset))
    return blocks


def _remark(dataset: Dataset) -> str:
    result = dataset.result()
    low, high = result.bounds("auroc")
    if not result.tested:
        return result["status"].partition(":")[0]
    strict = result["protocol"] == "strict"
    remarks = {
        words.method_name(result["method"]): result["method"] != "ensemble",
        "paper protocol": not strict,
        "includes chance": low <= 0.5 <= high,
        "below chance": high < 0.5,
        "no interval": strict and not any(words.interval(result, metric) for metric in words.HEADLINE_METRICS),
        "uncalibrated": result.uncalibrated,
        "no patients named": strict and dataset.should_name_patients,
    }
    return ", ".join(remark for remark, holds in remarks.items() if holds)


def _overview(datasets: list[Dataset]) -> Table:
    rows: list[list[str | Cell]] = []
    for dataset in datasets:
        beside = [
            metric_cell(dataset.result(method=method), metric) if method in dataset.methods else Cell("")
            for method, metric in ((REFERENCE_METHOD, "auroc"), (ACCEPT_ALL, "f1"))
        ]
        rows.append([dataset.title, dataset.headline.task, _remark(dataset), *metric_cells(dataset.result()), *beside])
    names = words.listed(dict.fromkeys(words.method_name(dataset.headline.method) for dataset in datasets), "or")
    return Table(
        "Each dataset's headline. Unfold a dataset below for its answer in words.",
        ["Dataset", "Task", "Remarks", *METRIC_COLUMNS, "AUROC", "F1"],
        rows,
        word_columns=3,
        groups=[("", 3), (names, len(METRIC_COLUMNS)), ("DKRLVOC", 1), ("Accept all", 1)],
    )


def answer(results: Results) -> Section:
    datasets, shared = results.datasets, verdict.shared_cautions(results.datasets)
    blocks: list[Block] = [Text(OPENING), Bullets(shared, "caution")]
    if len(datasets) > MOST_UNFOLDED:
        blocks.append(_overview(datasets))
    blocks += per_dataset(datasets, lambda dataset: _card(dataset, shared))
    return Section("answer", "The answer", [*blocks, Fold("How to read the tables", [Bullets(TERMS)], unfolded=True)])
