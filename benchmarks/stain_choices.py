"""Candidate definitions of the `stain` features, compared on the BreakHis images at 100X.

    DKRLVOC_DATA=folder python benchmarks/stain_choices.py      # the images are under folder/breakhis

With nine benign patients, a search over definitions would fit the noise. So the list below was written before any
was measured, each with its reason, except where marked. The scorer is fixed: the mean distance to the five nearest
training targets, on z-scores.
"""

import os
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from skimage.color import hed_from_rgb

from dkrlvoc.datasets.images.features.bands import decompose
from dkrlvoc.datasets.images.features.quantiles import even_shares, quantiles
from dkrlvoc.datasets.images.features.stain import stain_features
from dkrlvoc.datasets.images.features.wavelet import wavelet_features
from dkrlvoc.datasets.images.files import breakhis_name, files_under
from dkrlvoc.datasets.images.pixels import read_rgb

BENIGN, MALIGNANT = ["AN", "FA", "PT", "TA"], ["DC", "LC", "MC", "PC"]
SPLITS, RESAMPLES, NEIGHBOURS = 50, 2000, 5
REJECTED_SHARES = [0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5]


class Variant(NamedTuple):
    """The defaults are the prototype: `rgb2hed`, then 8 quantiles a band, of the log magnitude in detail bands."""

    clipped: bool = True
    stains: int = 3
    background: bool = False
    strength: bool = False
    merged: bool = False
    scale_free: bool = False

    def __call__(self, rgb):
        light = rgb.reshape(-1, 3).astype(np.float32)
        white = np.quantile(light, 0.99, axis=0) if self.background else 255
        density = np.log(np.maximum(light / white, 1e-6 if self.clipped else 1 / 255)) / np.log(1e-6)
        values = []
        for amount in (density @ hed_from_rgb).T[: self.stains].astype(np.float32):
            amount = np.maximum(amount, 0) if self.clipped else amount
            if self.strength:
                amount = amount * (0.1 / max(float(np.quantile(np.abs(amount), 0.99)), 1e-3))
            for bands in decompose(amount.reshape(rgb.shape[:2])):
                values += self._statistics(*bands)
        return np.concatenate(values)

    def _statistics(self, approximation, horizontal, vertical, diagonal):
        details = [np.stack([horizontal, vertical]), diagonal] if self.merged else [horizontal, vertical, diagonal]
        amount = quantiles(approximation, even_shares(8))
        textures = [np.log(quantiles(np.abs(band), even_shares(8)) + 1e-4) for band in details]
        if self.scale_free:
            return [(amount - amount.mean()) / (amount.std() + 1e-4)] + [logs - logs.mean() for logs in textures]
        return [amount, *textures]


CANDIDATES = {
    "prototype": Variant(),
    # Where a slide's dyes differ from the standard ones, clipping at zero erases a channel's texture.
    "unclipped": Variant(clipped=False),
    # H&E has no third dye.
    "two stains": Variant(stains=2),
    # Lamps and white balance differ between sessions.
    "background": Variant(background=True),
    # So does the strength of each dye.
    "background, strength": Variant(background=True, strength=True),
    # Tissue has no up or down.
    "merged directions": Variant(merged=True),
    # The shape of a band's distribution does not depend on contrast.
    "scale-free": Variant(scale_free=True),
    "all but scale-free": Variant(clipped=False, stains=2, background=True, strength=True, merged=True),
    # Not on the first list, but the package's definition: the clip leaves features that are nearly constant in
    # training, and so z-scores in the thousands. Since that was seen on these images, its figures are optimistic.
    "merged, unclipped": Variant(merged=True, clipped=False),
    "package: wavelet": wavelet_features,
    "package: stain": stain_features,
}


def nearest_distance(targets, rows, skip=0):
    spread = targets.std(axis=0, ddof=1)
    spread[spread < 1e-9] = 1
    return np.sort(cdist(rows / spread, targets / spread), axis=1)[:, skip : skip + NEIGHBOURS].mean(axis=1)


