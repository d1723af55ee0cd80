"""Runs the paper's tables through the workflow, and rewrites them in docs/reproduction.md.

DKRLVOC_DATA=folder python benchmarks/reproduction.py SCRATCH
"""

import common  # isort: skip
import re
import sys
from pathlib import Path

import commands
import pandas as pd

from dkrlvoc.datasets.freesurfer.kind import FreeSurfer
from dkrlvoc.evaluation.setup import KERNEL_FAMILY
from dkrlvoc.report.published import published_f1
from dkrlvoc.tsv import read_tsv

PAGE = commands.ROOT / "docs/reproduction.md"
OTHER_METHODS = commands.ROOT / "docs/table-4-other-methods.tsv"
KEY = ["dataset", "task", "features"]
SMALL_REPEATS = 5
AUTHORS_SPLITS = ["biomed", "breast_cancer", "colposcopy", "ionosphere", "iris"]


def authors_config(data):
    def table(name):
        return {"kind": "table", "path": str(data / f"published_splits/{name}.csv"), "label": "label", "split": "split"}

    datasets = {name: table(name) for name in AUTHORS_SPLITS}
    datasets |= {
        f"{name}, k = 1": table(name) | {"methods": ["dkrlvoc"], "grid": {"dkrlvoc": {"n_clusters": [1]}}}
        for name in AUTHORS_SPLITS
    }
    single, double = {"C": FreeSurfer.penalties}, {"C": FreeSurfer.penalties, "C_final": FreeSurfer.penalties}
    datasets["adni"] = table("alzheimer") | {
        "tasks": [{"target": "CN", "outlier": "AD"}, {"target": "AD", "outlier": "CN"}],
        "feature_sets": {"all": "*", "thickness": "thickness_*", "subcortical": "volume_*", "white_matter": "wm_*"},
        "scale": "none",
        "methods": ["ocsvm", "svdd", *KERNEL_FAMILY],
        "grid": dict(zip(KERNEL_FAMILY, [single, single, double, double], strict=True)),
    }
    return {"datasets": datasets, "methods": list(KERNEL_FAMILY), "protocols": ["paper"], "conventions": "released"}


def our_f1(folder, config):
    commands.workflow(folder, config, "evaluate")
    metrics = read_tsv(folder / "results/metrics.tsv").query("level == 'sample'")
    if len(failed := metrics[metrics["f1"].isna()]):
        sys.exit(failed[[*KEY, "method", "status"]].to_string())
    return 100 * metrics.pivot_table("f1", KEY, "method")


def their_f1(number):
    rows = published_f1().query(f"table == {number}")
    order = pd.MultiIndex.from_frame(rows[KEY].drop_duplicates())
    return rows.pivot(index=KEY, columns="method", values="f1").loc[order, rows["method"].unique()]


def both(theirs, ours):
    if f"{theirs:.2f}" == f"{ours:.2f}":
        return f"**{ours:.2f}**"
    return f"{theirs:.2f} / {ours:.2f}".replace("nan", "NaN")


def beside(theirs, ours, names, methods=None):
    """A row for each of the paper's, named by those parts of its key, and their mean."""
    ours, methods = ours.loc[theirs.index], methods or list(theirs)
    lines = [
        (", ".join(key[KEY.index(name)] for name in names), theirs.loc[key], ours.loc[key]) for key in theirs.index
    ]
    lines.append(("Mean", theirs.fillna(0).mean(), ours.mean()))
    rows = [[name, *(both(a[m], b[m]) for m in methods), f"{b['accept_all']:.2f}"] for name, a, b in lines]
    return common.markdown(["", *(f"`{method}`" for method in [*methods, "accept_all"])], rows)


def row_by_row(theirs, ours):
    rows = [(key[0], m, theirs.loc[key, m], ours.loc[key, m]) for key in theirs.index for m in theirs]
    return pd.DataFrame(rows, columns=["dataset", "method", "paper_f1", "our_f1"])


def by_method(theirs, ours):
    ours, rows = ours.loc[theirs.index], []
    for method in theirs:
        paper, here, reported = theirs[method].fillna(0).mean(), ours[method].mean(), theirs[method].notna()
        rows.append([f"`{method}`", f"{paper:.1f}", f"{here:.1f}", f"{here - paper:+.1f}"])
        if not reported.all():
            paper, here = theirs[method].mean(), ours[method][reported].mean()
            rows.append(
                [f"on its {reported.sum()} reported sets", f"{paper:.1f}", f"{here:.1f}", f"{here - paper:+.1f}"]
            )
    rows += [[f"`{method}`", "", f"{ours[method].mean():.1f}", ""] for method in ours if method not in theirs]
    return common.markdown(["Mean F1 of the 14 sets", "Paper", "Here", "Difference"], rows)


def on_authors_splits(ours):
    theirs, ours = their_f1(4).droplevel([1, 2]), ours.droplevel([1, 2])
    rows = [
        [
            name,
            *(both(theirs.loc[name, method], ours.loc[name, method]) for method in KERNEL_FAMILY),
            both(theirs.loc[name, "dkrlvoc"], ours.loc[f"{name}, k = 1", "dkrlvoc"]),
            f"{ours.loc[name, 'accept_all']:.2f}",
        ]
        for name in AUTHORS_SPLITS
    ]
    return common.markdown(["", *(f"`{name}`" for name in KERNEL_FAMILY), "`dkrlvoc`, k = 1", "`accept_all`"], rows)


if __name__ == "__main__":
    scratch, data = Path(sys.argv[1]) if sys.argv[1:] else sys.exit(__doc__), common.real_data()
    config = commands.benchmark_config(data, medium=False)
    config["datasets"] = {name: dataset | {"repeats": SMALL_REPEATS} for name, dataset in config["datasets"].items()}
    authors, small = our_f1(scratch / "authors", authors_config(data)), our_f1(scratch / "small", config)
    medium = our_f1(scratch / "medium", commands.benchmark_config(data, medium=True))
    comparison = [method for method in their_f1(4) if method not in KERNEL_FAMILY]
    tables = {
        "authors' splits": on_authors_splits(authors),
        "table 4 by method": by_method(their_f1(4), small),
        "table 4": beside(their_f1(4), small, ["dataset"], KERNEL_FAMILY),
        "table 11": beside(their_f1(11), medium, ["dataset"]),
        "table 13": beside(their_f1(13), medium, ["task"]),
        "table 18": beside(their_f1(18), authors, ["task", "features"]),
    }
    page = PAGE.read_text(encoding="utf-8")
    for name, table in tables.items():
        start = f"<!-- {name} -->\n"
        page, found = re.subn(f"{start}.*?<!-- end -->", f"{start}{table}\n<!-- end -->", page, flags=re.DOTALL)
        assert found == 1, f"{PAGE} has no place for {name}"
    PAGE.write_text(page, encoding="utf-8")
    row_by_row(their_f1(4)[comparison], small).to_csv(OTHER_METHODS, sep="\t", index=False, float_format="%.2f")
