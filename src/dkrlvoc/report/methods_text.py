"""A methods section for a manuscript, from the settings that the run used."""

from dkrlvoc.evaluation.intervals import DRAWS, MIN_PATIENTS
from dkrlvoc.evaluation.splits import FOLDS
from dkrlvoc.evaluation.tables import REFERENCE_METHOD
from dkrlvoc.report.results import SAME_MODEL, Dataset
from dkrlvoc.report.words import counted, listed, method_name, share

CONVENTIONS = {
    "equations": "the equations of Gautam et al. (2020)",
    "released": "the code released by Gautam et al. (2020)",
}
KERNEL_FAMILY = {"ockelm", "vockelm", "mlockelm", "dkrlvoc"}
SELF_SCALING = {"deviation", "ensemble"}
GUARDED = {"mlockelm", "dkrlvoc"}


def _data(dataset: Dataset) -> str:
    about, facts = dataset.about, dataset.facts
    labels = ", ".join(f"{counts['samples']:,} {label}" for label, counts in about["labels"].items())
    text = f"The dataset {dataset.title} comprised {counted(about['samples'], facts.unit)} ({labels})"
    if dataset.has_repeated_patients:
        text += f" from {counted(about['patients'], 'patient')}"
    elif facts.names_patients:
        text += ", one from each patient"
    else:
        text += ", each counted as one patient since no patient IDs were given"
    if excluded := about["qc"]["excluded"]:
        text += f", after {counted(excluded, 'exclusion')}"
    if limits := dataset.sampling.max_per_label:
        text += f"; at most {listed(f'{most} {label}' for label, most in limits.items())} were drawn at random"
    sets = [
        f"{name} ({size} {facts.feature_words.get(name, 'features')})" for name, size in about["feature_sets"].items()
    ]
    if list(about["feature_sets"]) == ["all"]:
        text += f". It had {counted(about['feature_sets']['all'], 'feature')}."
    else:
        text += f". Its feature {'sets were' if len(sets) > 1 else 'set was'} {listed(sets)}."
    text = f"{text} {facts.description}".strip()
    task = dataset.tasks[dataset.headline.task]
    if task["outlier"]:
        which = f"In the primary task, of {len(dataset.tasks)}, the" if len(dataset.tasks) > 1 else "The"
        text += f" {which} targets were {listed(task['target'])}, and the outliers {listed(task['outlier'])}."
    return text


def _preparation(dataset: Dataset) -> str:
    steps = ["any missing values were filled with draws conditional on the sample's other features"]
    if covariates := dataset.about["covariates"]:
        steps.append(f"features were adjusted for {listed(covariates)} by linear regression")
    for protocol in dataset.splitting.protocols:
        if scaled := [name for name in dataset.about["feature_sets"] if dataset.fitting.is_scaled(name, protocol)]:
            steps.append(f"under the {protocol} protocol {listed(scaled)} features were z-scored")
    return f"Using the training targets alone, {listed(steps)}."


def _models(dataset: Dataset) -> str:
    names = [method.estimator or method_name(method.name) for method in dataset.configured]
    if not names:
        return "Only the baseline that accepts every sample was evaluated."
    text = (
        f"One-class models ({listed(names)}) were trained on target samples only, and compared with accepting every "
        "sample."
    )
    if KERNEL_FAMILY & set(dataset.methods):
        text += f" The kernel least-squares methods followed {CONVENTIONS[dataset.fitting.conventions]}."
    if "ensemble" in dataset.methods:
        text += " Ensemble averaged several one-class scores on the scale of their leave-one-out p-values."
    if own_scale := [method_name(method) for method in dataset.methods if method in SELF_SCALING]:
        text += f" For {listed(own_scale)}, the scaling was the method's own."
    labelled = [bool(task["outlier"]) for task in dataset.tasks.values()]
    if any(labelled):
        text += " Labelled outliers outside the test set served to choose parameters."
    if not all(labelled):
        text += " Without outliers, parameters were chosen by consistency-based selection (Leng et al.)."
    notes = (note for joined in dataset.by_sample["note"].unique() for note in joined.split("; "))
    if shortcuts := [note for note in dict.fromkeys(notes) if note and not note.startswith(SAME_MODEL)]:
        text += f" For some fits: {'; '.join(shortcuts)}."
    return text


