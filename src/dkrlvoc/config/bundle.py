"""Where the Snakefile and its folders are: inside an installed wheel, or at the root of a checkout."""

from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]


def bundled_yaml(relative: str) -> dict[str, Any]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load((ROOT / relative).read_text(encoding="utf-8"), loader)
