"""Config keys as dataclass fields, so that a key's type, default and schema stand in one place."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import MISSING, asdict, dataclass, field, fields
from typing import Any, Self

from dkrlvoc.lists import as_list

Schema = dict[str, Any]

TEXT: Schema = {"type": "string", "minLength": 1}
TEXTS: Schema = {"type": "array", "items": TEXT, "uniqueItems": True}
TEXT_OR_TEXTS: Schema = {"type": ["string", "array"], "items": TEXT, "minItems": 1, "minLength": 1}
LABEL_MAP: Schema = {"type": "object", "additionalProperties": {"type": ["string", "integer"]}}
COUNT: Schema = {"type": "integer", "minimum": 1}


def key(schema: Schema, default: Any = None) -> Any:
    """A key that may be left out."""
    return field(default_factory=lambda: deepcopy(default), metadata=schema)


def required(schema: Schema) -> Any:
    return field(metadata=schema)


@dataclass(frozen=True, kw_only=True)
class Keys:
    """A part of the config."""

    @classmethod
    def schema(cls) -> Schema:
        return {
            "required": [one.name for one in fields(cls) if one.default_factory is MISSING],
            "properties": {one.name: dict(one.metadata) for one in fields(cls) if one.metadata},
        }

    @classmethod
    def from_dict(cls, given: Mapping[str, Any]) -> Self:
        """From a mapping that may hold other parts' keys too."""
        return cls(**{one.name: given[one.name] for one in fields(cls) if given.get(one.name) is not None})

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class SheetKeys(Keys):
    """How to read a table or a sheet of labels."""

    id: str | None = key(TEXT)
    group: str | None = key(TEXT)
    sheet: str | int | None = key({"type": ["string", "integer"]})
    separator: str | None = key(TEXT)
    decimal: str | None = key({"enum": [".", ","]})
    encoding: str | None = key(TEXT)
    header_row: int | None = key(COUNT)
    missing_values: list[float | str] | None = key({"type": "array", "items": {"type": ["number", "string"]}})


@dataclass(frozen=True, kw_only=True)
class WithSheets(SheetKeys):
    """Data that may come with sheets of labels, patients and covariates."""

    labels: str | list[str] | None = key(TEXT_OR_TEXTS)

    @property
    def sheets(self) -> list[str]:
        return as_list(self.labels)


@dataclass(frozen=True, kw_only=True)
class Cases(WithSheets):
    """New cases to score: `apply_to`, or the arguments of `predict`."""

    path: list[str] = key(TEXT_OR_TEXTS, [])
    # Where these are left out, they are the training data's. Labels influence no score.
    label: str | None = key(TEXT)
    label_map: dict[str, Any] = key(LABEL_MAP, {})
    # What a model's features came from, if that is the user's. No keys: `apply_to` takes them from `features`.
    function: Any = key({})
    network: Any = key({})
    # The shards of those cases that had jobs of their own.
    extracted: list[str] = key({}, [])
