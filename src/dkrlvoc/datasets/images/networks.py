"""A pretrained network's embedding of pictures, through timm. Only datasets that name a network import this."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from threadpoolctl import ThreadpoolController

from dkrlvoc.arrays import Array
from dkrlvoc.errors import InputError

# The pixels in one batch: as many as 8 tiles of 224 × 224 keep a processor busy, and 64 a GPU.
_BATCH_PIXELS = {"cpu": 8 * 224**2, "cuda": 64 * 224**2, "mps": 64 * 224**2}
# Most convolutional networks halve a picture five times.
_SMALLEST_INPUT = 32


class Network:
    """Called with pictures, it gives the mean embedding of each one's tiles."""

    def __init__(self, folder: Path, options: Mapping[str, Any]) -> None:
        self._device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
        self._thread_pools = ThreadpoolController()
        try:
            # timm builds only its own architectures, and reads weights without unpickling code.
            self._model = timm.create_model(f"local-dir:{folder}", pretrained=True, num_classes=0, **options)
            self._model.eval().to(self._device)
            config = timm.data.resolve_model_data_config(self._model)
            self._mean, self._std = (
                255 * torch.tensor(config[key], device=self._device)[:, None, None] for key in ("mean", "std")
            )
            self._tile = tuple(config["input_size"][1:])
            self._smallest = self._smallest_input(self._model.pretrained_cfg)
            self.n_values = self._embed([np.zeros((*self._tile, 3), np.uint8)]).shape[1]
        except Exception as error:  # A folder that is not timm's can fail at any step.
            cause = " ".join(str(error).split())[:300]
            raise InputError(
                f"timm cannot load the network in {folder} ({type(error).__name__}: {cause}). If its page passes "
                "arguments to `create_model`, give them in `options`. Other libraries' networks need a `function`."
            ) from error

    def __call__(self, pictures: Sequence[Array]) -> Array:
        by_shape = defaultdict(list)
        for row, picture in enumerate(pictures):
            for tile in cut_for_network(picture, self._tile, self._smallest):
                by_shape[tile.shape].append((row, tile))
        sums, counts = np.zeros((len(pictures), self.n_values)), np.zeros((len(pictures), 1))
        for (height, width, _), members in by_shape.items():
            size = max(1, _BATCH_PIXELS[self._device] // (height * width))
            for start in range(0, len(members), size):
                rows, tiles = zip(*members[start : start + size], strict=True)
                np.add.at(sums, list(rows), self._embed(tiles))
                np.add.at(counts, list(rows), 1)
        return sums / counts

    def _smallest_input(self, config: Mapping[str, Any]) -> tuple[int, ...]:
        # A transformer drops the pixels beyond its last whole patch, or refuses them.
        if config.get("fixed_input_size") or hasattr(self._model, "patch_embed"):
            return self._tile
        return tuple(config.get("min_input_size") or (_SMALLEST_INPUT,) * 2)[-2:]

    def _embed(self, tiles: Sequence[Array]) -> Array:
        # The workers have a core each. PyTorch sets a thread's limit at its first call, which must precede ours.
        torch.get_num_threads()
        with self._thread_pools.limit(limits=1, user_api="openmp"), torch.inference_mode():
            batch = torch.from_numpy(np.stack(tiles)).to(self._device).permute(0, 3, 1, 2)
            embedded = self._model((batch - self._mean) / self._std)
            # Some transformers give a vector for each patch, after one for the whole tile.
            return (embedded[:, 0] if embedded.ndim == 3 else embedded).float().cpu().numpy()


def cut_for_network(picture: Array, tile: Sequence[int], smallest: Sequence[int]) -> Iterator[Array]:
    """Tiles spread evenly from edge to edge, and never resized. A picture that is too small is mirrored outwards."""
    lacking = [(0, max(0, least - side)) for side, least in zip(picture.shape[:2], smallest, strict=True)]
    picture = np.pad(picture, [*lacking, (0, 0)], mode="symmetric")
    starts = []
    for side, step in zip(picture.shape[:2], tile, strict=True):
        # A thin strip is not worth another row of tiles.
        count, room = max(1, math.ceil(side / step - 0.15)), max(0, side - step)
        starts.append(np.linspace(0, room, count).astype(int) if count > 1 else np.array([room // 2]))
    for top, left in product(*starts):
        yield picture[top : top + tile[0], left : left + tile[1]]
