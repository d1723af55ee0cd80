"""What was left out, and which results are missing or doubtful."""

import pandas as pd

from dkrlvoc.evaluation.outcomes import ACCEPT_ALL, OK
from dkrlvoc.methods.registry import GUIDED
from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Bullets, Fold, Section, Table, Text
from dkrlvoc.report.privacy import scrubbed
from dkrlvoc.report.results import NO_CALLS, SAME_MODEL, Dataset

STATUSES = {"excluded": "Excluded", "warning": "Used with a warning", "unused": "Unused"}
MOST_NAMED = 4
MOST_INPUTS = 200


def _counts(dataset: Dataset) -> str:
    about = dataset.about
    patients = (
        f"from {words.counted(about['patients'], 'patient')}" if dataset.facts.names_patients else "patients not named"
    )
    return (
        f"Used: {words.counted(about['samples'], dataset.facts.unit)}, {patients}. Every input that was found has its "
        "own line in the dataset's qc.tsv."
    )


def _inputs(dataset: Dataset) -> list[Block]:
    qc = pd.concat([dataset.qc[dataset.qc["status"] == status] for status in STATUSES])
    if qc.empty:
        return []
    reasons = [one for status in STATUSES for one in dataset.about["reasons"] if one["status"] == status]
    rows = [[STATUSES[one["status"]], one["reason"].replace("`", ""), f"{one['count']:,}"] for one in reasons]
    blocks: list[Block] = [Table(f"{dataset.title}: inputs by reason.", ["Status", "Reason", "Inputs"], rows, 2)]
    lost = {label: counts for label, counts in dataset.about["labels"].items() if counts["excluded"]}
    if lost:
        shares = (f"{one['excluded']} of {one['excluded'] + one['samples']} {label}" for label, one in lost.items())
        blocks.append(Text(f"Excluded by label: {words.listed(shares)}."))
    if dataset.show_participants:
        caption = f"{dataset.title}: inputs left out or warned of" + (
            f", up to {MOST_INPUTS}." if len(qc) > MOST_INPUTS else "."
        )
        named = qc[["sample", "status", "reason"]].head(MOST_INPUTS).replace({"status": STATUSES})
        blocks.append(Fold("By name", [Table(caption, ["Input", "Status", "Reason"], named.to_numpy().tolist(), 3)]))
    return blocks


def _some(names: list[str], total: int, noun: str) -> str:
    if len(names) >= total > 1:
        return "all"
    more = f" and {words.counted(len(names) - MOST_NAMED, f'more {noun}')}" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def _results(dataset: Dataset) -> list[Block]:
    rows = dataset.by_sample[dataset.by_sample["method"] != ACCEPT_ALL]
    # That Guided has nothing to learn from in a task without outliers is no news.
    rows = rows[(rows["method"] != GUIDED) | rows["task"].map(lambda task: bool(dataset.tasks[task]["outlier"]))]
    uncalibrated = (rows["protocol"] == "strict") & ~rows["calibrated"].astype(bool) & (rows["status"] == OK)
    remarks = [
        rows[rows["status"] != OK].assign(remark=rows["status"]),
        rows[uncalibrated].assign(
            remark="uncalibrated for new patients: too few training patients, or too few like them"
        ),
        rows[rows["n_uncovered"] > 0].assign(
            remark="for some test samples, training did not cover a covariate such as their site or age; they count "
            "in the results, and predictions.tsv marks them as not calibrated"
        ),
        rows[(rows["note"] != "") & ~rows["note"].str.startswith(SAME_MODEL)].assign(remark=rows["note"]),
    ]
    table = [
        [
            scrubbed(remark, dataset).replace(NO_CALLS, "no threshold could be set: in training, "),
            _some([words.method_name(name) for name in own["method"].unique()], len(dataset.fitted_methods), "method"),
            _some(list(own["task"].unique()), len(dataset.tasks), "task"),
            ", ".join(own["protocol"].unique()),
        ]
        for remark, own in pd.concat(remarks).dropna(subset="task").groupby("remark", sort=False)
    ]
    caption = f"{dataset.title}: results that are missing or need care. metrics.tsv has each one."
    return [Table(caption, ["What", "Methods", "Tasks", "Protocol"], table, 4)] if table else []


def problems(dataset: Dataset) -> Section:
    notes = [scrubbed(note, dataset).replace("`", "") for note in dataset.about["notes"]]
    counts, failed = dataset.about["qc"], dataset.has_failure
    results = _results(dataset)
    gist = [f"{counts[status]:,} {name.lower()}" for status, name in STATUSES.items() if counts[status]]
    if notes:
        gist.append(words.counted(len(notes), "note"))
    if results:
        gist.append("a method failed" if failed else "some results are missing or need care")
    blocks = [Text(_counts(dataset)), Bullets(notes), *_inputs(dataset), *results]
    return Section("problems", "Problems and exclusions", blocks, failed or bool(notes), ", ".join(gist) or "none")
