"""A dataset's headline result in sentences, with all that limits it."""

from math import isnan

from dkrlvoc.evaluation.headline import preferred
from dkrlvoc.evaluation.intervals import MIN_PATIENTS
from dkrlvoc.evaluation.outcomes import ACCEPT_ALL
from dkrlvoc.evaluation.tables import REFERENCE_METHOD
from dkrlvoc.report import words
from dkrlvoc.report.privacy import scrubbed
from dkrlvoc.report.results import NO_CALLS, NOT_EVALUABLE, Dataset, Result
from dkrlvoc.report.words import counted, method_name
from dkrlvoc.selection.calibration import MIN_CALIBRATION_PATIENTS


def with_interval(result: Result, metric: str) -> str:
    bounds = words.interval(result, metric)
    percent = "%" if metric.endswith("_rate") else ""
    return words.estimate(result, metric) + (f" (95% interval {bounds}{percent})" if bounds else "")


def rates(dataset: Dataset, result: Result) -> str:
    """Such as "detected 58% of 12 malignant patients, and wrongly flagged 8% of 12 benign patients"."""
    clauses = ("detected", "detection_rate", "outlier"), ("wrongly flagged", "false_alarm_rate", "target")
    return ", and ".join(
        f"{verb} {with_interval(result, metric)} of {words.cases(dataset, result, side)}"
        for verb, metric, side in clauses
        if result[f"n_{side}"]
    )


def answer(dataset: Dataset) -> str:
    result, name = dataset.result(), method_name(dataset.headline.method)
    if result["status"].startswith((NOT_EVALUABLE, "failed")):
        what = "This task is" if result["status"].startswith(NOT_EVALUABLE) else name
        return f"There is no result. {what} {scrubbed(result['status'], dataset).rstrip('.')}."
    places = {"strict": f"On {words.patient(dataset)}s it had never seen", "new_site": "At sites it had never seen"}
    where = places.get(result["protocol"], "Under the paper's protocol")
    if isnan(result["false_alarm_rate"]):
        return f"{name} could call no case typical or unusual: in training, {result['status'].removeprefix(NO_CALLS)}."
    text = f"{where}, {name} {rates(dataset, dataset.result(dataset.lead_level))}."
    if dataset.lead_level == "patient":
        detected, alarms = (words.estimate(result, metric) for metric in ("detection_rate", "false_alarm_rate"))
        found = f"detected {detected} and " if result["n_outlier"] else ""
        text += f" Of single {dataset.facts.unit}s, it {found}wrongly flagged {alarms}."
    return text


def _comparison(result: Result) -> str:
    difference = result.difference("auroc")
    if result["method"] == REFERENCE_METHOD or isnan(difference):
        return ""
    low, high = result.bounds("auroc", "difference_")
    text = f"The difference from DKRLVOC's AUROC is {words.number(difference, 'auroc', signed=True)}"
    if not (interval := words.interval(result, "auroc", True)):
        return f"{text}, with no interval to judge it by."
    meaning = "did better" if low > 0 else "did worse" if high < 0 else "is not shown to differ"
    return f"{text} ({interval}), so {method_name(result['method'])} {meaning} here."


def details(dataset: Dataset) -> list[str]:
    result, sentences = dataset.result(dataset.lead_level), []
    if not result.tested:
        return []
    if not isnan(result["auroc"]):
        sentences += [f"Its AUROC was {with_interval(result, 'auroc')}.", _comparison(result)]
    if result["protocol"] != "paper" and not isnan(result["false_alarm_rate"]):
        sentences.append(f"The threshold was set for {words.share(dataset.fitting.reject)} false alarms.")
        if dataset.lead_level == "patient":
            sentences.append(f"Each patient is called on the mean score of their {dataset.facts.unit}s.")
    return list(filter(None, sentences))


def about_guided(dataset: Dataset) -> str:
    if not (result := dataset.guided(dataset.lead_level)):
        return ""
    seen = counted(
        result["n_labelled_patients"], f"labelled {words.side_name(dataset, 'outlier')} {words.patient(dataset)}"
    )
    text = f"Guided is not a one-class method: it also learnt from {seen}."
    if result.has_calls:
        text += f" It {rates(dataset, result)}."
    return f"{text} Its AUROC was {with_interval(result, 'auroc')}."


def _about_chance(result: Result) -> str:
    low, high = result.bounds("auroc")
    if low <= 0.5 <= high:
        return "The AUROC's interval includes chance (0.5): the model is not shown to tell the classes apart."
    if high < 0.5:
        return "The AUROC is below chance (0.5): the outliers look more typical than the targets do."
    return ""


