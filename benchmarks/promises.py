"""Whether false alarms, chance and intervals keep their stated levels on awkward made-up cohorts.

python benchmarks/promises.py [PART ...]

The parts are the functions in PARTS. Each figure is a mean over COHORTS cohorts.
"""

import common  # isort: skip
import sys

import numpy as np
from scipy.special import ndtr

from dkrlvoc import DKRLVOC, Ensemble, OneClassSearch
from dkrlvoc.evaluation import intervals
from dkrlvoc.evaluation.tables import interval_records
from dkrlvoc.selection.metrics import auroc

COHORTS, FEATURES, REJECT = 60, 10, 0.1
METHODS = {"ensemble": Ensemble(), "dkrlvoc": DKRLVOC()}


def people(rng, sizes, correlation=0.9):
    """Rows, correlated within a patient, and their patients."""
    patients = np.repeat(np.arange(len(sizes)), sizes)
    own = rng.normal(size=(len(sizes), FEATURES))[patients]
    return np.sqrt(correlation) * own + np.sqrt(1 - correlation) * rng.normal(size=own.shape), patients


def with_gaps(rng, X, share=0.3):
    return np.where(rng.random(X.shape) < share, np.nan, X)


def skewed_and_correlated(rng, n):
    """Lognormal features, which share three factors that carry about 80% of their logs' variance."""
    loadings = np.random.default_rng(0).normal(size=(3, FEATURES))
    return np.exp(0.3 * (rng.normal(size=(n, 3)) @ loadings + 0.8 * rng.normal(size=(n, FEATURES))))


def prepared(method, X, groups=None):
    """Filled and z-scored as in the workflow, with the method's default parameters."""
    return OneClassSearch(method, {}, cv=2, scale=True).fit(X, groups=groups).best_estimator_


def sized(sizes, new_size):
    def cohort(rng, method):
        return prepared(method, *people(rng, sizes(rng))), *people(rng, [new_size] * 200)

    return cohort


def gaps(rng, method):
    return prepared(method, with_gaps(rng, people(rng, [1] * 60)[0])), *people(rng, [1] * 300)


def correlated_gaps(rng, method):
    training = with_gaps(rng, skewed_and_correlated(rng, 60))
    return prepared(method, training), skewed_and_correlated(rng, 300), np.arange(300)


def copies(rng, method):
    return method.fit(people(rng, [1] * 40)[0].repeat(3, axis=0)), *people(rng, [1] * 300)


TRAINING = {
    "19 patients with one row, and one with 80": sized(lambda _: [1] * 19 + [80], 1),
    "The same; new patients have 10 rows": sized(lambda _: [1] * 19 + [80], 10),
    "30% of cells missing; new rows complete": gaps,
    "The same, with skewed and correlated features": correlated_gaps,
    "Each row three times": copies,
    "12 patients with about 10 rows each; new patients have 10": sized(lambda rng: rng.integers(5, 16, 12), 10),
    "7 such patients": sized(lambda rng: rng.integers(5, 16, 7), 10),
}


def _flagged(model, X, patients):
    scores = -model.score_samples(X)
    _, calls = model.held_out_.patient_calls(model.held_out_.surprise(scores), patients, REJECT)
    return np.mean(scores > -model.offset_), calls.mean()


def false_alarms():
    def shares(cohort, method):
        found = [_flagged(*cohort(np.random.default_rng(seed), method)) for seed in range(COHORTS)]
        return ["no call" if np.isnan(share) else f"{share:.1%}" for share in np.mean(found, axis=0)]

    header = [f"`{name}`, by {unit}" for name in METHODS for unit in ("sample", "patient")]
    rows = (
        [name, *(share for method in METHODS.values() for share in shares(cohort, method))]
        for name, cohort in TRAINING.items()
    )
    common.print_table(["Training targets", *header], rows)


def chance():
    """Controls and patients are alike, but one side has 30% of its cells missing."""

    def area(rng, method, draw, side):
        controls, new_controls, patients = (draw(rng, n) for n in (60, 150, 150))
        if side == "controls":
            controls, new_controls = with_gaps(rng, controls), with_gaps(rng, new_controls)
        else:
            patients = with_gaps(rng, patients)
        scores = -prepared(method, controls).score_samples(np.vstack([new_controls, patients]))
        return auroc(scores, np.arange(300) >= 150)

    draws = {"Independent": lambda rng, n: people(rng, [1] * n)[0], "Skewed and correlated": skewed_and_correlated}
    rows = []
    for name, draw in draws.items():
        for side in ("controls", "patients"):
            # The order of the scores is all that counts, so no calibration is needed.
            methods = [type(method)(threshold="training") for method in METHODS.values()]
            areas = [[area(np.random.default_rng(seed), one, draw, side) for one in methods] for seed in range(COHORTS)]
            rows.append([name, side, *(f"{value:.3f}" for value in np.mean(areas, axis=0))])
    common.print_table(["Features", "Gaps in", *(f"AUROC of `{name}`" for name in METHODS)], rows)


def coverage(cohorts=500, shift=1.2, threshold=1.28):
    """20 + 20 patients whose numbers of samples are lognormal, with scores correlated 0.9 within a patient."""
    truth = {"auroc": ndtr(shift / 2**0.5), "detection_rate": ndtr(shift - threshold)}
    truth["false_alarm_rate"] = ndtr(-threshold)
    rows = []
    for spread in (0, 1, 1.5):
        rng, found = np.random.default_rng(0), []
        for _ in range(cohorts):
            X, patients = people(rng, np.ceil(rng.lognormal(1, spread, 40)).astype(int))
            scores = X[:, 0] + shift * (patients >= 20)
            tested = intervals.Tested(patients >= 20, patients, scores, 1.0 * (scores > threshold))
            bounds = {one["metric"]: (one["low"], one["high"]) for one in interval_records({"m": [tested]}, 0)}
            found.append([bounds[name][0] <= value <= bounds[name][1] for name, value in truth.items()])
        rows.append([spread, *(f"{share:.1%}" for share in np.mean(found, axis=0))])
    common.print_table(["SD of the log size", *(f"`{name}` covered" for name in truth)], rows)


PARTS = {part.__name__: part for part in (false_alarms, chance, coverage)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
