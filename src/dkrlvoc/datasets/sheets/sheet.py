"""A CSV, TSV or Excel table as a spreadsheet saved it. Columns become text or numbers only when asked for."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dkrlvoc.datasets.keys import Cases, SheetKeys
from dkrlvoc.datasets.labels import fold, plain
from dkrlvoc.datasets.sheets import numerals
from dkrlvoc.datasets.sheets.layout import cell_text, other_rows, split_at_header
from dkrlvoc.datasets.sheets.missing_codes import describe_doubt, in_doubt
from dkrlvoc.datasets.sheets.saved_rows import Row, check_shape, read_rows
from dkrlvoc.datasets.sheets.summaries import summary_rows
from dkrlvoc.errors import InputError, suggest
from dkrlvoc.lists import group_by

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
        self._codes = [plain(code) for code in keys.missing_values or ()]
        # Among new cases, a doubtful code costs only its own row, once the model's ranges are at hand.
        self._stops_at_codes = keys.missing_values is None and not isinstance(keys, Cases)
        rows, self._separator = read_rows(path, keys)
        header, rows = split_at_header(path, rows, keys.header_row)
        lines, cells = self._rectangle(rows, len(header))
        others = other_rows(path, header, lines, cells)
        # Lines that are no samples, such as totals, with the reason for each.
        self.skipped: dict[int, str] = {}
        self.lines = lines
        self._columns: dict[str, np.ndarray] = {}
        self._repeated: set[str] = set()
        for position, (name, column) in enumerate(zip(header, cells.T, strict=True)):
            if name or any(map(cell_text, column)):
                name = name or _made_up_name(position, header)
                if name in self._columns and (self._columns[name] != column).any():
                    self._repeated.add(name)
                self._columns[name] = column
        self.columns = list(self._columns)
        self._skip(others)
        self._skip({row: f"a summary row ({holds})" for row, holds in self._summaries().items()})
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

    def answers(self, column: str) -> pd.Series:
        """The text of labels or categories, "" where it is one of `missing_values`."""
        text = self.text(column)
        return text.mask(text.map(plain).isin(self._codes), "") if self._codes else text

    def values(self, column: str) -> np.ndarray:
        """Floats, with NaN where a cell is missing and infinity where it is no finite number."""
        values = self._as_written(column)
        if self._codes:
            numbers = numerals.parse(self._codes, ".")
            values[np.isin(values, numbers[np.isfinite(numbers)])] = np.nan
            if np.isinf(values).any():
                values[self.answers(column) == ""] = np.nan
        return values

    def refuse_codes(self, columns: Iterable[str], known: Sequence[float] = ()) -> None:
        """Stop if these columns may hold codes for "missing", other than the `known` ones, that nobody has settled."""
        if not self._stops_at_codes:
            return
        doubts = []
        for column in columns:
            values = self.values(column)
            values[np.isin(values, known)] = np.nan
            doubts += [(self.lines[row], values[row], column) for row in np.flatnonzero(in_doubt(values))]
        if doubts:
            line, value, column = doubts[0]
            codes = ", ".join(dict.fromkeys(f"{code:.10g}" for _, code, _ in doubts))
            raise InputError(
                f"{self.path}, line {line}: {describe_doubt(value, column)}, far outside the rest of its column "
                f"(cells in doubt: {len(doubts)}). Set `missing_values: [{codes}]` to read such cells as empty in "
                "every column, or `missing_values: []` if they are measurements."
            )

    def _as_written(self, column: str) -> np.ndarray:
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

    def _skip(self, reasons: dict[int, str]) -> None:
        if reasons:
            self.skipped |= {self.lines[row]: reason for row, reason in reasons.items()}
            self.lines = [line for line in self.lines if line not in self.skipped]
            self._columns = {name: np.delete(cells, list(reasons)) for name, cells in self._columns.items()}

    def _summaries(self) -> dict[int, str]:
        names: list[pd.Series] = []
        numbers: list[np.ndarray] = []
        for position, column in enumerate(name for name in self.columns[:200] if name not in self._repeated):
            some = [cell_text(cell) for cell in self._columns[column][:9]]
            numeric = 2 * sum(map(numerals.is_numeral, some)) > len(some)
            if (position == 0 or (any(some) and not numeric)) and len(names) < 3:
                names.append(self.text(column))
            if numeric and len(numbers) < 8:
                # Whoever asks for an ambiguous column is told about it then.
                with suppress(InputError):
                    numbers.append(self.values(column))
        if not numbers or len(self.columns) < 2:
            return {}
        return summary_rows(names, np.nan_to_num(np.column_stack(numbers), nan=np.nan, posinf=np.nan, neginf=np.nan))

    def _cells(self, column: str) -> list[Any]:
        if column in self._repeated:
            raise InputError(f"{self.path} has two different columns named '{column}'. Rename or remove one.")
        return self._columns[column].tolist()

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        return group_by(self.columns, _loose)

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
        lines, blocks, block = [], [], []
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
            block += [*cells[:width], *[""] * (width - len(cells))]
            if len(block) > 100_000:
                blocks.append(np.array(block, dtype))
                block.clear()
        return lines, np.concatenate([*blocks, np.array(block, dtype)]).reshape(-1, width)


def _made_up_name(position: int, header: list[str]) -> str:
    """pandas gives such names too, so a table that it saved several times has some of them already."""
    names = (f"Unnamed: {position}{f'.{copy}' if copy else ''}" for copy in range(len(header) + 1))
    return next(name for name in names if name not in header)


def _loose(name: str) -> str:
    return fold(name).replace("_", " ")


def read_sheet(path: str | Path, keys: SheetKeys) -> Sheet:
    return Sheet(Path(path), keys)
