"""A methods section for a manuscript, from the settings that the run used."""

from collections.abc import Collection

from dkrlvoc.evaluation.grids import COARSE_GRIDS, KERNEL_FAMILY
from dkrlvoc.evaluation.intervals import DRAWS, MIN_PATIENTS
from dkrlvoc.evaluation.splits import FOLDS
from dkrlvoc.evaluation.tables import REFERENCE_METHOD
from dkrlvoc.methods.registry import GUIDED
from dkrlvoc.report.results import SAME_MODEL, Dataset
from dkrlvoc.report.words import counted, listed, method_name, share, side_name
from dkrlvoc.selection import levelling

REFERENCES = {
    "Gautam et al.": "Gautam C, Mishra PK, Tiwari A, Richhariya B, Pandey HM, Wang S, Tanveer M (2020). Minimum "
    "variance-embedded deep kernel regularized least squares method for one-class classification and its applications "
    "to biomedical data. Neural Networks 123:191–216.",
    "Korn and Graubard": "Korn EL, Graubard BI (1998). Confidence intervals for proportions with small expected "
    "number of positive counts estimated from survey data. Survey Methodology 24(2):193–201.",
    "Leng et al.": "Leng Q, Qi H, Miao J, Zhu W, Su G (2015). One-class classification with extreme learning machine. "
    "Mathematical Problems in Engineering 2015:412957.",
}
CONVENTIONS = {
    "equations": "the equations of Gautam et al. (2020)",
    "released": "the code released by Gautam et al. (2020)",
}
# These scale the features themselves, and can be told the direction of disease.
SELF_SCALING = {"deviation", "ensemble"}
GUARDED = {"mlockelm", "dkrlvoc"}


def _among(dataset: Dataset, methods: Collection[str]) -> list[str]:
    return [method_name(method) for method in dataset.methods if method in methods]


def _has_outliers(dataset: Dataset) -> bool:
    return any(task["outlier"] for task in dataset.tasks.values())


def _samples(dataset: Dataset) -> str:
    about, facts = dataset.about, dataset.facts
    counts = (f"{one['samples']:,} {facts.label_words.get(label, label)}" for label, one in about["labels"].items())
    text = f"The dataset {dataset.title} comprised {counted(about['samples'], facts.unit)} ({listed(counts)})"
    if dataset.has_repeated_patients:
        # Copies of an image, or the tiles of a slide, belong together though nobody named a patient.
        source = "patient" if facts.names_patients else facts.cut_from or "source"
        text += f" from {counted(about['patients'], source)}"
    else:
        text += ", one from each patient" if facts.names_patients else ", which were treated as independent"
    if excluded := about["qc"]["excluded"]:
        text += f", after {counted(excluded, 'exclusion')}"
    if limits := dataset.sampling.max_per_label:
        text += f"; at most {listed(f'{most} {label}' for label, most in limits.items())} were drawn at random"
    return f"{text}."


def _data(dataset: Dataset) -> list[str]:
    sizes, meanings = dataset.about["feature_sets"], dataset.facts.feature_words
    sentences = [_samples(dataset), dataset.facts.description]
    if criteria := dataset.about["subgroup"]:
        sentences.append(f"{dataset.facts.unit.capitalize()}s were included only if {', and '.join(criteria)}.")
    if len(sizes) == 1:
        ((name, size),) = sizes.items()
        sentences.append(f"Each {dataset.facts.unit} was described by {size:,} {meanings.get(name, 'features')}.")
    else:
        sets = "; ".join(
            f"“{name}” ({size:,} features){f', {meanings[name]}' if name in meanings else ''}"
            for name, size in sizes.items()
        )
        sentences.append(f"The feature sets were {sets}. The primary one was “{dataset.headline.features}”.")
    if dataset.tasks[dataset.headline.task]["outlier"]:
        which = f"In the primary task, one of {len(dataset.tasks)}, the" if len(dataset.tasks) > 1 else "The"
        target, outlier = (side_name(dataset, side) for side in ("target", "outlier"))
        sentences.append(f"{which} target class was {target}, and the outlier class {outlier}.")
    return sentences