def confounding(dataset: Dataset) -> list[str]:
    """How the classes differ other than by disease, and what is left of the result between like people."""
    rows = dataset.of_headline(dataset.own_table("confounding"), "task")
    if (rows := rows[rows["differs"].astype(bool)]).empty:
        return []
    sentences, result = list(rows["statement"]), dataset.result(dataset.lead_level)
    if not isnan(result["auroc_matched"]):
        sentences.append(
            f"Comparing each outlier only with targets of like {words.listed(rows['covariate'])}, the AUROC is "
            f"{words.estimate(result, 'auroc_matched')}."
        )
    return [" ".join(sentences)]


def _about_the_choice(dataset: Dataset) -> list[str]:
    headline, sentences = dataset.headline, []
    if headline.protocol == "paper":
        sentences.append(
            "The strict protocol was not run. The paper's protocol neither keeps patients apart nor calibrates, so "
            "its figures do not hold for new patients. They have no interval."
        )
    if headline.method != "ensemble":
        sentences.append(f"Ensemble was not run, so {method_name(headline.method)} takes its place, by a fixed rule.")
    return sentences


def _target_by_name(dataset: Dataset) -> bool:
    return not (dataset.sampling.tasks or dataset.facts.knows_targets) and len(dataset.tasks) > 1


def _about_the_task(dataset: Dataset) -> str:
    if (first := preferred("task", dataset.tasks)) != dataset.headline.task:
        return f"{first} is not evaluable, so the first task that is takes its place."
    if _target_by_name(dataset):
        target = words.side_name(dataset, "target")
        return f"Nobody said which class is the normal one. {target} is the target here only by its name."
    return ""


def advice(dataset: Dataset) -> list[str]:
    """What to change in the config. It is for whoever ran the study, and stays out of the cautions that all read."""
    sentences = []
    if _target_by_name(dataset):
        sentences.append("The config names no target class, so each label took its turn. Set tasks to choose one.")
    if dataset.headline.protocol == "paper":
        sentences.append("Add strict to protocols, to measure what to expect on new patients.")
    elif dataset.should_name_patients:
        sentences.append("Set group to the column that names the patients, if there is one.")
    return sentences


def cautions(dataset: Dataset) -> list[str]:
    result = dataset.result(dataset.lead_level)
    sentences = ["These data are synthetic, and say nothing about real patients."] if dataset.synthetic else []
    sentences += _about_the_choice(dataset)
    sentences += filter(None, [_about_the_task(dataset)])
    if not result.tested or dataset.headline.method == ACCEPT_ALL:
        return sentences
    sentences += confounding(dataset)
    if not result["n_outlier"]:
        sentences.append("No outlier was tested, so only false alarms could be measured, and not detection.")
    if result["detection_rate"] <= result["false_alarm_rate"] + 0.005:
        sentences.append("At its threshold the model flagged outliers hardly more often than targets, or less often.")
    if result["protocol"] != "paper":
        sentences.append(_about_chance(result))
        if result.bounds("false_alarm_rate")[0] > dataset.fitting.reject:
            sentences.append(
                f"There were clearly more false alarms than the {words.share(dataset.fitting.reject)} aimed at."
            )
        if dataset.lead_level != dataset.counted_by[0] and not isnan(result["false_alarm_rate"]):
            sentences.append("No call is made on a patient as a whole: there were too few training patients for that.")
        if dataset.should_name_patients:
            sentences.append(
                f"No patients are named, so each {words.patient(dataset)} counts as one. If a patient gave several, "
                "these figures are too good."
            )
        if min(result["n_target_patients"], result["n_outlier_patients"] or MIN_PATIENTS) < MIN_PATIENTS:
            sentences.append(
                f"There is no interval, since a class has fewer than {MIN_PATIENTS} {words.patient(dataset)}s. "
                "Others could give very different figures."
            )
    if result.uncalibrated:
        cause = (
            f"a model had only {counted(result['n_train_patients'], f'training {words.patient(dataset)}')}, "
            f"and {MIN_CALIBRATION_PATIENTS} are needed"
            if result["n_train_patients"] < MIN_CALIBRATION_PATIENTS
            else "the training targets were too few, or unlike the tested ones in a covariate"
        )
        sentences.append(
            f"Uncalibrated for new patients: {cause}. Their share of false alarms may be far from the one set."
        )
    return list(filter(None, sentences))


def shared_cautions(datasets: list[Dataset]) -> list[str]:
    """What holds for the headlines of all of several datasets, and need be said only once."""
    first, *others = map(_about_the_choice, datasets)
    return [sentence for sentence in first if others and all(sentence in other for other in others)]