def auroc(target_scores, outlier_scores):
    return np.mean(np.sign(outlier_scores[:, None] - target_scores)) / 2 + 0.5


def f1(target_scores, outlier_scores, threshold):
    accepted = np.sum(target_scores <= threshold)
    return 2 * accepted / (len(target_scores) + accepted + np.sum(outlier_scores <= threshold))


def split_by_image(features, labels):
    """Mean F1 and AUROC of the 16 pairs over 80/20 splits. The threshold is chosen on the training side."""
    rng = np.random.default_rng(0)
    results = []
    for _ in range(SPLITS):
        test = np.zeros(len(labels), dtype=bool)
        for label in BENIGN + MALIGNANT:
            rows = np.flatnonzero(labels == label)
            test[rng.choice(rows, round(0.2 * len(rows)), replace=False)] = True
        for target in BENIGN:
            training = features[(labels == target) & ~test]
            held_out, scores = nearest_distance(training, training, skip=1), nearest_distance(training, features)
            thresholds = np.quantile(held_out, 1 - np.array(REJECTED_SHARES))
            for outlier in MALIGNANT:
                best = np.argmax([f1(held_out, scores[(labels == outlier) & ~test], at) for at in thresholds])
                tested = scores[(labels == target) & test], scores[(labels == outlier) & test]
                results.append((f1(*tested, thresholds[best]), auroc(*tested)))
    return np.mean(results, axis=0)


def split_by_patient(features, patients, benign, pool_scores=False):
    """AUROC, then its values over resampled patients. Each benign patient is left out of training in turn."""
    sides = [np.unique(patients[side]) for side in (benign, ~benign)]
    wins, pairs = np.zeros((2, *map(len, sides)))
    scores = {left_out: nearest_distance(features[benign & (patients != left_out)], features) for left_out in sides[0]}
    for (row, target), (column, outlier) in product(*map(enumerate, sides)):
        both = [scores[target][patients == patient] for patient in (target, outlier)]
        both = [side.mean(keepdims=True) for side in both] if pool_scores else both
        pairs[row, column] = len(both[0]) * len(both[1])
        wins[row, column] = auroc(*both) * pairs[row, column]
    rng = np.random.default_rng(0)
    rows, columns = (np.vstack([np.ones(n), rng.multinomial(n, np.ones(n) / n, RESAMPLES)]) for n in wins.shape)
    return np.sum(rows @ wins * columns, axis=1) / np.sum(rows @ pairs * columns, axis=1)


def with_interval(values):
    return "{:.3f} [{:.2f}, {:.2f}]".format(values[0], *np.quantile(values[1:], [0.025, 0.975]))


def main():
    files = files_under(Path(os.environ["DKRLVOC_DATA"]) / "breakhis")
    names = {path: name for path in files if (name := breakhis_name(path)) and name.magnification == 100}
    labels, patients = np.array([(name.label, name.patient) for name in names.values()]).T
    benign = np.isin(labels, BENIGN)
    print(f"{len(names)} images; {len(set(patients[benign]))} benign, {len(set(patients[~benign]))} malignant patients")
    by_image, table = {}, {}
    for candidate, compute in CANDIDATES.items():
        features = np.array([compute(read_rgb(path)) for path in names], dtype=float)
        pair_f1, pair_auroc = split_by_image(features, labels)
        by_image[candidate] = split_by_patient(features, patients, benign)
        means = pd.DataFrame(features).groupby(patients).mean()
        table[candidate] = {
            "values": features.shape[1],
            "pair F1": f"{100 * pair_f1:.1f}",
            "pair AUROC": f"{pair_auroc:.3f}",
            "unseen: image AUROC": with_interval(by_image[candidate]),
            "minus prototype": with_interval(by_image[candidate] - by_image["prototype"]),
            "pooled scores": with_interval(split_by_patient(features, patients, benign, pool_scores=True)),
            "pooled features": with_interval(
                split_by_patient(means.to_numpy(), means.index.to_numpy(), means.index.isin(patients[benign]))
            ),
        }
    print(pd.DataFrame(table).T.to_string())


if __name__ == "__main__":
    main()
