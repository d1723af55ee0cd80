"""Chapters as one HTML file that needs no other."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from dkrlvoc.files import write_text
from dkrlvoc.report.blocks import Chapter
from dkrlvoc.report.drawing import svg


def write_page(path: Path, template: str, chapters: Sequence[Chapter], **values: object) -> None:
    templates = Environment(
        loader=PackageLoader("dkrlvoc.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"type": lambda block: type(block).__name__, "svg": svg.inline}
    write_text(path, templates.get_template(template).render(chapters=chapters, **values))
