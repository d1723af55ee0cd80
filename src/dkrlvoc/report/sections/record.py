"""How long the run took, and how to describe and repeat it."""

import numpy as np
import pandas as pd
import yaml
from matplotlib.ticker import NullFormatter

from dkrlvoc.report import canvas, words
from dkrlvoc.report.blocks import Block, Code, Figure, Fold, Heading, Section, Table, Text
from dkrlvoc.report.methods_text import methods_paragraphs
from dkrlvoc.report.privacy import without_paths
from dkrlvoc.report.results import Results
from dkrlvoc.tsv import read_tsv


def _seconds(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 0.1 else "<0.1"


def _fit_figure(fits: list[pd.Series], among: str) -> Figure:
    seconds = pd.concat(fits)
    methods = list(dict.fromkeys(seconds.index))
    title = f"{among}: training time, a dot for each dataset"
    figure, (panel,) = canvas.panels(title, 1, 1, 0.22 * len(methods), (0.1, 0.55, 0.1), indent=1.5)
    panel.plot(1000 * seconds.to_numpy(), list(map(methods.index, seconds.index)), "o", color=canvas.BLUE, alpha=0.5)
    panel.set(xscale="log", xlabel="Milliseconds", ylim=(len(methods) - 0.5, -0.5))
    panel.set_yticks(range(len(methods)), [canvas.shortened(words.method_name(method), 17) for method in methods])
    # The default labels of a log axis are mathematical text, which is switched off.
    panel.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    panel.set_xlim(10 ** np.floor(np.log10(900 * seconds.min())), 10 ** np.ceil(np.log10(1100 * seconds.max())))
    panel.grid()
    return Figure("training_time", f"{title}. The table below has the figures.", canvas.rendered(figure))


def run_time(results: Results) -> Section:
    timed = [dataset for dataset in results.datasets if len(dataset.tables["timings"])]
    methods = list(dict.fromkeys(method for dataset in timed for method in dataset.methods[:-1]))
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
