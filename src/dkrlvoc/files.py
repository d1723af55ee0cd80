"""Writing files so that an interrupted run leaves no partial one."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

# Each is called with a finished scratch file and the path that it is about to take. A job puts its ledger here.
before_replacing: list[Callable[[Path, Path], None]] = []


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` once the block has finished."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield scratch
        for call in before_replacing:
            call(scratch, path)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def file_name(text: str) -> str:
    """A user's name as one safe part of a path. Different names stay different."""
    return re.sub(
        r"^[.\-+ ]|[. ]$|[^\w+\-. ]", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), text
    )


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
