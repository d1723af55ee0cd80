import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dkrlvoc.arrays import save_tree
from dkrlvoc.files import file_name, replacing
from dkrlvoc.tsv import read_tsv, write_tsv

texts = st.text("=+-@' \t\n\r\"/\\.%07aé{}") | st.sampled_from(["NA", "nan", "007", "-1", "1e5", "True"])


@given(st.lists(texts, min_size=1))
def test_text_survives_a_result_table_and_is_never_a_formula(tmp_path_factory, cells):
    path = tmp_path_factory.mktemp("tsv") / "table.tsv"
    write_tsv(pd.DataFrame({"sample": cells, "=score": -1.5}), path)
    assert read_tsv(path).to_dict("list") == {
        "sample": [re.sub("\r\n?", "\n", cell) for cell in cells],
        "=score": [-1.5] * len(cells),
    }
    raw = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    assert not any(cell.lstrip().startswith(("=", "@")) for cell in [*raw.columns, *raw["sample"]])


@given(texts.filter(bool), texts.filter(bool))
def test_names_become_distinct_harmless_file_names(one, other):
    name = file_name(one)
    assert not set(name) & set("/\\{}\"'=\t\n") and name[0] not in ".-"
    assert (name == file_name(other)) == (one == other)


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "result").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_nothing_is_pickled(tmp_path):
    with pytest.raises(TypeError, match="pickle"):
        save_tree(tmp_path / "tree.npz", {"cells": np.array([{}])})
