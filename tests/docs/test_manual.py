"""The manual's examples run, its links lead somewhere, and the messages that it quotes exist."""

import ast
import re

import pytest
from manual import blocks
from running import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config/README.md"]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/guided.md", "docs/comparison-methods.md"])
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["model"].predict([[1000.0] * names["model"].n_features_in_]).tolist() == [-1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings], link


def test_troubleshooting_quotes_real_messages():
    trees = (
        ast.parse(path.read_text(encoding="utf-8")) for path in [*ROOT.glob("src/**/*.py"), *ROOT.glob("scripts/*.py")]
    )
    texts = [str(node.value) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)]
    said = "\n".join([*texts, (ROOT / "Makefile").read_text()])
    quoted = re.findall(r"^\| `([^`]+)`[ ,][|`]?", (ROOT / "docs/troubleshooting.md").read_text("utf-8"), re.MULTILINE)
    assert len(quoted) > 25
    assert [message for message in quoted if message not in said] == []
