"""Where the table lies among a file's rows: below any title, and above any totals or footnotes."""

import datetime
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice, takewhile
from pathlib import Path
from statistics import median_high
from typing import Any

import numpy as np

from dkrlvoc.datasets.sheets.numerals import is_numeral
from dkrlvoc.datasets.sheets.saved_rows import Row
from dkrlvoc.errors import InputError

_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "mean", "average", "median"}
# These may be a name or a diagnosis, so they mark a summary only beside one of the above.
_STATISTICS = {"sd", "std", "stdev", "min", "max", "count", "n"}
_LONGEST_FOOTER = 12
_UNIT = re.compile(r"\(.*\)|\[.*\]|-+")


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


def other_rows(header: list[str], cells: np.ndarray) -> dict[int, str]:
    """The positions of the rows that are no samples, with the reason for each."""
    like_header = [row for row, cell in enumerate(cells[:, -1]) if cell_text(cell) == header[-1]]
    found = {row: "repeats the column names" for row in like_header if list(map(cell_text, cells[row])) == header}
    rows = [row for row in range(len(cells)) if row not in found]
    for row in takewhile(lambda row: all(map(_UNIT.fullmatch, _filled(cells[row]))), rows):
        found[row] = "gives the columns' units"
    last = [(row, cells[row]) for row in rows[-_LONGEST_FOOTER:] if row not in found]
    return found | (_footer(last, Counter(map(cell_text, cells[:, 0]))) if len(header) > 1 else {})


def _footer(last: Sequence[Row], first_cells: Counter[Any]) -> dict[int, str]:
    """The totals and notes among the last rows."""
    notes: dict[int, str] = {}
    summaries: dict[int, str] = {}
    for line, cells in reversed(last):
        first, *rest = _filled(cells)
        word = re.sub(r" ?(\(.*\))? ?:?$", "", first[:100]).casefold()
        only_numbers = all(is_numeral(text) or text[0] in "#-" for text in rest)
        # "Average" is a label, and no summary, if other rows have it too.
        elsewhere = first_cells[first] > 1 or sum(first in _filled(row) for _, row in last) > 1
        if word in _TOTALS | _STATISTICS and only_numbers and not elsewhere:
            summaries[line] = word
        elif not rest and (first[0] in "#*(" or len(first.split()) > 2):
            notes[line] = "a note below the table"
        else:
            break
    if _TOTALS.isdisjoint(summaries.values()):
        return notes
    return notes | {line: f"a summary row ({word})" for line, word in summaries.items()}
