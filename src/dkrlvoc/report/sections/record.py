"""How long the run took, and how to describe and repeat it."""

from itertools import chain
from math import ceil, floor, log10

import pandas as pd
import yaml

from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Bullets, Chapter, Code, Figure, Heading, Section, Table, Text
from dkrlvoc.report.drawing.shapes import BLUE, FAINT, GREY, Dot, Label, Line, Panel, shortened
from dkrlvoc.report.methods_text import methods_paragraphs, references
from dkrlvoc.report.privacy import without_paths
from dkrlvoc.report.results import Results
from dkrlvoc.tsv import read_tsv


def _seconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 0.1 else "<0.1"


def _fit_figure(fits: list[pd.Series], among: str) -> Figure:
    seconds = pd.concat(fits)
    methods = list(dict.fromkeys(seconds.index))
    title = f"{among}: training time, a dot for each dataset"
    powers = range(floor(log10(900 * seconds.min())), ceil(log10(1100 * seconds.max())) + 1)
    bottom = 8 + 17 * len(methods)
    panel = Panel(370, bottom + 36, [Label((230, bottom + 30), "Milliseconds", "middle", 11, GREY)])

    def across(power: float) -> float:
        return 112 + 236 * (power - powers[0]) / (len(powers) - 1)

    for power in powers:
        x = across(power)
        panel.add(Line([(x, 0), (x, bottom)], FAINT, 1), Label((x, bottom + 14), f"{10**power:g}", "middle", 11))
    for row, method in enumerate(methods):
        y = 12 + 17 * row
        panel.add(Label((104, y + 4), shortened(words.method_name(method), 16), "end", 11))
        panel.add(*(Dot((across(log10(1000 * value)), y), BLUE, 3) for value in seconds[[method]]))
    return Figure(f"{title}. The table below has the figures.", [panel], "training_time", title, 560)


def run_time(results: Results) -> Section:
    timed = [dataset for dataset in results.datasets if len(dataset.tables["timings"])]
    methods = list(dict.fromkeys(method for dataset in timed for method in dataset.fitted_methods))
    fits, searches, medians = [], [], []
    for dataset in timed:
        timings = dataset.tables["timings"]
        own = dataset.of_headline(timings, "features")
        protocol = own["protocol"].min()
        fit = own[own["protocol"] == protocol].groupby("method")["fit_seconds"].median()
        search = timings.groupby("method")["search_seconds"].sum()
        if len(fit):
            medians.append(fit.reindex(methods).dropna())
            milliseconds = (_seconds(1000 * fit[method]) if method in fit else "" for method in methods)
            fits.append([dataset.title, protocol, *milliseconds])
        searches.append([dataset.title, *(_seconds(search[method]) if method in search else "" for method in methods)])
    names = list(map(words.method_name, methods))
    tables: list[Block] = [
        *([_fit_figure(medians, words.among(timed))] if medians else []),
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


def record(results: Results) -> Chapter:
    versions = read_tsv(results.folder / "versions.tsv", as_text=True)
    private = not results.config["show_participants"]
    config = without_paths(results.config) if private else results.config
    texts = methods_paragraphs(results.datasets, dict(versions.to_numpy()))
    methods: list[Block] = []
    for title, paragraphs in texts.items():
        if len(texts) > 1:
            methods.append(Heading(title))
        methods += [Text(paragraph, "paste") for paragraph in paragraphs]
    cited = references(results.datasets, " ".join(chain(*texts.values())))
    methods += [Heading("References"), Bullets(cited)]
    settings: list[Block] = [
        Text(", ".join(versions["software"] + " " + versions["version"]) + "."),
        Heading("Resolved config, with paths hidden" if private else "Resolved config"),
        Code(yaml.safe_dump(config, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)),
    ]
    opening = Text(
        "The folder figures/, beside this report, has every figure as SVG and PNG, and the F1 tables for LaTeX."
    )
    sections = [
        Section("record", "Methods, ready to paste", methods),
        Section("settings", "Software and settings", settings),
    ]
    return Chapter("manuscript", "For a manuscript", [opening], sections)
