"""The code blocks of the manual's pages."""

import os
import re
import sys
from pathlib import Path

from running import ROOT, run


def blocks(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no {language} block"
    return found


def shell(folder, script):
    """Run commands as typed, with the installed `dkrlvoc` on the PATH, and return what they print."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return run(["bash", "-euo", "pipefail", "-c", script], folder, environment=environment).stdout


def follow(page, folder):
    """Save the page's config and run all its commands."""
    (folder / "config.yaml").write_text(blocks(page, "yaml")[0], encoding="utf-8")
    return shell(folder, "\n".join(blocks(page, "sh")))
