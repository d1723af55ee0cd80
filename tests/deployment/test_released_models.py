"""Models saved by earlier releases, from made-up data. Add files for a new format, and never change these."""

from pathlib import Path

import pytest

from dkrlvoc import predict
from dkrlvoc.tsv import read_tsv

MODELS = sorted(Path(__file__).parent.glob("version_*/*/*.npz"))


def test_version_1_has_a_model_of_each_kind():
    assert {path.parent.name for path in MODELS if path.parts[-3] == "version_1"} == {"table", "images", "brains"}


@pytest.mark.parametrize("model", MODELS, ids=lambda path: "/".join(path.parts[-3:]))
def test_it_opens_and_gives_the_scores_it_gave(model):
    cases = next(model.parent.glob("cases*"))
    found, expected = predict(model, cases), read_tsv(model.with_suffix(".tsv"))
    # Image features are float32, whose last digit differs between processors.
    tolerance = 1e-3 if model.parent.name == "images" else 1e-7
    assert found["anomaly_score"].tolist() == pytest.approx(expected["anomaly_score"].tolist(), rel=tolerance)
    assert found["p_value"].tolist() == pytest.approx(expected["p_value"].tolist())
    assert found["flagged"].tolist() == expected["flagged"].tolist()
    assert found["deviations"].tolist() == expected["deviations"].tolist()
