"""Writes report.html, figures/ and headline.txt from a results folder."""

from pathlib import Path

from dkrlvoc.files import write_text
from dkrlvoc.report.blocks import Chapter, flattened
from dkrlvoc.report.html import write_page
from dkrlvoc.report.manuscript import write_files
from dkrlvoc.report.results import Dataset, Results, load_results
from dkrlvoc.report.sections import (
    analyses,
    answer,
    comparison,
    deviations,
    f1_tables,
    guided,
    overview,
    pairs,
    pictures,
    problems,
    published,
    record,
    scores,
    subgroups,
    sweeps,
)
from dkrlvoc.report.summary import headline_text

# Each takes a dataset and gives a section of its chapter.
DATASET_SECTIONS = (
    problems.problems,
    answer.advice,
    subgroups.subgroups,
    subgroups.new_site,
    guided.left_out,
    scores.scores,
    deviations.deviations,
    pictures.pictures,
    comparison.methods_compared,
    comparison.protocols_compared,
    pairs.pairs,
    f1_tables.f1_by_task,
    pictures.wavelet_bands,
    analyses.parameters,
)
# Each takes all the results.
PAPER_SECTIONS = (
    f1_tables.f1_by_dataset,
    published.beside_the_benchmarks,
    analyses.ranks,
    analyses.measures,
    sweeps.by_reject,
    sweeps.by_test_size,
    record.run_time,
)
# With more datasets than this, their chapters start folded.
MOST_UNFOLDED = 4


def _chapter(dataset: Dataset, results: Results) -> Chapter:
    sections = [build(dataset) for build in DATASET_SECTIONS]
    opening = answer.answer(dataset, results.datasets)
    return Chapter(dataset.anchor, dataset.title, opening, sections, len(results.datasets) <= MOST_UNFOLDED)


def write_report(folder: Path, figures: Path | None = None) -> None:
    results = load_results(folder)
    chapters = [
        overview.overview(results),
        *(_chapter(dataset, results) for dataset in results.datasets),
        Chapter("analyses", "The paper's analyses", [analyses.OPENING], [build(results) for build in PAPER_SECTIONS]),
        record.record(results),
    ]
    blocks = (block for chapter in chapters for section in chapter.sections for block in section.blocks)
    write_files(flattened(blocks), figures or folder / "figures")
    write_page(folder / "report.html", "report.html", chapters, private=results.config["show_participants"])
    write_text(folder / "headline.txt", headline_text(results))
