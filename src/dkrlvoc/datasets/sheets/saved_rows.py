"""The rows of a CSV file or a workbook as they were saved, within limits that bound the memory used."""

import csv
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from dkrlvoc.datasets.keys import SheetKeys
from dkrlvoc.datasets.labels import fold
from dkrlvoc.errors import InputError, suggest

MAX_FILE_BYTES = 300_000_000
MAX_UNPACKED_BYTES = 600_000_000
MAX_CELLS = 12_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 100_000

# Separators that are least often part of a cell come first, and win a tie.
_SEPARATORS = "\t;|,"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>]*(?<!/)>')

# A line number and its cells: text, or in a workbook also numbers, dates and booleans.
Row = tuple[int, Sequence[Any]]


def read_rows(path: Path, keys: SheetKeys) -> tuple[Iterator[Row], str | None]:
    """The rows, and the separator if the file is text."""
    if not path.is_file():
        problem = "is a folder, not a table" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {problem}. Check the path; a relative one starts at {Path.cwd()}.")
    _check_limit(path, path.stat().st_size, MAX_FILE_BYTES, "bytes")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path} cannot be opened: you have no permission to read it.")
    with path.open("rb") as file:
        start = file.read(4)
    # By content, since exports named .xls are often text.
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return _workbook_rows(path, keys.sheet, zipped=start.startswith(b"PK")), None
    lines = _lines(path, keys.encoding)
    separator = keys.separator
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0], re.IGNORECASE)):
        lines[0], separator = "", separator or declared[1]
    separator = _SEPARATOR_NAMES.get(separator, separator) if separator else _separator(lines)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{path}: `separator` must be one character, or tab or space, not '{separator}'.")
    return _text_rows(path, lines, separator), separator


def check_shape(path: Path, rows: int, columns: int) -> None:
    _check_limit(path, columns, MAX_COLUMNS, "columns")
    _check_limit(path, rows, MAX_ROWS, "rows")
    _check_limit(path, rows * columns, MAX_CELLS, "cells")


def _check_limit(path: Path, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(
            f"{path} is too large: it has at least {amount:,} {unit}, and the limit is {limit:,}. "
            "Save only the rows and columns that you need, or split it."
        )


def _lines(path: Path, encoding: str | None) -> list[str]:
    from charset_normalizer import from_path

    # A table has too few words for the library's scores of plausibility, which can prefer garbled UTF-8. Given one
    # character to score, it takes UTF-8 wherever the whole file is valid as such.
    encodings = [encoding.lower().removesuffix("-sig")] if encoding else ["utf_8", "utf_16", "utf_32", "cp1252"]
    match = from_path(path, cp_isolation=encodings, steps=1, chunk_size=1, threshold=10, preemptive_behaviour=False)
    if match.best() is None or "\0" in (text := str(match.best())):
        expected = encoding or "UTF-8 or Western"
        raise InputError(f"{path} is neither a workbook nor {expected} text. If it is text, set `encoding`.")
    _check_limit(path, max(text.count("\n"), text.count("\r")) // 2, MAX_ROWS, "rows")
    lines = [line.lstrip("\ufeff") + "\n" for line in re.split(r"\r\n?|\n", text.rstrip("\x1a"))]
    _check_limit(path, max(map(len, lines)), 40 * MAX_COLUMNS, "characters in one line")
    return lines


def _separator(lines: list[str]) -> str:
    lines = [line[:100_000] for line in islice(filter(str.strip, lines), 60)]

    def split_rows(separator: str) -> tuple[int, int]:
        """How many lines it splits, and how many of those into the same number of cells."""
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return widths.total(), max(widths.values(), default=0)

    best = max(_SEPARATORS, key=split_rows)
    return " " if split_rows(best)[0] == 0 and split_rows(" ")[1] == len(lines) else best


def _text_rows(path: Path, lines: list[str], separator: str) -> Iterator[Row]:
    # Padding after a closing quote would fail the strict parser, which is there to catch a quote left open.
    padding = re.compile(rf'" +(?={re.escape(separator)}|$)')
    trimmed = (padding.sub('"', line) if separator != " " and '" ' in line else line for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quotation mark is not closed where its cell ends ({error}). "
            "Correct the line, or set `separator`."
        ) from error


def _workbook_rows(path: Path, wanted: str | int | None, zipped: bool) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if zipped:
            _check_archive(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
            names = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
            if wanted is not None:
                names = [_named_sheet(path, [tab.name for tab in tabs], wanted)]
            elif len(names) > 1:
                names = [name for name in names if book.get_sheet_by_name(name, load_merged_cells=False).height]
            if len(names) > 1:
                raise InputError(
                    f"{path} has several sheets: {', '.join(names)}. Name one with `sheet` "
                    "(--worksheet for `dkrlvoc predict`)."
                )
            if not names:
                return
            sheet = book.get_sheet_by_name(names[0], load_merged_cells=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV, with no password."
        ) from error
    rows = sheet.to_python(skip_empty_area=False)
    # A cell merged down a column, such as a patient beside their visits, holds its value in each of its rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        for cells in rows[top : bottom + 1]:
            if left == right < len(cells):
                cells[left] = rows[top][left]
    margin = (sheet.start or (0, 0))[1]
    yield from ((line, cells[margin:]) for line, cells in enumerate(rows, start=1))


def _named_sheet(path: Path, names: list[str], wanted: str | int) -> str:
    for name in names:
        if fold(name) == fold(wanted):
            return name
    if str(wanted).isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise InputError(f"{path} has no sheet '{wanted}' (key `sheet`). {suggest(str(wanted), names)}")


def _check_archive(path: Path) -> None:
    """Calamine allocates the whole rectangle around a sheet's filled cells, so measure that first."""
    with zipfile.ZipFile(path) as archive:
        _check_limit(path, sum(part.file_size for part in archive.infolist()), MAX_UNPACKED_BYTES, "bytes unpacked")
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(f"{path} is an archive, but no .xlsx workbook. Unpack it, or save it as .xlsx or CSV.")
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            rows = columns = count = 0
            with archive.open(name) as part:
                tail = b""
                while block := part.read(1 << 22):
                    count += block.count(b"</c>")
                    _check_limit(path, count, MAX_CELLS, "cells")
                    if cells := _FILLED_CELL.findall(tail + block):
                        letters, numbers = zip(*cells, strict=True)
                        rows = max(rows, *map(int, set(numbers)))
                        columns = max(columns, *map(_column_number, set(letters)))
                        check_shape(path, rows, columns)
                    tail = block[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
