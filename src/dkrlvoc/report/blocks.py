"""The parts that a page is made of. They hold plain text, which the template escapes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dkrlvoc.report.drawing.shapes import Panel

UNCALIBRATED = "†"


@dataclass
class Text:
    text: str
    # A CSS class: lead, caution, small or paste.
    style: str = ""


@dataclass
class Heading:
    text: str


@dataclass
class Bullets:
    items: list[str]
    style: str = ""


@dataclass
class Code:
    text: str


@dataclass
class Cell:
    text: str
    detail: str = ""
    # From 0 to 1, for a heat map.
    shade: float | None = None
    # The anchor of a chapter.
    link: str = ""


Row = Sequence[str | Cell]


@dataclass
class Table:
    caption: str
    columns: Sequence[str]
    rows: Sequence[Row]
    # The first columns hold words, and the others numbers.
    word_columns: int = 1
    # A header row above `columns`: titles, and how many columns each spans.
    groups: Sequence[tuple[str, int]] = ()
    strong_rows: Sequence[int] = ()
    # Its LaTeX file in figures/, if it has one, without the suffix.
    name: str = ""

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in self.rows]

    @property
    def full_caption(self) -> str:
        marked = any(isinstance(cell, Cell) and cell.text.endswith(UNCALIBRATED) for row in self.rows for cell in row)
        return f"{self.caption} {UNCALIBRATED} Uncalibrated for new patients." if marked else self.caption


@dataclass
class Figure:
    caption: str
    panels: list[Panel]
    # Its files in figures/, without the suffix, and the title that they carry.
    name: str = ""
    title: str = ""
    # Of the rows that its panels stand in, where there is room.
    width: float = 1000


@dataclass
class Fold:
    title: str
    blocks: list["Block"]
    unfolded: bool = False


Block = Text | Heading | Bullets | Code | Table | Figure | Fold


@dataclass
class Section:
    """An entry of the menu. It is left out if it has no blocks."""

    key: str
    title: str
    blocks: list[Block]
    unfolded: bool = False
    # A few words beside the title, which are seen while it is folded.
    gist: str = ""


@dataclass
class Chapter:
    """A dataset, a patient or another main part of a page: what is seen at once, and then its sections."""

    anchor: str
    title: str
    opening: list[Block]
    sections: Sequence[Section] = ()
    unfolded: bool = True


def introduced(opening: Sequence[Block], blocks: Sequence[Block]) -> list[Block]:
    """An introduction to nothing is left out."""
    return [*opening, *blocks] if blocks else []


def folded(title: str, blocks: Sequence[Block]) -> list[Block]:
    return [Fold(title, list(blocks))] if blocks else []


def flattened(blocks: Iterable[Block]) -> list[Block]:
    """With each fold's blocks in its place."""
    return [inner for block in blocks for inner in (flattened(block.blocks) if isinstance(block, Fold) else [block])]
