"""A dataset's settings, in the parts that its jobs take as params. A job reruns when one of its parts changes.

A field has the name of its config key. It holds plain values only, since Snakemake compares no others.
"""

from dataclasses import dataclass, field, fields
from typing import Any, Self

from dkrlvoc.lists import as_list


@dataclass(frozen=True)
class Method:
    """An entry of `methods` or `models`."""

    name: str
    # The user's values for some parameters. The others keep the method's own.
    grid: dict[str, list[Any]] = field(default_factory=dict)
    # The dotted name of a user's own class.
    estimator: str | None = None


@dataclass(frozen=True)
class Splitting:
    """How the samples are divided for training and testing."""

    protocols: list[str]
    test_size: float
    # By protocol.
    repeats: dict[str, int]
    seed: int
    # The splits.tsv of an earlier run; one or more lists of names with their sides; or a list for each side.
    splits: str | list[str] | dict[str, str] | None = None

    # Whether `repeats` of `strict` is a default, of which a large cohort needs fewer.
    fewer_repeats_if_large: bool = False

    def files(self) -> list[str]:
        return list(self.splits.values()) if isinstance(self.splits, dict) else as_list(self.splits or None)


@dataclass(frozen=True)
class Sweep:
    """The `paper` protocol again, at other test shares."""

    test_sizes: list[float]
    repeats: int
    seed: int


@dataclass(frozen=True)
class Fitting:
    """What every method is told, in the evaluation and in saved models."""

    reject: float
    conventions: str
    seed: int
    # What `scale` came to: whether features are z-scored, by feature set and then by `paper` or `strict`.
    scaled: dict[str, dict[str, bool]]
    directions: dict[str, str | int] | None = None
    # The values of C for the paper's kernel methods, where the kind of data has a range of its own.
    penalties: list[float] | None = None

    def is_scaled(self, features: str, protocol: str) -> bool:
        """Whatever is not the paper's protocol, such as a saved model, is prepared as under `strict`."""
        return self.scaled[features]["paper" if protocol == "paper" else "strict"]


@dataclass(frozen=True)
class Sampling:
    """Which of a dataset's samples are studied, and in which tasks."""

    # None takes the default ones.
    tasks: list[dict[str, Any]] | None = None
    max_per_label: dict[str, int] = field(default_factory=dict)
    # Of the draw for `max_per_label`.
    seed: int = 0
    synthetic: bool = False


def _part(part: Any, keys: dict[str, Any]) -> Any:
    return part(**{one.name: keys[one.name] for one in fields(part) if one.name in keys})


@dataclass(frozen=True)
class Settings:
    """All but how the dataset is read, which is its kind's business."""

    sampling: Sampling
    max_excluded: float
    splitting: Splitting
    sweep: Sweep | None
    fitting: Fitting
    methods: list[Method]
    models: list[Method]

    @classmethod
    def of(cls, keys: dict[str, Any]) -> Self:
        """From a dataset's resolved keys, as in resolved_config.yaml."""
        sizes = keys["test_size_sweep"]
        return cls(
            # With nothing to draw, a new seed is no reason to read the data again.
            sampling=_part(Sampling, keys if "max_per_label" in keys else keys | {"seed": 0}),
            max_excluded=keys["max_excluded"],
            splitting=_part(Splitting, keys),
            sweep=Sweep(sizes, keys["repeats"]["paper"], keys["seed"]) if sizes else None,
            fitting=_part(Fitting, keys),
            methods=[Method(**method) for method in keys["methods"]],
            models=[Method(**method) for method in keys["models"]],
        )
