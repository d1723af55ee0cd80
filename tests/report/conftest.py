import os
import shutil

import pytest

CHROMIUM_OPTIONS = [
    "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
    "--no-first-run",
]  # fmt: skip


@pytest.fixture(scope="module")
def browser():
    if not (executable := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("Chromium is not on the PATH, and CHROMIUM does not name it")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_OPTIONS)
