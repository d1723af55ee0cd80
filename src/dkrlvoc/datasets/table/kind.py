"""`kind: table`: a CSV, TSV or Excel file with a row for each sample."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dkrlvoc.datasets.keys import TEXT, TEXT_OR_TEXTS, TEXTS, key, required
from dkrlvoc.datasets.kind import SheetSource


@dataclass(frozen=True, kw_only=True)
class Table(SheetSource):
    kind = "table"
    reader_module = "dkrlvoc.datasets.table.loading"

    path: str = required(TEXT)
    label: str | None = key(TEXT)
    split: str | None = key(TEXT)
    visit: str | None = key(TEXT)
    exclude_columns: list[str] = key(TEXTS, [])
    feature_sets: dict[str, str | list[str]] = key(
        {"type": "object", "minProperties": 1, "additionalProperties": TEXT_OR_TEXTS}, {"all": "*"}
    )
    directions: dict[str, str | int] | None = key(
        {"type": "object", "additionalProperties": {"enum": ["low", "high", "both", -1, 0, 1]}}
    )

    def set_names(self) -> list[str]:
        return list(self.feature_sets)

    def disease_directions(self) -> dict[str, Any] | None:
        return self.directions

    def tables(self) -> list[Path]:
        return [Path(self.path), *super().tables()]
