"""Nested plain data and NumPy arrays in one .npz file, without pickle."""

import json
from functools import cache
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


def arrays_in(tree: Any) -> list[Array]:
    if isinstance(tree, dict | list | tuple):
        return [array for node in (tree.values() if isinstance(tree, dict) else tree) for array in arrays_in(node)]
    return [tree] if isinstance(tree, np.ndarray) else []


def array_bytes(tree: Any) -> int:
    return sum({id(array): array.nbytes for array in arrays_in(tree)}.values())


def load_tree(path: str | Path) -> Any:
    with open(path, "rb") as file, np.load(file, allow_pickle=False) as arrays:
        header = arrays[_HEADER].tobytes()
        read = cache(arrays.__getitem__)
        return json.loads(header, object_hook=lambda node: read(node[_LINK]) if _LINK in node else node)
