"""Where the table lies among a file's rows: below any title, and above any totals or footnotes."""

import datetime
import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from statistics import median_high
from typing import Any

from dkrlvoc.errors import InputError
from dkrlvoc.readers.grids import Row
from dkrlvoc.readers.numerals import is_numeral

_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|median|sd|std|stdev|min|max|count)( ?\(.*\))? ?:?",
    re.IGNORECASE,
)


def cell_text(cell: Any) -> str:
    """A cell as a spreadsheet shows it."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell).strip()


def _filled(cells: Sequence[Any]) -> list[str]:
    return [text for text in map(cell_text, cells) if text]


def split_at_header(path: Path, rows: Iterator[Row], header_row: int | None) -> tuple[list[str], Iterator[Row]]:
    """The header's cells, and the rows below it that are not blank."""
    rows = (row for row in rows if any(map(cell_text, row[1])))
    if header_row:
        rows = dropwhile(lambda row: row[0] < header_row, rows)
    top = list(islice(rows, 60))
    if header_row and (not top or top[0][0] != header_row):
        raise InputError(f"{path}: line {header_row} is empty. Set `header_row` to the line of the column names.")
    if not top:
        raise InputError(f"{path} is empty. It needs a row of column names, and a row for each sample.")
    at = 0 if header_row else _header_position(path, top)
    return [" ".join(cell_text(cell).split()) for cell in top[at][1]], chain(top[at + 1 :], rows)


def _header_position(path: Path, top: list[Row]) -> int:
    filled = [_filled(cells) for _, cells in top]
    typical = median_high(map(len, filled[len(top) // 2 :]))
    # The column of row names often has no name of its own.
    widths = [
        len(texts) + (len(texts) == len(cells) - 1 and not cell_text(cells[0]))
        for texts, (_, cells) in zip(filled, top, strict=True)
    ]
    at = next(position for position, width in enumerate(widths) if 2 * width > typical)
    for below in range(at + 1, len(top) - 1):
        if any(map(is_numeral, filled[below])):
            break
        # A wider row of words above the first numbers: what came before it was a title.
        if widths[below] > widths[at] and any(map(is_numeral, filled[below + 1])):
            at = below
    numerals = [text for text in filled[at] if is_numeral(text)]
    numbered = len(numerals) > 2 and numerals == [str(n) for n in range(len(numerals))]
    if 2 * len(numerals) >= len(filled[at]) and not numbered:
        raise InputError(
            f"{path}, line {top[at][0]}: expected column names, but found numbers such as {numerals[0]}. "
            "Add a row of names, or set `header_row` to the line that holds them."
        )
    return at


def summary_word(cells: Sequence[Any]) -> tuple[int, str] | None:
    """The position and text of a row's first cell, if that is a word like Total and only numbers follow."""
    first, *rest = _filled(cells)
    if _SUMMARY.fullmatch(first) and all(is_numeral(text) or text[0] in "#-" for text in rest):
        return [cell_text(cell) for cell in cells].index(first), first
    return None


def is_footnote(cells: Sequence[Any]) -> bool:
    """Whether a row is one sentence or comment, alone in its line."""
    first, *rest = _filled(cells)
    return not rest and (first[0] in "#*(" or len(first.split()) > 2)
