"""Where the table lies among a file's rows: below any title, and above any totals or footnotes."""

import datetime
import re
from collections.abc import Iterator, Sequence
from itertools import chain, dropwhile, islice, takewhile
from pathlib import Path
from statistics import median_high
from typing import Any

import numpy as np

from dkrlvoc.datasets.sheets.numerals import is_numeral
from dkrlvoc.datasets.sheets.saved_rows import Row
from dkrlvoc.errors import InputError

HEADER_AGAIN = "repeats the column names"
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


def other_rows(path: Path, header: list[str], lines: list[int], cells: np.ndarray) -> dict[int, str]:
    """The positions of repeated headers, units and notes, with the reason for each. A second table is an error."""
    found: dict[int, str] = {}
    for row in takewhile(lambda row: all(map(_UNIT.fullmatch, _filled(cells[row]))), range(len(cells))):
        found[row] = "gives the columns' units"
    filled = (cells != "").sum(axis=1)
    alone = (filled == 1) & (len(header) > 1)
    for row in takewhile(alone.__getitem__, reversed(range(len(cells)))):
        if re.match(r"[#*(]|(\S+\s+){2}", " ".join(_filled(cells[row]))):
            found[row] = "a note below the table"

    names = {name for name in header if name and not is_numeral(name)}
    # A few columns are enough to find the rows that may be headers.
    suspects = {row for column in cells.T[-3:] for row, cell in enumerate(column.tolist()) if cell in names}
    for row in sorted(suspects):
        if list(map(cell_text, cells[row])) == header:
            found[row] = HEADER_AGAIN
            if row > 1 and alone[row - 1] and _is_title(cells, lines, row - 1, above_header=True):
                raise second_table(path, lines[row - 1])
        elif row and len(names.intersection(_filled(cells[row]))) > max(1, filled[row] / 2):
            raise second_table(path, lines[row - 1] if alone[row - 1] else lines[row])
    full = np.flatnonzero(2 * filled > len(header))
    for row in np.flatnonzero(alone)[:50] if len(header) > 2 and len(full) else ():
        if full[0] < row < full[-1] - 1 and _is_title(cells, lines, row, above_header=False):
            raise second_table(path, lines[row])
    return found


def _is_title(cells: np.ndarray, lines: list[int], row: int, above_header: bool) -> bool:
    """Whether a row's only cell is a title, and not a page number, a comment or a sample without values."""
    column = int(np.argmax(cells[row] != ""))
    text = cell_text(cells[row, column])
    if not re.search(r"[^\W\d_]{2}", text) or re.match(r"(?i)#|(page|seite)\W*\d", text):
        return False
    forms = [re.sub(r"\d+", "0", cell_text(cell)) for cell in cells[max(0, row - 30) : row, column]]
    if re.sub(r"\d+", "0", text) in forms:
        return False
    # A title may have a number too, as in "Patients (n = 15)", but then it has spaces that the names lack.
    is_phrase = " " in text and not any(" " in form for form in forms)
    words_among_numbers = all("0" in form for form in forms) and (is_phrase or not re.search(r"\d", text))
    return above_header or follows_a_gap(lines, row) or (column == 0 and words_among_numbers)


def follows_a_gap(lines: list[int], row: int) -> bool:
    """Whether an empty line lies above a row, in a table that does not have one above every row."""
    return row > 1 and lines[row] - lines[row - 1] > lines[row - 1] - lines[row - 2]


def second_table(path: Path, line: int) -> InputError:
    return InputError(
        f"{path}, line {line}: a second table starts here, and its rows would be taken for more of the first. "
        "Put it in a tab or file of its own, or make one table with a column that tells the two apart (`label`)."
    )
