"""Every feature set of images behind one call, from a batch of pictures to a matrix."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dkrlvoc.arrays import Array
from dkrlvoc.datasets.images.features.registry import IMAGE_FEATURES, image_feature_set
from dkrlvoc.datasets.images.own_function import OwnFunction, import_function, same_values
from dkrlvoc.datasets.images.pixels import as_rgb
from dkrlvoc.datasets.images.weights import check_network, hub_name, weight_files, weights_hash
from dkrlvoc.errors import InputError


@dataclass
class FeatureSet:
    """Called with uint8 RGB arrays of any sizes, from any thread, it gives a float32 row for each."""

    name: str
    compute: Callable[[Sequence[Array]], Any]
    # A user's function tells them with its first picture.
    columns: list[str]
    # What a model records of a set that is not built in, to recognise it again.
    origin: dict[str, Any] = field(default_factory=dict)

    def __call__(self, pictures: Sequence[Array]) -> Array:
        rows = self.compute(pictures) if len(pictures) else []
        return np.asarray(rows, dtype=np.float32).reshape(len(pictures), len(self.columns))


def features_by_set(sets: Sequence[FeatureSet], pictures: Sequence[Array]) -> dict[str, Array]:
    """Among the built-in sets, values of one name are the same values, and need computing only once."""
    found: dict[str, Array] = {}
    largest_first = sorted(sets, key=lambda one: -len(one.columns))
    for number, part in enumerate(largest_first):
        earlier = (one for one in largest_first[:number] if not one.origin and not part.origin)
        if whole := next((one for one in earlier if set(part.columns) < set(one.columns)), None):
            position = {name: column for column, name in enumerate(whole.columns)}
            found[part.name] = found[whole.name][:, [position[name] for name in part.columns]]
        else:
            found[part.name] = part(pictures)
    return found


def check_entries(entries: Sequence[str | Mapping[str, Any]]) -> None:
    """Quick checks of `features`, before any long work."""
    # The names become those of files, whose case some systems ignore.
    taken = set(IMAGE_FEATURES)
    for entry in (entry for entry in entries if not isinstance(entry, str)):
        if entry["name"].casefold() in taken:
            raise InputError(f"`features`: the name '{entry['name']}' is taken by another feature set. Change it.")
        taken.add(entry["name"].casefold())
        if "network" in entry:
            check_network(entry["network"])
        else:
            import_function(entry["function"])


def open_feature_set(entry: str | Mapping[str, Any]) -> FeatureSet:
    """From an entry of `features`."""
    if isinstance(entry, str):
        compute, columns = image_feature_set(entry)
        return FeatureSet(entry, lambda pictures: list(map(compute, pictures)), columns)
    if "network" in entry:
        return _open_network(entry["name"], entry["network"], entry.get("options", {}))
    own = OwnFunction(entry["name"], entry["function"])
    return FeatureSet(entry["name"], own, own.columns, {"function": own.label, "probe": own.probe()})


def reopen_feature_set(name: str, origin: Mapping[str, Any], told: Mapping[str, Any]) -> FeatureSet:
    """The set that a model was trained on. `told` has the user's `function` or `network`: a model runs no code."""
    if spare := [key for key in ("function", "network") if told.get(key) and key not in origin]:
        raise InputError(f"This model's features, `{name}`, come from no {spare[0]}. Leave out `--{spare[0]}`.")
    if "function" in origin:
        return _reopen_function(name, origin, told.get("function"))
    if "network" not in origin:
        return open_feature_set(name)
    if not (network := told.get("network") or origin["network"]):
        raise InputError(
            f"This model's network, `{name}`, was loaded from a folder. Name that folder with `--network`."
        )
    return _open_network(name, str(network), origin["options"], origin["sha256"])


def _open_network(name: str, network: str, options: Mapping[str, Any], expected: str | None = None) -> FeatureSet:
    check_network(network)
    files = weight_files(network)
    sha256 = weights_hash(files)
    if expected and sha256 != expected:
        raise InputError(
            f"{network} has other weights than the model was trained with (SHA-256 {sha256[:12]}, not "
            f"{expected[:12]}). Name a folder with the original files in `--network`, or train the model again."
        )
    from dkrlvoc.datasets.images.networks import Network

    embed = Network(files[0].parent, options)
    columns = [f"{name}_{number + 1}" for number in range(embed.n_values)]
    # A model holds no path.
    return FeatureSet(name, embed, columns, {"network": hub_name(network), "sha256": sha256, "options": dict(options)})


def _reopen_function(name: str, origin: Mapping[str, Any], function: Any) -> FeatureSet:
    if not function:
        raise InputError(
            f"This model's features come from the function {origin['function']}, and a model runs no code by itself. "
            "If you trust that function, name it with `--function` (in Python, `function=`)."
        )
    opened = open_feature_set({"name": name, "function": function})
    if origin["probe"] is None:
        same = opened.origin["function"].rpartition(".")[2] == origin["function"].rpartition(".")[2]
    else:
        same = same_values(origin["probe"], opened.origin["probe"] or [])
    if not same:
        raise InputError(
            f"{opened.origin['function']} does not give the features that {origin['function']} gave when the model "
            "was trained. Name that function as it was then, or train the model again."
        )
    return opened


def image_features(image: ArrayLike, name: str) -> Array:
    """The values of a built-in feature set, such as "wavelet", in the order of the columns of its table.

    `image` is grey (height, width), RGB or RGBA (height, width, 3 or 4), as bytes or as floats from 0 to 1.
    """
    return open_feature_set(name)([as_rgb(image)])[0]
