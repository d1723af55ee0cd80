"""Which labels are targets and which are outliers."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from dkrlvoc.errors import InputError, suggest

BENIGN, MALIGNANT = ["AN", "FA", "PT", "TA"], ["DC", "LC", "MC", "PC"]
DEFAULT_TASKS: dict[str, list[dict[str, Any]]] = {
    "breakhis": [
        *({"target": target, "outlier": outlier} for target in BENIGN for outlier in MALIGNANT),
        {"name": "benign_vs_malignant", "target": BENIGN, "outlier": MALIGNANT},
    ],
    "freesurfer": [{"target": "CN", "outlier": "AD"}, {"target": "AD", "outlier": "CN"}],
}
# With no tasks given each label takes its turn as the target, unless there are more than this.
MOST_DEFAULT_TARGETS = 10
# These take the first turn, which the report leads with.
HEALTHY_LABELS = ("benign", "cn", "control", "controls", "hc", "healthy", "normal")


class Task(NamedTuple):
    name: str
    target: tuple[str, ...]
    outlier: tuple[str, ...]

    @property
    def target_name(self) -> str:
        return "+".join(self.target)


def _default_tasks(spec: Mapping[str, Any], labels: list[str]) -> list[dict[str, Any]]:
    if spec["kind"] in DEFAULT_TASKS and labels != ["target"]:
        tasks = DEFAULT_TASKS[spec["kind"]]
        if spec["kind"] == "breakhis" or {"cn", "ad"} & {label.casefold() for label in labels}:
            return tasks
        problem = "its labels include neither CN nor AD"
    elif "target" in labels:
        return [{"target": "target"}]
    elif len(labels) <= MOST_DEFAULT_TARGETS:
        return [{"target": label} for label in sorted(labels, key=lambda name: name.casefold() not in HEALTHY_LABELS)]
    else:
        problem = f"it has {len(labels)} labels"
    raise InputError(
        f"{_label_file(spec)}: {problem} ({', '.join(labels[:12])}). Say which is the target class, as in "
        f"`tasks: [{{target: {labels[0]}}}]`, or rename them with `label_map`."
    )


def _label_file(spec: Mapping[str, Any]) -> str:
    return str(spec.get("labels") or spec.get("path") or spec.get("name"))


def resolve_tasks(spec: Mapping[str, Any], found: Collection[str]) -> list[Task]:
    """The dataset's tasks, in the spelling of the labels `found`. A label that the user named must be among them."""
    labels = sorted(label for label in found if label)
    if not labels:
        raise InputError(f"{_label_file(spec)}: no sample has a label. Check `path`, `id` and `label`.")
    spelling = {label.casefold(): label for label in labels}

    def side(given: Any) -> tuple[str, ...]:
        names = [str(name).strip() for name in (given if isinstance(given, list) else [given])]
        for name in names:
            if "tasks" in spec and name.casefold() not in spelling:
                raise InputError(
                    f"{_label_file(spec)}: no sample has the label '{name}' of `tasks`. {suggest(name, labels)}"
                )
        return tuple(dict.fromkeys(spelling.get(name.casefold(), name) for name in names))

    tasks: list[Task] = []
    for entry in spec.get("tasks") or _default_tasks(spec, labels):
        target = side(entry["target"])
        outlier = side(entry["outlier"]) if "outlier" in entry else tuple(name for name in labels if name not in target)
        name = entry.get("name", f"{'+'.join(target)}_vs_{'+'.join(outlier) if 'outlier' in entry else 'rest'}")
        if set(target) & set(outlier):
            raise InputError(f"`tasks`: {name} has a label on both sides. Remove it from one.")
        if name.casefold() in (task.name.casefold() for task in tasks):
            raise InputError(f"`tasks`: two tasks are named {name}. Remove one, or give it another `name`.")
        tasks.append(Task(name, target, outlier))
    return tasks


def by_target(tasks: list[Task]) -> dict[str, list[Task]]:
    """Tasks with the same targets, which share every fit."""
    families: dict[str, list[Task]] = {}
    for task in tasks:
        families.setdefault(task.target_name, []).append(task)
    return families
