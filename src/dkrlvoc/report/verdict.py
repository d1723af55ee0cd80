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


def _with_interval(result: Result, metric: str) -> str:
    bounds = words.interval(result, metric)
    percent = "%" if metric.endswith("_rate") else ""
    return words.estimate(result, metric) + (f" (95% interval {bounds}{percent})" if bounds else "")


def _cases(dataset: Dataset, result: Result, side: str) -> str:
    noun = "patient" if result["level"] == "patient" else dataset.facts.unit
    return counted(result[f"n_{side}"], f"{words.side_name(dataset, side)} {noun}")


def _rates(dataset: Dataset, result: Result) -> str:
    alarms = f"wrongly flagged {_with_interval(result, 'false_alarm_rate')} of {_cases(dataset, result, 'target')}"
    if not result["n_outlier"]:
        return alarms
    return f"detected {_with_interval(result, 'detection_rate')} of {_cases(dataset, result, 'outlier')}, and {alarms}"


def answer(dataset: Dataset) -> str:
    result, name = dataset.result(), method_name(dataset.headline.method)
    if result["status"].startswith((NOT_EVALUABLE, "failed")):
        what = "This task is" if result["status"].startswith(NOT_EVALUABLE) else name
        return f"There is no result. {what} {scrubbed(result['status'], dataset).rstrip('.')}."
    strict = result["protocol"] == "strict"
    where = f"On {words.patient(dataset)}s it had never seen" if strict else "Under the paper's protocol"
    if isnan(result["false_alarm_rate"]):
        return f"{name} could call no case typical or unusual: in training, {result['status'].removeprefix(NO_CALLS)}."
    return f"{where}, {name} {_rates(dataset, result)}."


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


def _by_patient(dataset: Dataset) -> str:
    result = dataset.result("patient")
    if isnan(result["false_alarm_rate"]):
        return "No call is made on a patient as a whole: there were too few training patients to set its threshold."
    return (
        f"Calling each patient on the mean score of their {dataset.facts.unit}s, the model {_rates(dataset, result)}."
    )


def details(dataset: Dataset) -> list[str]:
    result, sentences = dataset.result(), []
    if not result.tested:
        return []
    if not isnan(result["auroc"]):
        sentences += [f"Its AUROC was {_with_interval(result, 'auroc')}.", _comparison(result)]
    if result["protocol"] == "strict" and not isnan(result["false_alarm_rate"]):
        sentences.append(f"The threshold was set for {words.share(dataset.fitting.reject)} false alarms.")
        if dataset.has_repeated_patients:
            sentences.append(_by_patient(dataset))
    return list(filter(None, sentences))


def _about_chance(result: Result) -> str:
    low, high = result.bounds("auroc")
    if low <= 0.5 <= high:
        return "The AUROC's interval includes chance (0.5): the model is not shown to tell the classes apart."
    if high < 0.5:
        return "The AUROC is below chance (0.5): the outliers look more typical than the targets do."
    return ""


def _about_the_choice(dataset: Dataset) -> list[str]:
    headline, sentences = dataset.headline, []
    if headline.protocol != "strict":
        sentences.append(
            "The strict protocol was not run. The paper's protocol neither keeps patients apart nor calibrates, so "
            "its figures do not hold for new patients. They have no interval."
        )
    if headline.method != "ensemble":
        sentences.append(f"Ensemble was not run, so {method_name(headline.method)} takes its place, by a fixed rule.")
    return sentences


def _about_the_task(dataset: Dataset) -> str:
    if (first := preferred("task", dataset.tasks)) != dataset.headline.task:
        return f"{first} is not evaluable, so the first task that is takes its place."
    if not (dataset.sampling.tasks or dataset.facts.knows_targets) and len(dataset.tasks) > 1:
        return (
            f"The config names no target class, so each label took its turn. {words.side_name(dataset, 'target')} is "
            "the target here only by its name: set tasks in the config to choose."
        )
    return ""


def cautions(dataset: Dataset) -> list[str]:
    result = dataset.result()
    sentences = ["These data are synthetic, and say nothing about real patients."] * dataset.synthetic
    sentences += _about_the_choice(dataset)
    sentences += filter(None, [_about_the_task(dataset)])
    if not result.tested or dataset.headline.method == ACCEPT_ALL:
        return sentences
    if not result["n_outlier"]:
        sentences.append("No outlier was tested, so only false alarms could be measured, and not detection.")
    if result["detection_rate"] <= result["false_alarm_rate"] + 0.005:
        sentences.append("At its threshold the model flagged outliers hardly more often than targets, or less often.")
    if result["protocol"] == "strict":
        sentences.append(_about_chance(result))
        if dataset.should_name_patients:
            sentences.append(
                f"No patients are named, so each {dataset.facts.unit} counts as one. If a patient gave several, these "
                "figures are too good: set group to the column of patients."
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
            else "there are too few targets for the share of false alarms asked for"
        )
        sentences.append(
            f"Uncalibrated for new patients: {cause}. Their share of false alarms may be far from the one set."
        )
    return list(filter(None, sentences))


def shared_cautions(datasets: list[Dataset]) -> list[str]:
    """What holds for the headlines of all of several datasets, and need be said only once."""
    first, *others = map(_about_the_choice, datasets)
    return [sentence for sentence in first if others and all(sentence in other for other in others)]
