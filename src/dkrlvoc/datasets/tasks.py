"""Which labels are targets and which are outliers."""

from collections.abc import Collection
from typing import Any, NamedTuple

from dkrlvoc.datasets.kind import Source
from dkrlvoc.datasets.labels import HEALTHY_LABELS, is_placeholder
from dkrlvoc.errors import InputError, suggest
from dkrlvoc.lists import as_list, group_by

# With no tasks given each label takes its turn as the target, unless there are more than this.
MOST_DEFAULT_TARGETS = 10


class Task(NamedTuple):
    name: str
    target: tuple[str, ...]
    outlier: tuple[str, ...]

    @property
    def target_name(self) -> str:
        return "+".join(self.target)


def _default_tasks(source: Source, labels: list[str]) -> list[dict[str, Any]]:
    try:
        if tasks := source.default_tasks(labels):
            return tasks
        if "target" in labels:
            return [{"target": "target"}]
        if len(labels) > MOST_DEFAULT_TARGETS:
            raise InputError(f"it has {len(labels)} labels")
    except InputError as problem:
        raise InputError(
            f"{source.label_file()}: {problem} ({', '.join(labels[:12])}). Say which is the target class, as in "
            f"`tasks: [{{target: {labels[0]}}}]`, or rename them with `label_map`."
        ) from None
    # The healthy take the first turn, which the report leads with.
    return [{"target": label} for label in sorted(labels, key=lambda name: name.casefold() not in HEALTHY_LABELS)]


def resolve_tasks(source: Source, wanted: list[dict[str, Any]] | None, found: Collection[str]) -> list[Task]:
    """The dataset's tasks, in the spelling of the labels `found`. A label that the user named must be among them."""
    labels = sorted(label for label in found if label)
    if not labels:
        raise InputError(f"{source.label_file()}: no sample has a label. Check `path`, `id` and `label`.")
    spelling = {label.casefold(): label for label in labels}
    # "unknown" is no class unless a task names it. Beside "+", though, "-" is a test's result.
    classes = [label for label in labels if not is_placeholder(label) or (label == "-" and "+" in labels)] or labels

    def side(given: Any) -> tuple[str, ...]:
        names = [str(name).strip() for name in as_list(given)]
        for name in names:
            if wanted and name.casefold() not in spelling:
                raise InputError(
                    f"{source.label_file()}: no sample has the label '{name}' of `tasks`. {suggest(name, labels)}"
                )
        return tuple(dict.fromkeys(spelling.get(name.casefold(), name) for name in names))

    tasks: list[Task] = []
    for entry in wanted or _default_tasks(source, classes):
        target = side(entry["target"])
        rest = tuple(name for name in classes if name not in target)
        outlier = side(entry["outlier"]) if "outlier" in entry else rest
        name = entry.get("name", f"{'+'.join(target)}_vs_{'+'.join(outlier) if 'outlier' in entry else 'rest'}")
        if set(target) & set(outlier):
            raise InputError(f"`tasks`: {name} has a label on both sides. Remove it from one.")
        if name.casefold() in (task.name.casefold() for task in tasks):
            raise InputError(f"`tasks`: two tasks are named {name}. Remove one, or give it another `name`.")
        tasks.append(Task(name, target, outlier))
    return tasks


def pooled_tasks(tasks: list[Task]) -> set[str]:
    """Those that take several others' targets and outliers together, as benign_vs_malignant does with its pairs."""

    def is_part(part: Task, whole: Task) -> bool:
        return set(part.target) < set(whole.target) and set(part.outlier) <= set(whole.outlier)

    return {whole.name for whole in tasks if any(is_part(part, whole) for part in tasks)}


def by_target(tasks: list[Task]) -> dict[str, list[Task]]:
    """Tasks with the same targets, which share every fit."""
    return group_by(tasks, lambda task: task.target_name)
