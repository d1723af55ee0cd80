"""The tests that the user set up, beside the headline: their own split, and an outside cohort."""

from dataclasses import replace

import pandas as pd

from dkrlvoc.evaluation.headline import preferred
from dkrlvoc.report import verdict, words
from dkrlvoc.report.blocks import Block, Bullets, Heading, Text
from dkrlvoc.report.cells import methods_table
from dkrlvoc.report.privacy import scrubbed
from dkrlvoc.report.results import Dataset, Result
from dkrlvoc.report.words import counted, method_name


def on_own_split(dataset: Dataset) -> list[Block]:
    if dataset.about["has_split"] and "paper" not in dataset.splitting.protocols:
        return [Bullets(["The data's own split was not tested: only the paper's protocol uses it."], "caution")]
    if not (own := dataset.own_split):
        return []
    result, unit = dataset.result(protocol="paper"), dataset.facts.unit
    sizes = f"{counted(own.n_train, unit)} for training and {own.n_test:,} for testing"
    where = f"On the split that was given ({sizes})"
    if own.draws > 1:
        where = f"On average over the {own.draws} splits that were given (about {sizes})"
    if result.tested:
        text = f"{where}, {_finding(dataset, result)} Its threshold is the paper's, which is not calibrated."
    else:
        text = f"{where}, there is no result: {scrubbed(result['status'], dataset).rstrip('.')}."
    blocks: list[Block] = [Heading("On your own split"), Text(text)]
    if both := own.patients_on_both_sides:
        share = f"{'Up to ' if own.draws > 1 else ''}{counted(both, 'patient')} {'lies' if both == 1 else 'lie'}"
        return [
            *blocks,
            Bullets([f"{share} on both sides, so these figures are too good for new patients."], "caution"),
        ]
    if dataset.facts.names_patients:
        return [*blocks, Text("No patient lies on both sides.")]
    return [*blocks, Text("No patients are named, so it is not known whether one lies on both sides.")]


def _finding(dataset: Dataset, result: Result) -> str:
    rates = verdict.rates(dataset, result) if result.has_calls else "made no calls"
    auroc = f" Its AUROC was {verdict.with_interval(result, 'auroc')}." if pd.notna(result["auroc"]) else ""
    return f"{method_name(result['method'])} {rates}.{auroc}"


def on_new_cases(dataset: Dataset) -> list[Block]:
    """A warning if the headline's model flagged most of the `apply_to` cases, with or without labels."""
    if not dataset.scores_cases:
        return []
    # Imported here, since most reports have no new cases and scikit-learn takes a second to load.
    from dkrlvoc.deployment.patients import batch_warning

    rows = dataset.of_headline(dataset.own_table("new_cases").query("origin == 'apply_to'"), "task", "features")
    if rows.empty:
        return []
    warning = batch_warning(rows[rows["method"] == preferred("method", rows["method"])], dataset.fitting.reject)
    return [Heading("On the new cases"), Bullets([warning], "caution")] if warning else []


def on_outside_cohort(dataset: Dataset) -> list[Block]:
    if not dataset.scores_cases:
        return []
    table = dataset.of_headline(dataset.own_table("new_cases.metrics"), "task", "features")
    if table.empty:
        return []
    if whole := dataset.facts.cut_from:
        dataset = replace(dataset, facts=replace(dataset.facts, unit=whole))
    method, heading = preferred("method", table["method"].unique()), Heading("On the outside cohort")
    results = {
        key: Result.of_estimates(rows, rows.iloc[0].to_dict() | {"protocol": "outside"})
        for key, rows in table.groupby(["method", "level"], sort=False)
    }
    lead = results[method, "sample"]
    if not lead.tested:
        return [heading, Text(f"There are {lead['status']}.")]
    levels = ["patient", "sample"] if lead.has_repeated_patients else ["sample"]
    shown = next((results[method, level] for level in levels if results[method, level].has_calls), lead)
    methods = sorted(table["method"].unique(), key=lambda name: name != method)
    tested = {name: [results[name, level] for level in levels] for name in methods if results[name, "sample"].tested}
    return [
        heading,
        Text(f"On cases from outside the study, the saved model of {_finding(dataset, shown)}"),
        Bullets(_outside_cautions(dataset, shown), "caution"),
        methods_table(dataset, f"{words.subject(dataset)}: the saved models on the outside cohort.", levels, tested),
    ]


def _outside_cautions(dataset: Dataset, result: Result) -> list[str]:
    sentences, unit = [], dataset.facts.unit
    if result.bounds("false_alarm_rate")[0] > dataset.fitting.reject:
        sentences.append(
            f"There were clearly more false alarms than the {words.share(dataset.fitting.reject)} aimed at. If the "
            "scanner or laboratory differs, the model needs adapting with local controls (dkrlvoc adapt)."
        )
    if result["status"].startswith("no interval"):
        sentences.append(f"There is {result['status']}. Others could give very different figures.")
    if result["n_shared_patients"]:
        sentences.append(
            f"The study has the IDs of {counted(result['n_shared_patients'], 'patient')} of this cohort too. If they "
            "are the same people, these figures are too good."
        )
    if result["n_left_out"]:
        sentences.append(f"Left out, being part of the study itself: {counted(result['n_left_out'], unit)}.")
    if result["n_unscored"]:
        sentences.append(f"Not scored, and so not counted: {counted(result['n_unscored'], unit)}.")
    return sentences
