"""The errors that users are meant to read."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

ERROR_PREFIX = "Error: "


class InputError(ValueError):
    """A fault in what the user gave. The message names the file, the cause and the fix; no traceback is shown."""


class NotComputable(ValueError):
    """A method cannot be fitted to these rows. The workflow records the reason and goes on with other tasks."""


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Put the file or dataset that it concerns in front of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error


def suggest(wrong: str, valid: Iterable[str], most: int = 12) -> str:
    """A sentence naming the valid choice nearest to `wrong`, or else the choices."""
    choices = {str(choice).casefold(): str(choice) for choice in valid}
    if close := get_close_matches(str(wrong).casefold(), choices, n=1):
        return f"Did you mean '{choices[close[0]]}'?"
    shown = ", ".join(list(choices.values())[:most])
    return f"Choose from: {shown}{', ...' if len(choices) > most else ''}."
