"""A user's own function from a picture to its features."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from dkrlvoc.arrays import Array
from dkrlvoc.errors import InputError


def import_function(dotted: str) -> Callable[[Array], Any]:
    """From a module in the working folder, or an installed one."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    module, _, name = dotted.rpartition(".")
    try:
        function = getattr(import_module(module), name)
    except Exception as error:  # A user's module can raise anything while it is imported.
        raise InputError(
            f"The function {dotted} cannot be imported ({type(error).__name__}: {error}). Write it as "
            "module.function, with the module installed or in the working folder."
        ) from error
    if not callable(function):
        raise InputError(f"{dotted} is no function. Name one that takes a picture and returns its features.")
    return function


class OwnFunction:
    """Called with pictures, it gives their rows. The first picture's values fill in `columns`."""

    def __init__(self, set_name: str, function: str | Callable[[Array], Any]) -> None:
        self.label = function if isinstance(function, str) else getattr(function, "__name__", "the function")
        self.columns: list[str] = []
        self._set_name = set_name
        self._function = import_function(function) if isinstance(function, str) else function
        # It may not be safe to call from several threads.
        self._turn = threading.Lock()

    def __call__(self, pictures: Sequence[Array]) -> list[Array]:
        rows = []
        for picture in pictures:
            with self._turn:
                names, values = self._describe(picture)
                self.columns[:] = self.columns or names
            if names != self.columns:
                raise InputError(
                    f"{self.label} gave {len(names)} values, and {len(self.columns)} for another image, or named "
                    "them otherwise. It must give the same features for every image."
                )
            rows.append(values)
        return rows

    def probe(self) -> list[float] | None:
        """Its values for a fixed picture, by which a model knows it. None if it refuses that, or is random."""
        rows, columns = np.mgrid[:256, :256]
        dye = (1 + np.sin(rows / 5) * np.cos(columns / 3) + (rows * columns % 7) / 7)[..., None] / 3
        picture = ([240, 200, 230] - dye * [150, 170, 80]).astype(np.uint8)
        try:
            first, second = (np.nan_to_num(self._describe(picture)[1]) for _ in range(2))
        except InputError:
            return None
        return first.tolist() if same_values(first, second) else None

    def _describe(self, picture: Array) -> tuple[list[str], Array]:
        try:
            # A copy, since other feature sets read the picture afterwards.
            given = self._function(picture.copy())
        except Exception as error:
            raise InputError(f"{self.label} failed with {type(error).__name__}: {error}") from error
        names = list(given.keys()) if hasattr(given, "keys") else []
        try:
            values = np.array([given[name] for name in names] if names else given, dtype=np.float32).squeeze()
        except (TypeError, ValueError):
            values = np.empty(0, np.float32)
        if (
            given is None
            or values.ndim > 1
            or not values.size
            or np.isinf(values).any()
            or 0 < len(names) < values.size
        ):
            raise InputError(
                f"{self.label} must return finite numbers (NaN for a missing one), as a list, an array of one row or "
                f"a dict by name. It returned {' '.join(repr(given).split())[:80]}."
            )
        numbered = [f"{self._set_name}_{number + 1}" for number in range(values.size)]
        return list(map(str, names)) or numbered, values.ravel()


def same_values(one: Any, other: Any) -> bool:
    """But for the rounding of another processor."""
    return len(one) == len(other) and np.allclose(one, other, rtol=1e-3, atol=1e-6 * np.abs(one).max())
