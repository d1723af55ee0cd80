"""A CSV, TSV or Excel table as a spreadsheet saved it. Columns become text or numbers only when asked for."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.datasets.keys import SheetKeys
from dkrlvoc.datasets.labels import clean_labels, fold
from dkrlvoc.datasets.sheets import numerals
from dkrlvoc.datasets.sheets.layout import cell_text, other_rows, split_at_header
from dkrlvoc.datasets.sheets.saved_rows import Row, check_shape, read_rows
from dkrlvoc.errors import InputError, suggest

_OTHER = {".": ",", ",": "."}


class NotNumeric(InputError):
    """A column holds words or dates."""

    example = ""


class Sheet:
    """The rows below a header. Make one with `read_sheet`."""

    def __init__(self, path: Path, keys: SheetKeys) -> None:
        self.path = path
        # Lines with fewer cells than the header; the rest count as empty.
        self.short_lines: set[int] = set()
        self._decimal = keys.decimal
        if self._decimal not in (None, ".", ","):
            raise InputError(f"{path}: `decimal` must be '.' or ',', not '{self._decimal}'.")
        rows, self._separator = read_rows(path, keys)
        header, rows = split_at_header(path, rows, keys.header_row)
        lines, cells = self._rectangle(rows, len(header))
        others = other_rows(header, cells)
        # Lines that are no samples, such as totals, with the reason for each.
        self.skipped = {lines[row]: reason for row, reason in others.items()}
        self.lines = [line for line in lines if line not in self.skipped]
        cells = np.delete(cells, list(others), axis=0) if others else cells
        self._columns: dict[str, np.ndarray] = {}
        self._repeated: set[str] = set()
        for position, (name, column) in enumerate(zip(header, cells.T, strict=True)):
            if name or any(map(cell_text, column)):
                # pandas gives this name too, so a table that it saved twice has it already.
                name = name or f"Unnamed: {position}" + ".1" * (f"Unnamed: {position}" in header)
                if name in self._columns and (self._columns[name] != column).any():
                    self._repeated.add(name)
                self._columns[name] = column
        self.columns = list(self._columns)
        if not self.lines:
            raise InputError(f"{path} has column names but no rows. Check the file, `sheet` and `header_row`.")

    def __len__(self) -> int:
        return len(self.lines)

    def find(self, *names: str | None) -> str | None:
        """The first of `names` that is a column, ignoring case and stray spaces, as the file spells it."""
        for name in filter(None, names):
            matches = [name] if name in self._columns else self._spellings.get(_loose(name), [])
            if len(matches) > 1:
                raise InputError(f"{self.path}: '{name}' could be the column {' or '.join(matches)}. Rename one.")
            if matches:
                return matches[0]
        return None

    def require(self, name: str, key: str) -> str:
        """The column that the config key `key` names."""
        if (column := self.find(name)) is None:
            raise InputError(
                f"{self.path} has no column '{name}' (key `{key}`). {suggest(name, self.columns)} "
                "If the column names were misread, set `header_row`, `separator` or `encoding`."
            )
        return column

    def text(self, column: str) -> pd.Series:
        """Stripped text, "" where empty."""
        convert = str.strip if self._separator else cell_text
        return pd.Series(list(map(convert, self._cells(column))), name=column, dtype=str)

    def values(self, column: str) -> np.ndarray:
        """Floats, with NaN where a cell is missing and infinity where it is no finite number."""
        cells = self._cells(column)
        if self._separator:
            return numerals.parse(cells, self._decimal_mark(column, cells))
        # A workbook's true numbers have no decimal mark to settle; those stored as text do.
        values = np.array([cell if type(cell) in (float, int) else np.nan for cell in cells], dtype=float)
        if len(typed := np.flatnonzero(np.isnan(values))):
            texts = [cell_text(cells[row]) for row in typed]
            values[typed] = numerals.parse(texts, self._decimal_mark(column, texts))
        return values

    def numbers(self, column: str) -> pd.Series:
        """Floats, NaN where missing. Any other cell is an error."""
        values = self.values(column)
        if len(unread := np.flatnonzero(np.isinf(values))):
            where = f"{self.path}, line {self.lines[unread[0]]}"
            cell = self.text(column).iloc[unread[0]][:60]
            if numerals.is_numeral(cell):
                raise InputError(
                    f"{where}: '{cell}' in column '{column}' is out of range, or has another decimal mark than "
                    "the rest. Correct the cell, or set `decimal`."
                )
            if len(unread) > np.isfinite(values).sum():
                error = NotNumeric(f"{where}: column '{column}' holds text or dates, such as '{cell}', not numbers.")
                error.example = cell
                raise error
            raise InputError(
                f"{where}: '{cell}' in column '{column}' is not a finite number. Correct the cell, or empty it."
            )
        return pd.Series(values, name=column)

    def covariate(self, column: str) -> pd.Series:
        """Numbers if the column is numeric, else text with one spelling for each level."""
        try:
            return self.numbers(column)
        except NotNumeric:
            return clean_labels(self.text(column), None)

    def _cells(self, column: str) -> list[Any]:
        if column in self._repeated:
            raise InputError(f"{self.path} has two different columns named '{column}'. Rename or remove one.")
        return self._columns[column].tolist()

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for column in self.columns:
            spellings.setdefault(_loose(column), []).append(column)
        return spellings

    @cached_property
    def _proven_marks(self) -> set[str | None]:
        tops = (column[: max(50, 100_000 // len(self.columns))] for column in self._columns.values())
        return {numerals.proven_mark(cell for cell in top if isinstance(cell, str)) for top in tops} - {None}

    def _decimal_mark(self, column: str, cells: list[str]) -> str:
        together = "".join(cells)
        if self._decimal or not ("." in together or "," in together):
            return self._decimal or "."
        if mark := numerals.proven_mark(cells[:20]) or numerals.proven_mark(dict.fromkeys(cells)):
            # Beside 2.5, a cell 1,234 may be a slip of the keyboard; beside 2,000.5 it is a thousand.
            grouped = [cell for cell in cells if _OTHER[mark] in cell] if _OTHER[mark] in together else []
            doubtful = numerals.first_doubtful(grouped)
            if doubtful and numerals.proven_mark(grouped) != mark:
                raise self._ambiguous(column, doubtful)
            return mark
        if not (doubtful := numerals.first_doubtful(cells)):
            return "."
        mark = "." if "." in doubtful else ","
        # Spreadsheets write semicolons where the comma is the decimal mark.
        usual = "," if self._separator == ";" else "."
        proven = self._proven_marks
        if _OTHER[mark] not in together:
            if proven == {mark} or (mark == usual and mark in proven) or (mark == usual == "." and not proven):
                return mark
            if proven == {usual} and self._separator:
                return usual
        raise self._ambiguous(column, doubtful)

    def _ambiguous(self, column: str, doubtful: str) -> InputError:
        mark = "." if "." in doubtful else ","
        line = self.lines[self.text(column).tolist().index(doubtful)]
        return InputError(
            f"{self.path}, line {line}: '{doubtful}' in column '{column}' could have a decimal mark or a "
            f"thousands separator. Set `decimal` to '{mark}' for the first, or to '{_OTHER[mark]}' for the second."
        )

    def _rectangle(self, rows: Iterator[Row], width: int) -> tuple[list[int], np.ndarray]:
        # NumPy's strings take a quarter of the memory of Python's.
        dtype = np.dtypes.StringDType() if self._separator else np.dtype(object)
        lines, table = [], [np.empty((0, width), dtype)]
        for line, cells in rows:
            lines.append(line)
            check_shape(self.path, len(lines), width)
            if len(cells) < width:
                self.short_lines.add(line)
            elif any(map(cell_text, cells[width:])):
                raise InputError(
                    f"{self.path}, line {line} has {len(cells)} cells, but there are {width} column names. Name every "
                    "column and quote cells that hold the separator, or set `separator` or `header_row`."
                )
            table.append(np.array([[*cells[:width], *[""] * (width - len(cells))]], dtype))
        return lines, np.concatenate(table)


def _loose(name: str) -> str:
    return fold(name).replace("_", " ")


def read_sheet(path: str | Path, keys: SheetKeys | Mapping[str, Any]) -> Sheet:
    return Sheet(Path(path), keys if isinstance(keys, SheetKeys) else SheetKeys.from_dict(keys))
