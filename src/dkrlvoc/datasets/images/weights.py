"""Finding a pretrained network's files, in a folder or by its name on the Hugging Face hub. No code is fetched."""

import hashlib
import re
from importlib.util import find_spec
from pathlib import Path

from dkrlvoc.errors import InputError

_CONFIG = "config.json"
# In the order in which timm prefers them.
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_HUB_NAME = re.compile(r"(?:hf[-_]hub:)?(\w[\w.-]*/\w[\w.-]*)")


def hub_name(network: str) -> str | None:
    """None for a folder."""
    match = _HUB_NAME.fullmatch(network)
    return match[1] if match and not Path(network).exists() else None


def check_network(network: str) -> None:
    """What can be told without loading PyTorch or asking the hub."""
    if not (find_spec("timm") and find_spec("torch")):
        raise InputError(
            f"The network {network} needs PyTorch and timm, which come with the extra `dkrlvoc[networks]`. "
            'In the checkout, run: pip install ".[networks]"'
        )
    if not hub_name(network):
        weight_files(network)


def files_in_folder(network: str) -> list[Path]:
    """The configuration and then the weights, as far as they are there."""
    paths = [Path(network, name).expanduser() for name in (_CONFIG, *_WEIGHTS)]
    return [path for path in paths if path.is_file()][:2]


def weight_files(network: str) -> list[Path]:
    """The configuration and the weights. The hub is asked only for what this machine's cache lacks."""
    if name := hub_name(network):
        return _cached(name) or _download(name)
    files = files_in_folder(network)
    if len(files) < 2 or files[0].name != _CONFIG:
        raise InputError(
            f"{network} is neither a hub name, such as timm/resnet18.a1_in1k, nor a folder that holds {_CONFIG} and "
            f"{' or '.join(_WEIGHTS)}. Check `network`."
        )
    return files


def weights_hash(files: list[Path]) -> str:
    """Of the configuration too, which says how pictures are prepared."""
    both = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            both.update(hashlib.file_digest(file, "sha256").digest())
    return both.hexdigest()


def _cached(name: str) -> list[Path]:
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, _CONFIG)
    files = files_in_folder(str(Path(config).parent)) if isinstance(config, str) else []
    return files if len(files) == 2 else []


def _download(name: str) -> list[Path]:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    try:
        config = Path(hf_hub_download(name, _CONFIG))
        # The cache names each folder by its revision.
        try:
            return [config, Path(hf_hub_download(name, _WEIGHTS[0], revision=config.parent.name))]
        except LocalEntryNotFoundError:
            raise
        except EntryNotFoundError:
            return [config, Path(hf_hub_download(name, _WEIGHTS[1], revision=config.parent.name))]
    except Exception as error:  # The hub's client raises its own errors, and those of its HTTP library.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{name} is no folder here, and could not be fetched from the Hugging Face hub ({cause}). Check the name. "
            "A gated network needs `hf auth login`; without the internet, give a folder with its files."
        ) from error
