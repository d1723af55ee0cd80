"""Nested plain data and NumPy arrays in one .npz file, without pickle."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dkrlvoc.files import replacing

Array = NDArray[Any]

_HEADER = "header"
_LINK = "__array__"


def save_tree(path: str | Path, tree: Any) -> None:
    """Save dicts, lists, JSON scalars and numeric or text arrays. Tuples come back as lists."""
    arrays: dict[str, Any] = {}
    names: dict[int, str] = {}

    def link(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype == object:
            raise TypeError(f"{type(value).__name__} cannot be saved without pickle")
        name = names.setdefault(id(value), f"array{len(names)}")
        arrays[name] = value
        return {_LINK: name}

    arrays[_HEADER] = np.frombuffer(json.dumps(tree, default=link).encode(), dtype=np.uint8)
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.savez(file, **arrays)


def load_tree(path: str | Path) -> Any:
    with open(path, "rb") as file, np.load(file, allow_pickle=False) as arrays:
        header = arrays[_HEADER].tobytes()
        return json.loads(header, object_hook=lambda node: arrays[node[_LINK]] if _LINK in node else node)