def _repeated(dataset: Dataset, protocol: str) -> str:
    rows = dataset.by_sample
    repeats = rows["repeat"][rows["protocol"] == protocol].nunique()
    return f" Results were averaged over {repeats} repeats." if repeats > 1 else ""


def _strict(dataset: Dataset, has_outliers: bool) -> str:
    folds = "folds" if dataset.splitting.splits else f"{FOLDS} folds (fewer if there were fewer target patients)"
    text = f"Under the strict protocol, patients were divided into {folds} for nested cross-validation"
    text += ", with parameters chosen by AUROC in the inner folds. " if has_outliers else ". "
    if (dataset.by_sample.query("protocol == 'strict'")["n_train_patients"] == 1).any():
        text += "Where one target patient was left for training, the inner folds divided slides or samples instead. "
    if guarded := [method_name(method) for method in dataset.methods if method in GUARDED]:
        text += f"The distance to the nearest training sample was added to the score of {listed(guarded)} when large. "
    text += (
        f"The threshold was set on held-out training targets to flag {share(dataset.fitting.reject)} of new targets."
        + _repeated(dataset, "strict")
    )
    if dataset.has_repeated_patients:
        text += (
            " Patients weighed equally in it. Each was called on their mean score, against held-out patients' means."
        )
    text += (
        f" Where each class had at least {MIN_PATIENTS} patients, 95% intervals came from {DRAWS:,} bootstrap "
        "resamples of the tested patients, without refitting: percentile intervals for AUROC and F1, widened for "
        "the effective number of patients, and "
        "Korn-Graubard intervals for the rates. No interval of a rate or an AUROC excluded more than the exact "
        "binomial bound of a perfect result would"
    )
    return text + (". Differences from DKRLVOC were paired." if REFERENCE_METHOD in dataset.methods else ".")


def _paper(dataset: Dataset, has_outliers: bool) -> str:
    if dataset.splitting.splits:
        text = "the test set was that of an earlier run, where it had one"
    elif dataset.about["has_split"]:
        text = "the split given with the data was used"
    else:
        text = f"{share(dataset.splitting.test_size)} of each label's samples were drawn for testing, whoever gave them"
    if has_outliers:
        criterion = "F1" if dataset.fitting.conventions == "equations" else "√(precision × recall)"
        text += f"; parameters and the rejected share δ were chosen by {criterion} in cross-validation on the rest"
    return (
        f"Under the paper protocol, {text}, and the threshold was set on the training targets' own scores."
        + _repeated(dataset, "paper")
    )


def _procedure(dataset: Dataset) -> str:
    has_outliers = any(task["outlier"] for task in dataset.tasks.values())
    protocols = {"strict": _strict, "paper": _paper}
    sentences = [_preparation(dataset), _models(dataset)]
    sentences += [say(dataset, has_outliers) for name, say in protocols.items() if name in dataset.splitting.protocols]
    sentences += ["For F1, precision and recall the target class was positive."] * has_outliers
    return " ".join([*sentences, f"The random seed was {dataset.fitting.seed}."])


def methods_paragraphs(datasets: list[Dataset], versions: dict[str, str]) -> list[str]:
    """A paragraph for each group of datasets that were treated alike."""
    groups: dict[str, list[str]] = {}
    for dataset in datasets:
        groups.setdefault(_procedure(dataset), []).append(_data(dataset))
    software = f"The analysis used dkrlvoc {versions['dkrlvoc']} on Python {versions['python']}."
    return [" ".join([*data, procedure, software]) for procedure, data in groups.items()]
