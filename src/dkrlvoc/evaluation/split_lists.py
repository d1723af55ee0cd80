"""A user's own train and test sides: a list of names with their side, as BreakHis's folds are, or a list for each."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.keys import SheetKeys
from dkrlvoc.datasets.labels import plain
from dkrlvoc.datasets.sheets.layout import cell_text
from dkrlvoc.datasets.sheets.saved_rows import read_rows
from dkrlvoc.errors import InputError

# Parameters are chosen inside the training side, so validation samples belong to it.
_SIDES = dict.fromkeys(["train", "training", "val", "valid", "validation"], "train") | dict.fromkeys(
    ["test", "testing"], "test"
)


def _cells(path: str) -> pd.DataFrame:
    """Such lists often have no header. Names with spaces may have been split, so whole lines are a column too."""
    lines = ([cell_text(cell) for cell in cells] for _, cells in read_rows(Path(path), SheetKeys())[0])
    if not (rows := [[" ".join(cells), *cells] for cells in lines if any(cells)]):
        raise InputError(f"{path} is empty. Check `splits`.")
    return pd.DataFrame(dict(enumerate(zip_longest(*rows, fillvalue=""))))


def is_earlier_run(path: str) -> bool:
    """Whether a file is the splits.tsv of a run."""
    first = next(read_rows(Path(path), SheetKeys())[0], (0, []))[1]
    return "protocol" in first


def read_list(given: str | dict[str, str]) -> pd.DataFrame:
    """Each line's cells, and its `side`."""
    if isinstance(given, dict):
        return pd.concat([_cells(path).assign(side=side) for side, path in given.items()]).fillna("")
    cells = _cells(given)
    sides = cells.map(lambda cell: _SIDES.get(cell.casefold()))
    side = sides[sides.count().idxmax()]
    if "test" not in set(side):
        raise InputError(
            f"{given}: no column says train or test. `splits` takes such a list, the splits.tsv of a run, or a list "
            "of names for each side: `{train: train.txt, test: test.txt}`."
        )
    return cells.assign(side=side)[side.notna()]


def sides_of(samples: pd.DataFrame, given: str | dict[str, str]) -> Array:
    """Each sample's side, from the column of the list that names most of them or their patients."""
    listed = read_list(given)
    found = max(
        (_lookup(samples, listed[column], listed["side"]) for column in listed.columns.drop("side")),
        key=lambda sides: sum(map(bool, sides)),
    )
    where = " and ".join(given.values()) if isinstance(given, dict) else given
    if isinstance(given, dict) and "train" not in given:
        found = [sides or {"train"} for sides in found]
    if both := [name for name, sides in zip(samples["sample"], found, strict=True) if len(sides) > 1]:
        raise InputError(f"{where}: {both[0]} is listed for training and for testing. Give one split in each file.")
    if unlisted := [name for name, sides in zip(samples["sample"], found, strict=True) if not sides]:
        raise InputError(
            f"{where}: no side is given for {len(unlisted)} of the {len(samples)} samples, such as {unlisted[0]}. "
            "List every sample or every patient."
        )
    sides = np.array([min(sides) for sides in found])
    if len(set(sides)) < 2:
        raise InputError(f"{where}: every sample that was found is on the {sides[0]} side. Check `splits`.")
    return sides


def _endings(name: str) -> list[str]:
    """A path and its ever shorter ends, each with and without its suffix."""
    parts = plain(name).replace("\\", "/").removeprefix("./").split("/")
    ends = ["/".join(parts[start:]) for start in range(len(parts))]
    return [form for end in ends for form in (end, re.sub(r"\.[a-z]{3,4}$", "", end))]


def _lookup(samples: pd.DataFrame, names: pd.Series, sides: pd.Series) -> list[set[str]]:
    """One of the two names must match whole: normal/1.png is not cancer/1.png."""
    whole: dict[str, set[str]] = defaultdict(set)
    by_ending: dict[str, set[str]] = defaultdict(set)
    for name, side in zip(names, sides, strict=True):
        endings = _endings(name)
        whole[endings[0]].add(side)
        for ending in endings:
            by_ending[ending].add(side)

    def of(sample: str, source: str, patient: str) -> set[str]:
        endings = _endings(sample)
        tries = [whole.get(endings[0]), by_ending.get(endings[0])]
        tries += map(whole.get, [*endings, *_endings(source), plain(patient)])
        return next(filter(None, tries), set())

    return list(map(of, samples["sample"], samples["source"], samples["group"]))


@dataclass
class OwnSplit:
    """What the report says of a user's split. With several, the sizes are means and the patients the most in any."""

    draws: int
    n_train: int
    n_test: int
    patients_on_both_sides: int


def own_split(splits: pd.DataFrame) -> OwnSplit | None:
    """From a run's splits.tsv."""
    if "given" not in splits or (own := splits[splits["given"].astype(str) == "True"]).empty:
        return None
    is_test, draws = own["fold"] == "test", own["repeat"].nunique()
    on_both_sides = is_test.groupby([own["repeat"], own["group"]]).nunique() > 1
    most = int(on_both_sides.groupby("repeat").sum().max())
    return OwnSplit(draws, round((~is_test).sum() / draws), round(is_test.sum() / draws), most)
