"""Result tables: tab-separated UTF-8 in which users' text stays text."""

import re
from pathlib import Path

import pandas as pd

from dkrlvoc.files import replacing

# Columns that are text whatever they look like, so that 007 is not 7 and NA is not missing.
TEXT_COLUMNS = {
    "dataset", "task", "target", "features", "feature", "method", "sample", "label", "group", "fold",
    "status", "reason", "source", "caption", "note", "deviations", "most_unusual_sample", "covariate", "subgroup",
    "statement", "called_on",
}  # fmt: skip

SEPARATORS = {".tsv": "\t", ".txt": "\t", ".csv": ","}

# A spreadsheet runs a cell that starts like this, unless it is a plain number. An apostrophe in front stops
# that; apostrophes already there count too, so that reading can undo it.
_FORMULA = re.compile(r"(?![+-]?\d+(\.\d+)?(e[+-]?\d+)?$)'*\s*[=+\-@]")


def _escape(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # The writer quotes a cell with a line feed, but would let a lone carriage return end the row.
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return "'" + cell if _FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell[1:]) else cell


def write_tsv(table: pd.DataFrame, path: str | Path, float_format: str | None = None) -> None:
    safe = table.copy(deep=False)
    for name in table.select_dtypes(exclude=["number", "bool"]):
        changed = {
            cell: _escape(cell) for cell in table[name].unique() if isinstance(cell, str) and _escape(cell) != cell
        }
        if changed:
            safe[name] = table[name].astype(object).replace(changed)
    with replacing(path) as scratch:
        safe.rename(columns=_escape).to_csv(
            scratch,
            sep=SEPARATORS.get(Path(path).suffix.lower(), "\t"),
            index=False,
            float_format=float_format,
            lineterminator="\n",
        )


def read_tsv(path: str | Path, as_text: bool = False) -> pd.DataFrame:
    """Read a table that `write_tsv` wrote. Empty cells are "" in TEXT_COLUMNS and NaN elsewhere.

    `as_text` makes every column a text column, so that a table can be passed on digit for digit.
    """
    table = pd.read_csv(
        path,
        sep="\t",
        dtype=str if as_text else dict.fromkeys(TEXT_COLUMNS, str),
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
    )
    for name in table if as_text else TEXT_COLUMNS.intersection(table):
        text = table[name].fillna("")
        table[name] = text.replace({cell: unescape(cell) for cell in text.unique() if cell.startswith("'")})
    return table.rename(columns=unescape)
