"""All datasets at a glance, and the terms that the report uses."""

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.methods.registry import GUIDED
from dkrlvoc.report import verdict, words
from dkrlvoc.report.blocks import UNCALIBRATED, Block, Bullets, Cell, Chapter, Row, Section, Table, Text
from dkrlvoc.report.cells import metric_cell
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
    f"{UNCALIBRATED} Uncalibrated for new patients: the share of false alarms may be far from the one that was set. "
    "The dataset's Problems and exclusions says why.",
    f"{words.MISSING} No result. The dataset's Problems and exclusions says why.",
    "Ensemble averages several one-class scores, and is the method we recommend. DKRLVOC is the method of the paper, "
    "Gautam et al. 2020.",
    "A one-class model is trained on targets alone. Where some outliers are labelled, those outside the test set help "
    "to choose its settings, so it may detect other kinds of outlier less well.",
    "Guided is not a one-class method: it also learns from the labelled outliers which way they differ.",
    "A patient is whatever unit the data group samples by. Where they name none, each sample counts as one.",
]


def _remarks(dataset: Dataset) -> str:
    result = dataset.result(dataset.lead_level)
    low, high = result.bounds("auroc")
    if not result.tested:
        return result["status"].partition(":")[0]
    strict = result["protocol"] != "paper"
    remarks = {
        f"{words.method_name(result['method'])} stands in": result["method"] not in ("ensemble", ACCEPT_ALL),
        "a method failed": dataset.has_failure,
        "classes differ in a covariate": bool(verdict.confounding(dataset)),
        "paper protocol": not strict,
        "may be chance": low <= 0.5 <= high,
        "below chance": high < 0.5,
        "no interval": strict and not any(words.interval(result, metric) for metric in words.HEADLINE_METRICS),
        "uncalibrated": result.uncalibrated,
        "no patients named": strict and dataset.should_name_patients,
    }
    return ", ".join(remark for remark, holds in remarks.items() if holds)


def _row(dataset: Dataset, with_guided: bool) -> Row:
    result = dataset.result(dataset.lead_level)
    counts = (words.cases(dataset, result, side) for side in ("target", "outlier") if result[f"n_{side}"] > 0)
    cells = [metric_cell(result, metric) for metric in words.MAIN_METRICS]
    if with_guided:
        guided = dataset.guided(dataset.lead_level)
        cells += [metric_cell(guided, metric) if guided else Cell("") for metric in words.MAIN_METRICS]
    return [Cell(dataset.title, _remarks(dataset), link=dataset.anchor), ", ".join(counts), *cells]


def overview(results: Results) -> Chapter:
    datasets = results.datasets
    with_guided = any(dataset.guided() for dataset in datasets)
    names = words.listed(dict.fromkeys(words.method_name(dataset.headline.method) for dataset in datasets), "or")
    methods = [names, f"{words.method_name(GUIDED)}, shown some outliers"] if with_guided else [names]
    table = Table(
        "Each dataset's main result. Small figures are 95% intervals.",
        ["Dataset", "Tested on", *[words.METRIC_NAMES[metric] for metric in words.MAIN_METRICS] * len(methods)],
        [_row(dataset, with_guided) for dataset in datasets],
        word_columns=2,
        groups=[("", 2), *((name, len(words.MAIN_METRICS)) for name in methods)],
    )
    opening: list[Block] = [Text(OPENING), Bullets(verdict.shared_cautions(datasets), "caution"), table]
    return Chapter("overview", "Overview", opening, [Section("terms", "How to read the tables", [Bullets(TERMS)])])
