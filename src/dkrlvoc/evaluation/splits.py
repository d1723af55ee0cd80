"""A dataset's splits, drawn once for all its tasks and methods."""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from dkrlvoc.arrays import Array
from dkrlvoc.config.settings import Splitting, Sweep
from dkrlvoc.datasets.cohort import Cohort
from dkrlvoc.datasets.study import Study
from dkrlvoc.datasets.tasks import Task, by_target
from dkrlvoc.errors import InputError
from dkrlvoc.evaluation.design import covariate_levels, site_covariate
from dkrlvoc.evaluation.split_lists import is_earlier_run, own_split, read_list, sides_of
from dkrlvoc.lists import as_list
from dkrlvoc.selection.folds import codes, deal, equal_rows, linked
from dkrlvoc.tsv import read_tsv

FOLDS = 5
TEST = "test"
# Repeats average out the luck of a split, of which a large cohort has little. By default they stop once this many
# patients of the smallest class have been tested.
ENOUGH_TESTS = 500
NEW_SITE = "new_site"
COLUMNS = ["protocol", "target", "repeat", "sample", "label", "group", "fold", "given"]


def random_stream(seed: int, *purpose: object) -> np.random.Generator:
    """A stream of its own for each purpose, so that no draw depends on which others were made."""
    return np.random.default_rng([seed, zlib.crc32(" ".join(map(str, purpose)).encode())])


def unit_groupings(cohort: Cohort) -> list[Array]:
    """Patients, slides and single samples, each joined wherever samples are identical."""
    identical = equal_rows(np.hstack([table.to_numpy(float) for table in cohort.features.values()]))
    return [linked(cohort.samples[unit].to_numpy(str), identical) for unit in ("group", "slide", "sample")]


def target_strata(labels: Array, is_target: Array) -> Array:
    """Labels as numbers, those of the targets lowest."""
    return codes(labels) + len(labels) * ~is_target


def paper_folds(labels: Array, given: Array, test_size: float, seed: int, repeat: int) -> Array:
    """Each label's test share, and five folds of the rest. Samples are drawn one by one, as in the paper."""
    folds, dealt = given.astype(object), 0
    for label in np.unique(labels):
        rows = random_stream(seed, "paper", repeat, label).permutation(np.flatnonzero(labels == label))
        if not any(given):
            folds[rows[: max(int(len(rows) * test_size + 1e-9), len(rows) > 1)]] = TEST
        open_rows = rows[np.isin(folds[rows], ["", "train"])]
        folds[open_rows] = ((dealt + np.arange(len(open_rows))) % FOLDS + 1).astype(str)
        dealt += len(open_rows)
    return folds.astype(str)


def _sites(cohort: Cohort) -> Array:
    levels = covariate_levels(cohort.covariates)
    if (site := site_covariate(levels)) is None or len(levels[site] or ()) < 2:
        raise InputError(
            "The protocol `new_site` needs samples from two or more sites, and a covariate that names them: a "
            "column such as site, centre, scanner or lab. Add one to `covariates`, or drop the protocol."
        )
    return cohort.covariates[site].to_numpy(str)


def _draws(study: Study, splitting: Splitting, protocol: str) -> Iterator[tuple[str, int, Array]]:
    labels, given = (study.cohort.samples[name].to_numpy(str) for name in ("label", "split"))
    if protocol == NEW_SITE:
        yield "", 1, _sites(study.cohort)
        return
    repeats = range(1, splitting.repeats[protocol] + 1)
    if protocol == "paper":
        for repeat in repeats[:1] if any(given) else repeats:
            yield "", repeat, paper_folds(labels, given, splitting.test_size, splitting.seed, repeat)
        return
    patients = unit_groupings(study.cohort)[0]
    classes = {side for task in study.tasks for side in (task.target, task.outlier) if side}
    enough = math.ceil(ENOUGH_TESTS / max(1, min(len(set(patients[np.isin(labels, side)])) for side in classes)))
    for name, (task, *_) in by_target(study.tasks).items():
        is_target = np.isin(labels, task.target)
        n_folds = max(1, min(FOLDS, len(np.unique(patients[is_target]))))
        for repeat in repeats[:enough] if splitting.fewer_repeats_if_large else repeats:
            rng = random_stream(splitting.seed, "strict", repeat, name)
            yield name, repeat, (deal(patients, target_strata(labels, is_target), n_folds, rng) + 1).astype(str)


def make_splits(study: Study, splitting: Splitting) -> pd.DataFrame:
    """A row for each sample in each draw. `given` marks the draws that are the user's own."""
    samples = study.cohort.samples
    earlier, lists = read_given(splitting)
    parts = []
    for protocol in splitting.protocols:
        reused = earlier[(earlier["protocol"] == protocol) & (protocol != NEW_SITE)]
        if protocol == "paper" and lists:
            draws, given = _listed(samples, lists, splitting), True
        elif len(reused):
            draws, given = _reused(study, reused, str(splitting.files()[0])), protocol == "paper" and _is_own(earlier)
        else:
            draws, given = _draws(study, splitting, protocol), protocol == "paper" and any(samples["split"])
        parts += [
            samples.assign(protocol=protocol, target=name, repeat=repeat, fold=folds, given=given)
            for name, repeat, folds in draws
        ]
    return pd.concat(parts)[COLUMNS]


