"""The call on a patient in words, with all that limits it."""

from typing import Any

import pandas as pd

from dkrlvoc.report import words
from dkrlvoc.report.blocks import Block, Bullets, Text
from dkrlvoc.report.patients.batch import Batch, Case, Patient

MOST_NAMED = 3


def call_word(flagged: Any) -> str:
    return "no call" if pd.isna(flagged) else "flagged" if flagged else "not flagged"


def p_text(p_value: float) -> str:
    if pd.isna(p_value):
        return words.MISSING
    # Near the usual level, rounding must not hide which side of it a case is on.
    return f"{p_value:.2f}" if p_value >= 0.11 else f"{p_value:.3f}" if p_value >= 0.001 else f"{p_value:.1g}"


def visit_name(case: Case) -> str:
    return case.get("visit_name") or case["sample"]


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def furthest(batch: Batch, case: Case) -> str:
    first = batch.features_of(case).head(MOST_NAMED)
    return "; ".join(
        name if pd.isna(z) else f"{name} {words.signed(z)} SD"
        for name, z in zip(first["name"], first["z"], strict=True)
    )


def _who(batch: Batch, patient: Patient) -> str:
    case, unit = patient.shown, batch.kind.unit
    covariates = batch.cases.covariates
    values = {name: covariates[name].iloc[case["row"]] for name in covariates}
    facts = [
        f"{name} {value}" if isinstance(value, str) else f"{name} {value:.3g}"
        for name, value in values.items()
        if pd.notna(value) and value != ""
    ]
    if patient.has_visits:
        facts.append(f"visit {visit_name(case)}, the latest of {len(patient.cases)}")
    elif len(patient.cases) > 1:
        facts.append(words.counted(len(patient.cases), unit))
    elif case["sample"] != case["group"]:
        facts.append(f"{unit} {case['sample']}")
    return capitalised(" · ".join(facts))


def _findings(batch: Batch, patient: Patient) -> str:
    features = batch.features_of(patient.shown)
    flagged = features[features["flagged"]]
    if flagged.empty or patient.shown["sample"] in batch.tiles or (len(patient.cases) > 1 and not patient.has_visits):
        return ""
    first = flagged.head(MOST_NAMED).itertuples()
    names = [f"{one.name} ({'low' if one.value < one.expected else 'high'})" for one in first]
    if len(flagged) > MOST_NAMED:
        names.append(f"{len(flagged) - MOST_NAMED} more")
    start = "Outside" if call_word(patient.call["flagged"]) == "flagged" else "Taken singly, outside"
    return f" {start} the expected range: {words.listed(names)}."


def _lead(batch: Batch, patient: Patient) -> str:
    return {
        "flagged": f"Flagged: unusual for {batch.reference}.",
        "not flagged": f"Not flagged: as a whole, within the range of {batch.reference}.",
        "no call": "No call: the model had too few patients to learn from, for a call at this level.",
    }[call_word(patient.call["flagged"])] + _findings(batch, patient)


def _meaning(batch: Batch, patient: Patient) -> str:
    call, sentences = patient.call, []
    if patient.has_visits:
        sentences.append("The call is on the latest visit.")
    elif call["called_on"] == "most unusual image":
        sentences.append(f"The call is on the most unusual of {len(patient.cases)} images, allowing for their number.")
    elif len(patient.cases) > 1:
        flagged = "" if pd.isna(call["n_flagged"]) else f", of which {call['n_flagged']} would be flagged alone"
        sentences.append(f"The call is on the {words.counted(len(patient.cases), batch.kind.unit)} together{flagged}.")
    alone = patient.has_visits or len(patient.cases) == 1
    p_value = patient.shown["p_value"] if alone and pd.isna(call["patient_p_value"]) else call["patient_p_value"]
    if pd.notna(p_value):
        share = "Fewer than 1" if p_value < 0.01 else f"About {100 * p_value:.0f}"
        sentences.append(f"{share} in 100 of that group would look at least as unusual (p = {p_text(p_value)}).")
    level = words.share(batch.reject)
    meanings = {
        "flagged": f"The model is set to flag {level} of that group too, so a flag is only a reason to look.",
        "not flagged": f"The model flags the most unusual {level}. It can miss disease, so this rules nothing out.",
    }
    return " ".join([*sentences, meanings.get(call_word(call["flagged"]), "")])


def _cautions(patient: Patient) -> list[str]:
    reasons = dict.fromkeys(case["reason"] for case in patient.cases if case["reason"])
    sentences = [f"{capitalised(reason)}." for reason in reasons]
    if not patient.call["calibrated"] and pd.notna(patient.call["flagged"]):
        sentences.insert(0, "This call is not calibrated: false alarms may be far more common than is said here.")
    return sentences


def the_call(batch: Batch, patient: Patient, warning: str) -> list[Block]:
    """`warning` is about the whole batch. Each page repeats it, since a page may be printed alone."""
    return [
        Text(_who(batch, patient), "small"),
        Text(_lead(batch, patient), "lead"),
        Bullets([*filter(None, [warning]), *_cautions(patient)], "caution"),
        Text(_meaning(batch, patient)),
    ]
