"""Keeps IDs and paths out of a report that is meant to be shared."""

import re
from typing import Any

from dkrlvoc.report.results import Dataset

HIDDEN = "(hidden)"
_PATH_KEYS = {"output", "path", "labels", "splits", "apply_to", "download_dir", "download_url"}
# In quotes, from the root or the home folder, or ending in a file's suffix.
_PATH = re.compile(r"'[^']*[/\\][^']*'|(?<![\w)])(?:~|[A-Za-z]:)?[/\\]\w\S*|\S+[/\\]\S+\.[A-Za-z]{2,4}\b")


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

    return hide(config) | {"datasets": {name: hide(keys) for name, keys in config["datasets"].items()}}