def _preparation(dataset: Dataset) -> list[str]:
    sentences = [
        "Every step of preparation was fitted on the training targets alone. Any missing value was drawn from its "
        "distribution given the sample's other features."
    ]
    covariates, unasked = dataset.about["covariates"], dataset.about["recipe"].get("default_covariates", [])
    if covariates and dataset.splitting.protocols != ["paper"]:
        sentences.append(
            f"Each feature was expressed as a z-score against norms for {listed(covariates)}. Their mean (of the "
            "logarithm, where that fitted better) and spread were modelled by ridge regression, with a natural cubic "
            "spline for each continuous covariate and penalties chosen by marginal likelihood."
        )
    if covariates and "paper" in dataset.splitting.protocols:
        named = [name for name in covariates if name not in unasked]
        adjusted = f"adjusted for {listed(named)} by linear regression" if named else "not adjusted for covariates"
        sentences.append(f"Under the paper protocol, features were {adjusted}.")
    sets, protocols = dataset.about["feature_sets"], dataset.splitting.protocols
    scaled = {one: [name for name in sets if dataset.fitting.is_scaled(name, one)] for one in protocols}
    for names in filter(None, dict.fromkeys(map(tuple, scaled.values()))):
        own = [protocol for protocol in protocols if tuple(scaled[protocol]) == names]
        which = "Features" if len(names) == len(sets) else f"The {listed(f'“{name}”' for name in names)} features"
        sentences.append(f"{which} were z-scored{f' under the {listed(own)} protocol' if own != protocols else ''}.")
    if own_scale := _among(dataset, SELF_SCALING):
        sentences.append(f"{listed(own_scale)} standardised features as part of the method.")
    return sentences


def _models(dataset: Dataset) -> list[str]:
    names = [method.estimator or method_name(method.name) for method in dataset.configured if method.name != GUIDED]
    if not names:
        return ["No one-class model was evaluated but the baseline that accepts every sample."]
    sentences = [
        f"One-class models ({listed(names)}) were trained on target samples only, and compared with a baseline that "
        f"accepts every sample. {method_name(dataset.headline.method)} was the primary method."
    ]
    if _among(dataset, KERNEL_FAMILY):
        sentences.append(f"The kernel least-squares methods followed {CONVENTIONS[dataset.fitting.conventions]}.")
    labelled = [bool(task["outlier"]) for task in dataset.tasks.values()]
    if "ensemble" in dataset.methods:
        sentences.append("Ensemble averaged several one-class scores on the scale of their leave-one-out p-values.")
        if families := dataset.facts.families:
            sentences.append(f"On “tissue”, its members each saw one family of features ({listed(families)}).")
        if any(labelled):
            sentences.append("Its members were chosen by their cross-validated AUROC within the training data.")
    directions = dataset.facts.directions or ("as specified beforehand" if dataset.fitting.directions else "")
    if directions and (directed := _among(dataset, SELF_SCALING)):
        sentences.append(
            f"{listed(directed)}, unlike the other methods, knew the direction in which disease moves each feature "
            f"({directions})."
        )
    if directions and "ensemble" in dataset.methods and dataset.splitting.protocols != ["paper"]:
        sentences.append(
            "Except under the paper protocol, Ensemble also scored focal loss, as the worst deviation of any one "
            "feature from what the others predicted."
        )
    if any(labelled):
        sentences.append("Labelled outliers outside the test set were used to choose the models' parameters.")
    if not all(labelled):
        sentences.append("Without outliers, parameters were chosen by consistency-based selection (Leng et al., 2015).")
    return sentences


def _guided(dataset: Dataset) -> list[str]:
    sentences = [
        "A guided detector was trained on the labelled outliers as well as the targets, without tuning. It averaged a "
        "shrunk linear discriminant with kernel ridge regression, and joined that to the Mahalanobis distance from the "
        "targets by a weighted Bonferroni rule. Patients held out to calibrate it were held out with all their samples."
    ]
    return sentences if dataset.guided() else []


def _repeated(dataset: Dataset, protocol: str) -> list[str]:
    rows = dataset.by_sample
    repeats = rows["repeat"][rows["protocol"] == protocol].nunique()
    return [f"Results were averaged over {repeats} repeats."] if repeats > 1 else []


def _coarse_search(dataset: Dataset) -> list[str]:
    coarse = [method.name for method in dataset.configured if method.name in COARSE_GRIDS and not method.grid]
    if not coarse:
        return []
    clusters = "; DKRLVOC used one cluster" if "dkrlvoc" in coarse else ""
    return [
        f"For {listed(map(method_name, coarse))}, the search covered a coarser grid than that of Gautam et al. (2020), "
        f"with every second value of the regularisation parameter C{clusters}."
    ]


