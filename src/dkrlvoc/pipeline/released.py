"""Recognises the results of version 0.1, which kept no ledger."""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from dkrlvoc.pipeline.ledger import RECORDS, Ledger, checksum, is_log

# A log is as old as its job's start. A result that is this much younger than every log was changed by someone else.
LAST_JOB_SECONDS = 600
STARTS: dict[str, bytes | tuple[bytes, ...]] = {
    ".tsv": (b"dataset\t", b"protocol\t", b"sample\t", b"software\t", b"task", b"file\trole\t"),
    ".json": b'{\n "name": ',
    ".yaml": b"output: ",
    ".html": b"<!DOCTYPE html>",
}
TITLE = b"<title>One-class classification report</title>"


def _looks_written(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1000).lstrip()
    return start.startswith(STARTS.get(path.suffix, b"")) and (path.suffix != ".html" or TITLE in start)


def _log_of(name: Path) -> str:
    """Of the job that wrote a result, or else of one that came before it."""
    if len(name.parts) > 1 and name.parts[0] != "figures":
        return f"{name.parts[0]}/{'apply' if name.name.startswith('new_cases') else '*'}.log"
    return "summarise.log" if name.suffix in (".tsv", ".yaml") else "report.log"


def released_files(output: Path, found: list[Path], is_output: Callable[[Path], bool]) -> list[Path]:
    files = [path for path in found if path.is_file() and not path.is_symlink()]
    logs = {path for path in files if is_output(path) and is_log(path)}
    if (output / RECORDS).exists() or not logs:
        return []
    lists = [path for path in files if path.name == ".contents"]
    listed = {path.parent / name for path in lists for name in json.loads(path.read_bytes())}
    end = max(log.stat().st_mtime for log in logs) + LAST_JOB_SECONDS
    return [
        path
        for path in files
        if (path in listed or (is_output(path) and path not in logs))
        and logs.intersection((output / "logs").glob(_log_of(path.relative_to(output))))
        and ("work" in path.relative_to(output).parts or (path.stat().st_mtime < end and _looks_written(path)))
    ]


def start_ledger(output: Path, released: list[Path]) -> None:
    """All at once, since a folder with a ledger is not examined again."""
    if not (output / RECORDS).exists():
        output.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=output) as scratch:
            (draft := Ledger(Path(scratch))).records.mkdir()
            for path in released:
                (note := draft.note(scratch / path.relative_to(output))).parent.mkdir(parents=True, exist_ok=True)
                note.write_text(checksum(path))
            draft.records.rename(output / RECORDS)
