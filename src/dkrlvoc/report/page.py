"""Writes report.html, figures/ and headline.txt from a results folder."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context, rcParamsDefault
from PIL.Image import Quantize

from dkrlvoc.files import file_name, write_text
from dkrlvoc.report.blocks import Figure
from dkrlvoc.report.canvas import STYLE
from dkrlvoc.report.results import load_results
from dkrlvoc.report.sections import (
    analyses,
    answer,
    comparison,
    deviations,
    pairs,
    pictures,
    problems,
    record,
    scores,
)
from dkrlvoc.report.summary import headline_text

SECTIONS = (
    answer.answer,
    problems.problems,
    comparison.methods_compared,
    pairs.pairs,
    comparison.protocols_compared,
    scores.scores,
    pictures.pictures,
    deviations.deviations,
    analyses.analyses,
    record.run_time,
    record.record,
)


def _saved(figure: Figure, folder: Path) -> str:
    """Save the figure's file, and return a smaller copy as a data URL."""
    figure.image.save(folder / f"{file_name(figure.name)}.png", compress_level=3)
    copy = BytesIO()
    if figure.photographic:
        figure.image.save(copy, "jpeg", quality=85)
    else:
        indexed = figure.image.quantize(method=Quantize.FASTOCTREE)
        # Quantising leaves the background a shade off the page's white.
        indexed.putpalette([255 if level > 250 else level for level in indexed.getpalette() or ()])
        indexed.save(copy, "png")
    return f"data:image/{'jpeg' if figure.photographic else 'png'};base64,{b64encode(copy.getvalue()).decode()}"


def write_report(folder: Path, figures: Path | None = None) -> None:
    results = load_results(folder)
    # The user's matplotlibrc must not move the fixed margins.
    with rc_context({key: value for key, value in rcParamsDefault.items() if key != "backend"} | STYLE):
        sections = [section for build in SECTIONS if (section := build(results)).blocks]
    (figures := figures or folder / "figures").mkdir(exist_ok=True)
    templates = Environment(
        loader=PackageLoader("dkrlvoc.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"kind": lambda block: type(block).__name__, "saved": lambda figure: _saved(figure, figures)}
    write_text(folder / "report.html", templates.get_template("report.html").render(results=results, sections=sections))
    write_text(folder / "headline.txt", headline_text(results))
