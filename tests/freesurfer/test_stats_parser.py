import pytest
from hypothesis import given
from hypothesis import strategies as st

from dkrlvoc.datasets.freesurfer.regions import measure_named
from dkrlvoc.datasets.freesurfer.stats import Damaged, parse_stats, release_in

names = st.from_regex(r"[A-Za-z3-5][A-Za-z_-]{0,20}", fullmatch=True)
volumes = st.dictionaries(names, st.integers(0, 9_999_999).map(lambda n: n / 10), min_size=1, max_size=12)


def stats_text(rows, columns=("Index", "Volume_mm3", "StructName", "normMean"), gap="  ", newline="\n"):
    lines = ["# Title", f"# NRows {len(rows)} ", "# ColHeaders " + gap.join(columns)]
    for index, (name, volume) in enumerate(rows.items(), start=1):
        cells = {"Index": index, "Volume_mm3": volume, "StructName": name, "normMean": 80}
        lines.append(gap + gap.join(str(cells[column]) for column in columns))
    return newline.join(lines) + newline


@given(
    volumes,
    st.permutations(["Index", "Volume_mm3", "StructName", "normMean"]),
    st.sampled_from([" ", "    ", "\t"]),
    st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
)
def test_values_survive_any_column_order_and_spacing(rows, columns, gap, newline):
    assert parse_stats(stats_text(rows, columns, gap, newline), "Volume_mm3").rows == rows


@given(volumes)
def test_a_file_cut_anywhere_is_refused_unless_no_value_was_lost(rows):
    text = stats_text(rows)
    last_cell = text.rindex("80")
    for end in range(last_cell + 1):
        with pytest.raises(Damaged):
            parse_stats(text[:end], "Volume_mm3")


@given(volumes, st.text(max_size=30), st.integers(0, 400))
def test_garbage_gives_numbers_or_a_reason(rows, garbage, at):
    text = stats_text(rows)
    try:
        stats = parse_stats(text[:at] + garbage + text[at:], "Volume_mm3")
    except Damaged as error:
        assert str(error).startswith(("is ", "has ", "gives "))
    else:
        assert all(isinstance(value, float) for value in stats.rows.values())


@given(st.floats(1, 3e6), st.sampled_from([", ", " "]), st.sampled_from(["Total volume", "Grey, in total"]))
def test_measure_lines_with_a_comma_more_or_less(value, comma, description):
    line = f"# Measure Cortex, CortexVol{comma}{description}, {value!r}, mm^3\n"
    assert parse_stats(line + stats_text({"CSF": 1.0}), "Volume_mm3").totals["CortexVol"] == value


def test_names_match_whole():
    assert {measure_named(name) for name in ("eTIV", "ICV", "IntraCranialVol", "ST10CV")} == {"eTIV"}
    assert {measure_named(name) for name in ("BrainSegVol-to-eTIV", "sTIV", "lh_insula_thicknessstd")} == {None}


@pytest.mark.parametrize(
    ("text", "release"),
    [
        ("# cvs_version 8.0.0-1", "8.0"),
        ("freesurfer-Linux-centos6_x86_64-stable-pub-v5.3.0", "5.3"),
        ("# cvs_version $Id: mri_segstats.c,v 1.121 2016/05/31 $", "6.0"),
        ("# cvs_version $Id: mri_segstats.c,v 1.33.2.5 2009/02/11 $", ""),
    ],
)
def test_releases(text, release):
    assert release_in(text) == release
