"""Finds the slips in a config file's text that YAML passes over, or reports without saying where."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import yaml

from dkrlvoc.errors import InputError, about

# White space that YAML does not take for a space. Text pasted from a web page or a word processor is full of it.
ODD_SPACE = r"(?:[^\S \r\n]|\u200b)"
# Within a name it may be meant. At either end, or after a colon, a comma or a dash, it stands for a space.
_MISPLACED = re.compile(rf"(?:^-?|[:,] *){ODD_SPACE}|{ODD_SPACE}$")


def _odd_space(line: int, text: str) -> InputError:
    name = unicodedata.name(re.findall(ODD_SPACE, text)[0], "tab").lower()
    return InputError(f"line {line + 1} has a {name}, which looks like a space but is none to YAML. Type spaces there.")


def _nodes(node: yaml.Node, seen: set[int]) -> Iterator[yaml.Node]:
    if id(node) not in seen:
        seen.add(id(node))
        yield node
        for child in node.value if isinstance(node, yaml.CollectionNode) else ():
            for part in child if isinstance(child, tuple) else [child]:
                yield from _nodes(part, seen)


def _check_keys(mapping: yaml.MappingNode) -> None:
    lines: dict[str, int] = {}
    for key, _ in mapping.value:
        name, line = str(key.value), key.start_mark.line + 1
        if name in lines and name != "<<":
            raise InputError(f"'{name}' is named twice, on lines {lines[name]} and {line}. Rename or remove one.")
        lines[name] = line


def _check(path: str | Path) -> None:
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        root = yaml.compose(text, yaml.SafeLoader)
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        # The parser may stumble only some lines after the cause.
        for number, before in reversed(list(enumerate(text.split("\n")[: line + 1]))):
            if re.search(ODD_SPACE, re.sub(r"""#.*|"[^"]*"|'[^']*'""", "", before)):
                raise _odd_space(number, before) from None
        raise InputError(f"line {line + 1} is not valid YAML: {error.problem}. Check its indentation.") from None
    except yaml.YAMLError as error:
        raise InputError(f"is not valid YAML: {str(error).splitlines()[0]}.") from None
    for node in _nodes(root, set()):
        if isinstance(node, yaml.ScalarNode) and not node.style and _MISPLACED.search(node.value):
            raise _odd_space(node.start_mark.line, node.value)
        if isinstance(node, yaml.MappingNode):
            _check_keys(node)
    if not isinstance(root, yaml.MappingNode):
        raise InputError("holds no keys. Start it with `datasets:`.")


def check_yaml(path: str | Path) -> None:
    with about(path):
        _check(path)
