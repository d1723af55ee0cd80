"""Keeps IDs and paths out of a report that is meant to be shared."""

import re
from typing import Any

from dkrlvoc.report.results import Dataset

HIDDEN = "(hidden)"
OTHER_REASON = "another reason, which qc.tsv gives"
_PATH_KEYS = {"output", "path", "labels", "splits", "apply_to", "download_dir", "download_url"}
# In quotes, from the root or the home folder, or ending in a file's suffix.
_PATH = re.compile(r"'[^']*[/\\][^']*'|(?<![\w)])(?:~|[A-Za-z]:)?[/\\]\w\S*|\S+[/\\]\S+\.[A-Za-z]{2,4}\b")

# A QC reason may quote an ID, a path or a cell, so none of its text is shown: only the fixed words for its kind.
_KINDS = {
    "^a copy of": "a copy of another input",
    "^equal in pixels.*another label": "equal in pixels to an image with another label",
    "^equal in pixels": "equal in pixels to another image",
    "^has the same values": "the same values as another scan",
    "^one name for different": "one name for different pictures",
    "^repeats an earlier": "repeats an earlier row",
    "^(names the same image|a run of this name|superseded)|disagree": "superseded by, or at odds with, another entry",
    "^magnification": "another magnification",
    "^not an image": "not an image",
    "^not a BreakHis name": "not a BreakHis file name",
    "^not a FreeSurfer run|^not a group table": "not a FreeSurfer run or table",
    "^a hidden file": "a hidden file",
    "^its label is in no task|^not in a class": "its label is in no task",
    "^not drawn for": "not drawn for max_per_label",
    "^a label row|^no image of this name|^this row names no image": "a label row with no matching data",
    "^ambiguous diagnosis": "an ambiguous diagnosis",
    "has no diagnosis": "no diagnosis at this visit; that of the other visits was taken",
    "no label|^has no row|^not in |^several runs are named": "no label",
    "^no patient": "no patient ID",
    "no ID in": "no sample ID",
    "values missing": "missing values, which were imputed",
    "^the paper left out": "missing values; the paper left such rows out",
    "^no feature has a value": "no feature has a value",
    "is missing, or differs": "a missing covariate",
    "^its line has fewer": "a line with fewer cells than the header",
    "^(a summary row|a note below|repeats the column|gives the columns)": "a header, note or total in the table",
    "^impossible TIV|^has no TIV": "a missing or impossible intracranial volume",
    "^doubtful TIV": "a doubtful intracranial volume",
    "^(zero|impossible) thickness": "a zero or impossible cortical thickness",
    "^its volumes are not": "volumes that are not in mm³",
    "^lacks ": "lacks regions that the others have",
    " is zero$": "a region's volume is zero",
    "atlas": "another atlas",
    "^processed with": "another FreeSurfer version",
    "^OVERALLQC": "did not fully pass ADNI's visual check",
    "^the base of": "the base of a longitudinal series, not a scan",
    "unfinished": "an unfinished FreeSurfer run",
    "too (small|large)|pixels|pages or frames|above 8 bits": "an image of unsupported size or format",
    "damaged|cut off|garbled|broken link|cannot be read|no permission|not a file|empty": "a damaged or unreadable file",
}


def reason_kinds(status: str, reason: str) -> list[str]:
    """Warnings add up, with semicolons between them; any other status has one reason."""
    parts = reason.split("; ") if status == "warning" else [reason]
    kinds = [next((kind for sign, kind in _KINDS.items() if re.search(sign, part)), "") for part in parts]
    return list(dict.fromkeys(filter(None, kinds))) or [OTHER_REASON]


def scrubbed(text: str, dataset: Dataset) -> str:
    """A note or an error message. A bare number in one is a count, even if some sample has it as its ID."""
    if dataset.show_participants:
        return text
    quoted = {name for column in ("sample", "source") for name in dataset.qc[column].unique() if name in text}
    for name in sorted(quoted - dataset.about["labels"].keys(), key=len, reverse=True):
        if len(name) > 1 and not name.isdigit():
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", HIDDEN, text)
    return _PATH.sub(HIDDEN, text) if text.startswith("failed") else text


def without_paths(config: dict[str, Any]) -> dict[str, Any]:
    def hide(settings: dict[str, Any]) -> dict[str, Any]:
        return {key: HIDDEN if key in _PATH_KEYS else value for key, value in settings.items()}

    return hide(config) | {"datasets": {name: hide(spec) for name, spec in config["datasets"].items()}}
