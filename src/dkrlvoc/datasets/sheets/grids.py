"""The rows of a CSV file or a workbook as they were saved, within limits that bound the memory used."""

import csv
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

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

Row = tuple[int, Sequence[Any]]


@dataclass
class Grid:
    """Each row with its line number. Cells are text, or in a workbook also numbers, dates and booleans."""

    rows: Iterator[Row]
    # None for a workbook.
    separator: str | None


def read_grid(path: Path, options: Mapping[str, Any]) -> Grid:
    if not path.is_file():
        problem = "is a folder, not a table" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {problem}. Check the path; a relative one starts at {Path.cwd()}.")
    _check_limit(path, path.stat().st_size, MAX_FILE_BYTES, "bytes")
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    # By content, since exports named .xls are often text.
    if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return Grid(_workbook_rows(path, options.get("sheet"), zipped=start.startswith(b"PK")), None)
    return _text_grid(path, options)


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


def _text_grid(path: Path, options: Mapping[str, Any]) -> Grid:
    encoding = options.get("encoding") or _encoding(path)
    top = [line[:100_000] for line in islice(filter(str.strip, _lines(path, encoding)), 60)]
    declared = re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', top[0], re.IGNORECASE) if top else None
    separator = options.get("separator") or (declared[1] if declared else _separator(top))
    separator = _SEPARATOR_NAMES.get(separator, separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{path}: `separator` must be one character, or tab or space, not '{separator}'.")
    rows = _text_rows(path, encoding, separator)
    return Grid((row for row in rows if not (declared and row[1][0].lower().startswith("sep="))), separator)


def _encoding(path: Path) -> str:
    from charset_normalizer import from_path

    # A table has too few words for the library's scores of plausibility, which can prefer garbled UTF-8. Given one
    # character to score, it takes UTF-8 wherever the whole file is valid as such.
    match = from_path(
        path,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=10,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(f"{path} is neither a workbook nor UTF-8 or Western text. If it is text, set `encoding`.")
    return match.encoding


def _lines(path: Path, encoding: str) -> Iterator[str]:
    longest = 40 * MAX_COLUMNS
    try:
        with path.open(encoding=encoding) as file:
            while line := file.readline(longest + 1):
                _check_limit(path, len(line), longest, "characters in one line")
                if "\0" in line:
                    raise InputError(f"{path} is not a CSV, TSV or Excel file. If it is text, set `encoding`.")
                yield line.lstrip("\ufeff").rstrip("\x1a")
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{path} cannot be read as {encoding} ({error}). Set `encoding`, such as cp1250.") from error


def _separator(lines: list[str]) -> str:
    def split_rows(separator: str) -> tuple[int, int]:
        """How many lines it splits, and how many of those into the same number of cells."""
        rows = (next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return widths.total(), max(widths.values(), default=0)

    best = max(_SEPARATORS, key=split_rows)
    return " " if split_rows(best)[0] == 0 and split_rows(" ")[1] == len(lines) else best


def _text_rows(path: Path, encoding: str, separator: str) -> Iterator[Row]:
    # Padding after a closing quote would fail the strict parser, which is there to catch a quote left open.
    padding = re.compile(rf'" +(?={re.escape(separator)}|$)')
    lines = (padding.sub('"', line) if separator != " " and '" ' in line else line for line in _lines(path, encoding))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if cells:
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
            if wanted is None:
                names = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
                if len(names) > 1:
                    names = [name for name in names if book.get_sheet_by_name(name, load_merged_cells=False).height]
                if len(names) > 1:
                    raise InputError(
                        f"{path} has several sheets: {', '.join(names)}. Name one with `sheet` "
                        "(--worksheet for `dkrlvoc predict`)."
                    )
            else:
                names = [_named_sheet(path, [tab.name for tab in tabs], wanted)]
            if not names:
                return
            sheet = book.get_sheet_by_name(names[0], load_merged_cells=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(
            f"{path} cannot be read as a workbook ({error}). Save it again as .xlsx or CSV, with no password."
        ) from error
    if sheet.height:
        yield from _unmerged(sheet.iter_rows(), sheet.merged_cell_ranges or [], (sheet.start or (0, 0))[1])


def _unmerged(rows: Iterator[list[Any]], merges: Sequence[Any], first_column: int) -> Iterator[Row]:
    """A cell merged down a column, such as a patient beside their visits, holds its value in each of its rows."""
    starting: dict[int, dict[int, int]] = {}
    for (top, left), (bottom, right) in merges:
        if left == right:
            starting.setdefault(top, {})[left - first_column] = bottom
    running: dict[int, tuple[int, Any]] = {}
    for index, cells in enumerate(rows):
        for column, bottom in starting.get(index, {}).items():
            if 0 <= column < len(cells):
                running[column] = bottom, cells[column]
        for column, (bottom, value) in running.items():
            if index <= bottom:
                cells[column] = value
        yield index + 1, cells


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
