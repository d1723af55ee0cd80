import pandas as pd
import pytest

from dkrlvoc.datasets.labels import clean_labels


@pytest.mark.parametrize(
    ("typed", "label_map", "expected"),
    [
        (["ad", "AD", " AD ", "AD.", "CN"], None, ["AD", "AD", "AD", "AD", "CN"]),
        (["", "NA", "n/a", "None", "-"], None, ["", "", "", "None", "-"]),
        (["1", "1.0", "2", "3"], {1: "case", "2": 0}, ["case", "case", "0", "3"]),
        (["dementia", "ad"], {"Dementia": "AD"}, ["AD", "AD"]),
        (["Yes", "FALSE"], {True: "ill", False: "well"}, ["ill", "well"]),
        (["NA", ""], {"NA": "no anomaly"}, ["no anomaly", ""]),
        (["a", "b"], {"a": "b", "b": "a"}, ["b", "a"]),
        ([], None, []),
    ],
)
def test_labels_get_one_spelling_and_are_mapped(typed, label_map, expected):
    assert clean_labels(pd.Series(typed, dtype=str), label_map).tolist() == expected