def read_given(splitting: Splitting) -> tuple[pd.DataFrame, list[str | dict[str, str]]]:
    """What `splits` names: the table of an earlier run, or lists of train and test sides."""
    given = as_list(splitting.splits or None)
    if len(given) == 1 and not isinstance(given[0], dict) and is_earlier_run(given[0]):
        return _read_splits(given[0]), []
    for one in given:
        read_list(one)
    if given and "paper" not in splitting.protocols:
        raise InputError(
            f"{splitting.files()[0]}: only `paper` runs a train and test list. Add `paper` to `protocols`."
        )
    return pd.DataFrame(columns=COLUMNS), list(given)


def _listed(
    samples: pd.DataFrame, lists: list[str | dict[str, str]], splitting: Splitting
) -> Iterator[tuple[str, int, Array]]:
    labels = samples["label"].to_numpy(str)
    for repeat, one in enumerate(lists, start=1):
        yield "", repeat, paper_folds(labels, sides_of(samples, one), splitting.test_size, splitting.seed, repeat)


def _is_own(earlier: pd.DataFrame) -> bool:
    """A run says so of its draws. A table without that column, and without `strict`, was made by hand."""
    return own_split(earlier) is not None if "given" in earlier else set(earlier["protocol"]) == {"paper"}


def _read_splits(path: str | Path) -> pd.DataFrame:
    try:
        table = read_tsv(path)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read ({error}). `splits` must name the splits.tsv of a run.") from None
    if missing := [name for name in ("protocol", "target", "repeat", "sample", "fold") if name not in table]:
        raise InputError(f"{path}: has no column '{missing[0]}'. `splits` must name the splits.tsv of a run.")
    return table


def _reused(study: Study, given: pd.DataFrame, path: str) -> Iterator[tuple[str, int, Array]]:
    samples, strict = study.cohort.samples["sample"], given["protocol"].iloc[0] == "strict"
    for name in by_target(study.tasks) if strict else [""]:
        if name not in set(given["target"]):
            raise InputError(f"{path}: has no strict split for the target {name}. Remove `splits` to draw new ones.")
        for repeat, draw in given[given["target"] == name].groupby("repeat"):
            folds = draw.drop_duplicates("sample", keep=False).set_index("sample")["fold"].reindex(samples)
            if len(unplaced := folds.index[~folds.fillna("").str.fullmatch(r"\d+" if strict else r"\d+|test")]):
                raise InputError(
                    f"{path}: gives no single fold for sample {unplaced[0]}. Remove `splits` to draw new ones."
                )
            if strict and folds.groupby(unit_groupings(study.cohort)[0]).nunique().max() > 1:
                raise InputError(f"{path}: a strict split parts a patient's samples. Remove `splits` to draw new ones.")
            yield name, int(repeat), folds.to_numpy(str)


@dataclass
class Round:
    """One division into training and test samples, for tasks with the same targets."""

    protocol: str
    repeat: int
    fold: str
    tasks: list[Task]
    test: Array
    # Each sample's validation fold, where the protocol fixes it in advance.
    inner_folds: Array | None = None
    # Set in the sweep over train-test ratios only.
    test_size: float | None = None
    # Samples on neither side.
    withheld: Array | None = None

    @property
    def train(self) -> Array:
        return ~self.test if self.withheld is None else ~self.test & ~self.withheld


def _site_rounds(cohort: Cohort, tasks: list[Task], sites: Array) -> Iterator[Round]:
    """Whoever was measured at the tested site is not trained on, wherever else they were measured."""
    patients = unit_groupings(cohort)[0]
    for site in np.unique(sites[sites != ""]):
        test = sites == site
        yield Round(NEW_SITE, 1, str(site), tasks, test, withheld=np.isin(patients, patients[test]))


def rounds(study: Study, splits: pd.DataFrame, protocol: str, sweep: Sweep | None = None) -> Iterator[Round]:
    families = by_target(study.tasks)
    if protocol == "sweep" and sweep:
        labels = study.cohort.samples["label"].to_numpy(str)
        for size in sweep.test_sizes:
            for repeat in range(1, sweep.repeats + 1):
                folds = paper_folds(labels, np.full(len(labels), ""), size, sweep.seed, repeat)
                yield from (
                    Round("paper", repeat, TEST, tasks, folds == TEST, folds, size) for tasks in families.values()
                )
    for (name, repeat), draw in splits[splits["protocol"] == protocol].groupby(["target", "repeat"], sort=False):
        folds = draw["fold"].to_numpy(str)
        if protocol == "paper":
            yield from (Round(protocol, int(repeat), TEST, tasks, folds == TEST, folds) for tasks in families.values())
        elif protocol == NEW_SITE:
            yield from (one for tasks in families.values() for one in _site_rounds(study.cohort, tasks, folds))
        else:
            yield from (
                Round(protocol, int(repeat), str(fold), families[name], folds == fold) for fold in np.unique(folds)
            )
