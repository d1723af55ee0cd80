"""What is done to plain lists throughout."""

from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key")


def as_list(given: Any) -> list[Any]:
    """Of a config key that takes one value, several or none."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def group_by(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In the order of first appearance. Unlike itertools' groupby, it needs no sorting."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def first_few(items: Collection[object], most: int = 5) -> str:
    """For a message: "a, b and 3 more"."""
    named = ", ".join(map(str, list(items)[:most]))
    return f"{named} and {len(items) - most} more" if len(items) > most else named
