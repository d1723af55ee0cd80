"""headline.txt: the plain-text table that a run ends with."""

from textwrap import wrap

from dkrlvoc.report import verdict, words
from dkrlvoc.report.blocks import Block, Bullets, Heading, Text
from dkrlvoc.report.cells import METRIC_COLUMNS
from dkrlvoc.report.results import Dataset, Result, Results
from dkrlvoc.report.sections.own_tests import on_outside_cohort, on_own_split

WIDTH = 96
_ROW = "  {:<14.14} {:<19} {:<19} {:<20} {}"


def _row(result: Result) -> str:
    texts = [(words.estimate(result, name), words.interval(result, name)) for name in words.HEADLINE_METRICS]
    cells = [f"{value} ({bounds.replace(' to ', '-')})" if bounds else value for value, bounds in texts]
    return _ROW.format(result["method"], *cells).replace(words.MISSING, "-")


def _plain(block: Block) -> list[str]:
    """A heading, text or cautions; tables stay in the report."""
    if isinstance(block, Heading):
        return [f"  {block.text}"]
    texts = [block.text] if isinstance(block, Text) else block.items if isinstance(block, Bullets) else []
    first = "  ! " if isinstance(block, Bullets) else "    "
    return [line for text in texts for line in wrap(text, WIDTH, initial_indent=first, subsequent_indent="    ")]


def _lines(dataset: Dataset, said: set[str]) -> list[str]:
    headline = dataset.headline
    places = {"strict": f"unseen {words.patient(dataset)}s", "new_site": "unseen sites"}
    where = places.get(headline.protocol, "the paper's protocol")
    lines = wrap(f"{dataset.name}: {headline.task}, {headline.features} features, {where}", WIDTH)
    for level in dataset.counted_by:
        if len(dataset.counted_by) > 1:
            lines.append(f"  By {words.level_name(dataset, level)}")
        results = (dataset.result(level, method=method) for method in dataset.headline_methods)
        lines += [_row(result) for result in results if result.tested]
    if guided := dataset.guided():
        seen = words.counted(guided["n_labelled_patients"], f"labelled outlier {words.patient(dataset)}")
        lines.append(f"  guided is not a one-class method: it also learnt from {seen}.")
    remarks = [caution for caution in verdict.cautions(dataset) if caution not in said] + verdict.advice(dataset)
    if words.estimate(dataset.result(), "false_alarm_rate") == words.MISSING:
        remarks.insert(0, verdict.answer(dataset))
    for block in [Bullets(remarks), *on_own_split(dataset), *on_outside_cohort(dataset)]:
        lines += _plain(block)
    return [f"{line:<{WIDTH}} [synthetic]" for line in lines] if dataset.synthetic else lines


def headline_text(results: Results) -> str:
    shared = verdict.shared_cautions(results.datasets)
    lines = [_ROW.format("", *METRIC_COLUMNS)]
    lines += [line for dataset in results.datasets for line in _lines(dataset, set(shared))]
    lines += [line for caution in shared for line in wrap(f"Every dataset: {caution}", WIDTH)]
    if results.under("strict"):
        lines.append("In brackets: 95% intervals. accept_all flags nothing.")
    return "\n".join(lines) + "\n"
