"""How long the run took, and how to describe and repeat it."""

import yaml

from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Code, Fold, Heading, Section, Table, Text
from dkrlvoc.report.methods_text import methods_paragraphs
from dkrlvoc.report.privacy import without_paths
from dkrlvoc.report.results import Results
from dkrlvoc.tsv import read_tsv


def _seconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 0.1 else "<0.1"


def run_time(results: Results) -> Section:
    timed = [dataset for dataset in results.datasets if len(dataset.tables["timings"])]
    methods = list(dict.fromkeys(method for dataset in timed for method in dataset.methods[:-1]))
    fits, searches = [], []
    for dataset in timed:
        timings = dataset.tables["timings"]
        own = dataset.of_headline(timings, "features")
        protocol = own["protocol"].min()
        fit = own[own["protocol"] == protocol].groupby("method")["fit_seconds"].median()
        search = timings.groupby("method")["search_seconds"].sum()
        if len(fit):
            milliseconds = (_seconds(1000 * fit[method]) if method in fit else "" for method in methods)
            fits.append([dataset.title, protocol, *milliseconds])
        searches.append([dataset.title, *(_seconds(search[method]) if method in search else "" for method in methods)])
    names = list(map(words.method_name, methods))
    tables: list[Block] = [
        Table(
            "Training time in milliseconds, as in the paper's Table 6: the median fit with the chosen parameters, on "
            "the headline's features. Under strict it includes calibration.",
            ["Dataset", "Protocol", *names],
            fits,
            2,
        ),
        Table(
            "Seconds spent choosing parameters, over all tasks, feature sets, protocols and folds. Jobs run side by "
            "side, so these do not add up to the run's length.",
            ["Dataset", *names],
            searches,
        ),
    ]
    return Section("time", "Run time", tables if timed else [])


def record(results: Results) -> Section:
    versions = read_tsv(results.folder / "versions.tsv", as_text=True)
    private = not results.config["show_participants"]
    config = without_paths(results.config) if private else results.config
    paragraphs = methods_paragraphs(results.datasets, dict(versions.to_numpy()))
    blocks: list[Block] = [
        Heading("Methods, ready to paste"),
        *(Text(paragraph, "paste") for paragraph in paragraphs),
        Heading("Software and settings"),
        Text(", ".join(versions["software"] + " " + versions["version"]) + "."),
        Fold(
            "Resolved config" + ", with paths hidden" * private,
            [Code(yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110))],
        ),
    ]
    return Section("record", "Methods and versions", blocks)
