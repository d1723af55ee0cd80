"""Columns of whole numbers whose values show them to be IDs or the label, whatever they are called."""

import numpy as np

MOST_CODES = 12
# The mean of the two shares that a code gets right: among one label's rows, and among the others.
ALL_BUT_CERTAIN = 0.95


def counts_rows(known: np.ndarray) -> bool:
    """Whether values go up in ones, or did so before the table was sorted and a few rows were removed."""
    if len(known) >= 5 and known[0].is_integer() and (np.diff(known) == 1).all():
        return True
    # Each group or site may count from a start of its own, as 1001 and 2001.
    steps = np.diff(np.sort(known))
    return bool(len(known) >= 20 and (known % 1 == 0).all() and steps.all() and np.mean(steps == 1) > 0.7)


def rises_throughout(known: np.ndarray) -> bool:
    return bool((known % 1 == 0).all() and (np.diff(known) > 0).all())


def numbers_the_rows(known: np.ndarray, classes: np.ndarray) -> bool:
    """Whether whole numbers are distinct and, but for a few, in order: down the table, or within each class."""
    _, first, repeats = np.unique(known, return_index=True, return_counts=True)
    # A patient's number stands in each of their rows. Small numbers that repeat unevenly may be ages, sorted.
    if known.min() >= 10_000 or np.mean(repeats == max(2, np.median(repeats))) >= 0.8:
        known, classes = known[np.sort(first)], classes[np.sort(first)]
    if len(np.unique(known)) < 0.95 * len(known):
        return False
    by_class = np.argsort(classes, kind="stable")
    within_classes = np.diff(known[by_class])[np.diff(classes[by_class]) == 0]
    # Fewer than nine steps in one direction could be luck.
    return any(
        min((steps > 0).sum(), (steps < 0).sum()) <= (len(steps) - 9) // 7 for steps in (np.diff(known), within_classes)
    )


def gives_the_label(values: np.ndarray, classes: np.ndarray, columns_tried: int) -> bool:
    """Whether a few whole numbers tell some class from the rest. A class of -1 is unknown; a gap is one more code."""
    if classes.max() < 1 or (values % 1 > 0).any():
        return False
    codes, position = np.unique(values[classes >= 0], return_inverse=True)
    if not 1 < len(codes) <= max(MOST_CODES, classes.max() + 1):
        return False
    counts = np.zeros((classes.max() + 1, len(codes)), dtype=int)
    np.add.at(counts, (classes[classes >= 0], position), 1)
    for inside in counts:
        outside = counts.sum(axis=0) - inside
        own = inside / inside.sum() > outside / outside.sum()
        if (inside[own].sum() / inside.sum() + outside[~own].sum() / outside.sum()) / 2 >= ALL_BUT_CERTAIN:
            from scipy.stats import hypergeom

            # In a small class, one of many columns will part it from the rest by luck.
            luck = hypergeom.sf(inside[own].sum() - 1, counts.sum(), inside.sum(), counts[:, own].sum())
            if luck * (2.0 ** min(len(codes), MOST_CODES) - 2) * columns_tried < 0.05:
                return True
    return False
