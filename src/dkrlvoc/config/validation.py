"""Checks a config against its schema, and says what is wrong in the user's terms."""

from collections.abc import Mapping, Sequence
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from dkrlvoc.config.bundle import bundled_yaml
from dkrlvoc.errors import InputError, suggest

# Each kind of dataset by its name: subclasses of datasets.kind.Source, a package that stands on this one.
Kinds = Mapping[str, Any]

_TYPES = {
    "string": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list, such as [a, b]",
    "object": "a mapping, such as {a: b}",
}


def plain(value: Any, where: Sequence[object] = ()) -> Any:
    """JSON types only, with text keys. A key left empty counts as absent, except in a grid's list of values."""
    if isinstance(value, Mapping):
        if any(isinstance(key, bool) for key in value):
            raise config_error(where, "YAML reads yes, no, on and off as true or false. Put such a key in quotes.")
        if len(set(map(str, value))) < len(value):
            raise config_error(where, "a key is named twice, with and without quotes. Rename or remove one.")
        return {str(key): plain(item, [*where, key]) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [plain(item, where) for item in value]
    return value if isinstance(value, str | int | float | None) else str(value)


def config_error(where: Sequence[object], problem: str) -> InputError:
    return InputError(f"`{'.'.join(map(str, where))}`: {problem}" if where else problem)


def _explain(error: ValidationError) -> str:
    value, rule, schema = error.instance, error.validator, error.schema
    if rule == "additionalProperties":
        unknown = next(key for key in value if key not in schema["properties"])
        return f"unknown key '{unknown}'. {suggest(unknown, schema['properties'], most=40)}"
    if rule == "required":
        return f"the key '{next(key for key in schema['required'] if key not in value)}' is missing. Add it."
    if rule == "enum":
        return f"'{value}' is not allowed. {suggest(value, schema['enum'])}"
    if rule == "type":
        wanted = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
        hint = " Put it in quotes to make it text." if "string" in wanted and not isinstance(value, list | dict) else ""
        return f"must be {' or '.join(_TYPES[name] for name in wanted)}; got {value!r}.{hint}"
    return f"{error.message}."


def _check(value: Any, schema: dict[str, Any], where: Sequence[object]) -> None:
    # A misspelt key also makes a required one go missing; the misspelling is the news.
    errors = sorted(
        Draft202012Validator(schema).iter_errors(value), key=lambda error: error.validator != "additionalProperties"
    )
    if errors:
        raise config_error(
            [*where, *(part for part in errors[0].absolute_path if isinstance(part, str))], _explain(errors[0])
        )


def validate(config: dict[str, Any], kinds: Kinds) -> None:
    schema = bundled_yaml("workflow/schemas/config.schema.yaml")
    _check(config, schema, [])
    for name, dataset in config["datasets"].items():
        where = ["datasets", name]
        _check(dataset, {"type": "object", "required": ["kind"], "properties": {"kind": {"enum": list(kinds)}}}, where)
        own = kinds[dataset["kind"]].schema()
        keys = own["properties"] | schema["$defs"]["dataset"]
        _check(dataset, own | {"properties": keys, "additionalProperties": False}, where)