def _strict(dataset: Dataset) -> list[str]:
    people = "patients" if dataset.facts.names_patients else f"{dataset.facts.cut_from or 'sample'}s"
    reused = dataset.splitting.splits and not dataset.own_split
    folds = "the folds of an earlier analysis" if reused else f"up to {FOLDS} folds"
    sentences = [
        f"Performance on unseen {people} (the strict protocol) was estimated by nested cross-validation, with {people} "
        f"divided into {folds}{' and parameters chosen by AUROC in the inner folds' if _has_outliers(dataset) else ''}."
    ]
    sentences += _coarse_search(dataset)
    if (dataset.by_sample.query("protocol == 'strict'")["n_train_patients"] == 1).any():
        sentences.append("Where one target patient was left for training, the inner folds divided that one's samples.")
    if guarded := _among(dataset, GUARDED):
        sentences.append(
            f"For {listed(guarded)}, a large distance from the nearest training sample was added to the score."
        )
    sentences.append(
        f"The threshold was calibrated on held-out training targets to flag {share(dataset.fitting.reject)} of new "
        "targets."
    )
    if dataset.about["covariates"]:
        sentences.append(
            f"Where there were at least {levelling.MIN_PATIENTS} training {people}, the location and spread of the "
            "scores were first corrected for what the covariates still predicted of them."
        )
    if dataset.has_repeated_patients:
        sentences.append(
            "Patients had equal weight in the calibration, and each was classified by comparing their mean score with "
            "those of the held-out patients."
        )
    sentences += _repeated(dataset, "strict")
    sentences.append(
        f"Where each class had at least {MIN_PATIENTS} {people}, 95% confidence intervals were obtained from "
        f"{DRAWS:,} bootstrap resamples of the tested {people}, without refitting: percentile intervals, widened in "
        "small samples, for AUROC and F1, and the intervals of Korn and Graubard (1998) for rates."
    )
    if REFERENCE_METHOD in dataset.methods:
        sentences.append("Comparisons with DKRLVOC were paired.")
    return sentences


def _new_site(dataset: Dataset) -> list[str]:
    return [
        "To test transfer (the new_site protocol), each site in turn was scored by a model trained on the other sites, "
        "both as it was and after each feature's location and scale were adapted to held-out controls of that site.",
        "Parameters were chosen, and the threshold was calibrated, by cross-validation within the training sites.",
    ]


def _paper(dataset: Dataset) -> list[str]:
    if dataset.own_split:
        split = "the test set was the one supplied with the data"
    elif dataset.splitting.splits:
        split = "the test set was taken from an earlier analysis"
    else:
        split = f"{share(dataset.splitting.test_size)} of each label's samples were drawn at random for testing"
        if dataset.has_repeated_patients:
            split += ", so that a patient could contribute to both training and testing"
    sentences = [
        f"Under the protocol of Gautam et al. (2020) (the paper protocol), {split}. The threshold was set on the "
        "training targets' own scores."
    ]
    if _has_outliers(dataset):
        criterion = "F1" if dataset.fitting.conventions == "equations" else "the geometric mean of precision and recall"
        but = ", other than Ensemble's members," if "ensemble" in dataset.methods else ""
        sentences.append(
            f"The share of training targets to reject and the parameters{but} were chosen by "
            f"cross-validated {criterion}."
        )
    return sentences + _repeated(dataset, "paper")


def _evaluation(dataset: Dataset) -> list[str]:
    protocols = {"strict": _strict, "new_site": _new_site, "paper": _paper}
    sentences = [one for name, say in protocols.items() if name in dataset.splitting.protocols for one in say(dataset)]
    notes = (note for joined in dataset.by_sample["note"].unique() for note in joined.split("; "))
    if shortcuts := [note for note in dict.fromkeys(notes) if note and not note.startswith(SAME_MODEL)]:
        sentences.append(f"Some fits departed from this procedure ({'; '.join(shortcuts)}).")
    if _has_outliers(dataset):
        sentences.append("F1, precision and recall took the target class as positive.")
    return sentences


def methods_paragraphs(datasets: list[Dataset], versions: dict[str, str]) -> dict[str, list[str]]:
    """Paragraphs on the data, the models and the evaluation, for each group of datasets that were treated alike."""
    groups: dict[tuple[str, str], list[Dataset]] = {}
    for dataset in datasets:
        software = (
            f"The analysis used dkrlvoc {versions['dkrlvoc']} on Python {versions['python']}, with the random seed "
            f"{dataset.fitting.seed}."
        )
        procedure = (
            " ".join(_preparation(dataset) + _models(dataset) + _guided(dataset)),
            " ".join([*_evaluation(dataset), software]),
        )
        groups.setdefault(procedure, []).append(dataset)
    return {
        listed(one.title for one in group): [*(" ".join(filter(None, _data(one))) for one in group), *procedure]
        for procedure, group in groups.items()
    }


def references(datasets: list[Dataset], text: str) -> list[str]:
    """Those that the text cites, and those of the data."""
    cited = {reference for authors, reference in REFERENCES.items() if authors in text}
    return sorted(cited.union(*(dataset.facts.references for dataset in datasets)))
