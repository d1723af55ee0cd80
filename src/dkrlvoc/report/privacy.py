"""Keeps IDs and paths out of a report that is meant to be shared."""

import re
from typing import Any

from dkrlvoc.report.results import Dataset

HIDDEN = "(hidden)"
_PATH_KEYS = {"path", "labels", "splits", "apply_to", "download_dir", "download_url"}
# An unforeseen error, whose message may quote anything: a patient, a value or a path.
_ERROR = re.compile(r"failed: (\w+): ")


def scrubbed(text: str, dataset: Dataset) -> str:
    """A note or an error message. A bare number in one is a count, even if some sample has it as its ID."""
    if dataset.show_participants:
        return text
    if error := _ERROR.match(text):
        return f"failed: {error[1]}, whose message is in metrics.tsv"
    quoted = {name for column in ("sample", "source") for name in dataset.qc[column].unique() if name in text}
    for name in sorted(quoted - dataset.about["labels"].keys(), key=len, reverse=True):
        if len(name) > 1 and not name.isdigit():
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", HIDDEN, text)
    return text


def _private(key: str, value: Any) -> Any:
    """Any text with a slash may be a path, under whichever key."""
    if key == "where" and isinstance(value, dict):
        # A range of numbers is harmless, but a list of values may be one of patients.
        return {name: one if _is_range(one) else HIDDEN for name, one in value.items()}
    if key in _PATH_KEYS or (isinstance(value, str) and ("/" in value or "\\" in value)):
        return HIDDEN
    if isinstance(value, dict):
        return {name: _private(name, one) for name, one in value.items()}
    return [_private("", one) for one in value] if isinstance(value, list) else value


def _is_range(values: Any) -> bool:
    return isinstance(values, list) and len(values) == 2 and not any(isinstance(one, str) for one in values)


def without_paths(config: dict[str, Any]) -> dict[str, Any]:
    datasets = {name: _private("", keys) for name, keys in config["datasets"].items()}
    return config | {"output": HIDDEN, "datasets": datasets}
