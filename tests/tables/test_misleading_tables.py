"""Tables that look fine, and would give a wrong answer if they were taken at face value."""

import numpy as np
import pandas as pd
import pytest

from dkrlvoc.config.settings import Sampling
from dkrlvoc.datasets.keys import Cases, SheetKeys
from dkrlvoc.datasets.new_cases import load_new_cases
from dkrlvoc.datasets.sheets.sheet import read_sheet
from dkrlvoc.datasets.study import make_study
from dkrlvoc.datasets.table.kind import Table
from dkrlvoc.errors import InputError

ROWS = 40
LABELS = ["healthy"] * 25 + ["ill"] * 15


def noise(**columns):
    values = pd.DataFrame(np.random.default_rng(1).normal(10, 1, (ROWS, 4)).round(3), columns=list("abcd"))
    return values.assign(**columns)


def named(names=None):
    return noise().set_axis(pd.Index(names or [f"S{n}" for n in range(ROWS)], name="id"))


@pytest.fixture
def save(tmp_path):
    def save(table):
        (tmp_path / "t.csv").write_text(table if isinstance(table, str) else table.to_csv(index=bool(table.index.name)))
        return str(tmp_path / "t.csv")

    return save


@pytest.fixture
def study(save):
    def study(table, tasks=None, **keys):
        source = Table(path=save(table), **keys)
        sampling = Sampling(tasks=tasks, max_per_label={}, seed=0, synthetic=False)
        return make_study(source.reader().load(source, []), source, sampling)

    return study


def ages(code):
    return [code, *np.random.default_rng(2).integers(50, 90, ROWS - 1)]


@pytest.mark.parametrize("code", [-999, -9, -1, 999, 9999, 999.9])
@pytest.mark.parametrize("covariates", [[], ["age"]])
def test_a_code_for_missing_stops_the_run_until_it_is_settled(study, code, covariates):
    def age(**keys):
        cohort = study(noise(age=ages(code)), covariates=covariates, **keys).cohort
        return (cohort.covariates if covariates else cohort.features["all"])["age"][0]

    with pytest.raises(InputError, match=rf"line 2: {code} in column 'age'.*`missing_values: \[{code}\]`"):
        age()
    assert np.isnan(age(missing_values=[code]))
    assert age(missing_values=[]) == code


@pytest.mark.parametrize(
    ("codes", "rest"),
    [
        ([96, 99], np.arange(ROWS) % 11 + 20),
        ([-996, -999], noise()["a"] - 10),
        ([888.8], noise()["a"]),
        ([-32768], noise()["a"]),
        ([-9, -9], noise()["a"] - 10),
        ([-1], noise()["a"] / 20),
    ],
)
def test_rarer_codes_and_small_ones_among_decimals_are_noticed(study, codes, rest):
    with pytest.raises(InputError, match=rf"`missing_values: \[{str(list(dict.fromkeys(codes)))[1:-1]}\]`"):
        study(noise(x=[*codes, *rest[len(codes) :]]))


@pytest.mark.parametrize(
    "values",
    [
        ages(99),
        [-1, 0, 1, 0] * 10,
        [-1, 1] * 20,
        [-999, -1010, -870, 40] * 10,
        [9, 3] * 20,
        [93, 94, 96, 97, 98, 99, 99, 98] * 5,
        [88, 50, 55, 60] * 10,
        [85, *[1, 4, 9] * 13],
        [-1, 0.25, 0.5, 0.95] * 10,
    ],
)
def test_such_numbers_are_measurements_among_their_like(study, values):
    assert study(noise(x=values)).cohort.features["all"]["x"].tolist() == values


def test_codes_may_be_words_and_apply_to_labels(study):
    table = noise(x=["n.d.", *[0.5] * 39], dx=[*LABELS[:-1], "-9.0"])
    cohort = study(table, label="dx", missing_values=["N.D.", -9]).cohort
    assert np.isnan(cohort.features["all"]["x"][0])
    assert cohort.qc["reason"].iloc[-1] == "no label"


@pytest.mark.parametrize(
    ("trained_with", "given", "kept"),
    [
        (None, None, [99]),
        ([-999], None, [np.nan, 99]),
        ([], None, [-999, 9999, 99]),
        (None, ["9999"], [-999, np.nan, 99]),
    ],
)
def test_a_code_in_new_cases_costs_only_its_row(study, save, trained_with, given, kept):
    recipe = study(noise(age=ages(88)), missing_values=trained_with).cohort.recipe
    recipe |= {"feature_set": "all", "feature_names": ["a", "age"]}
    cohort = load_new_cases(recipe, Cases(path=[save("a,age\n10,-999\n9,9999\n11,99\n")], missing_values=given), 1)
    np.testing.assert_array_equal(cohort.features["all"]["age"], kept)
    if len(kept) < 3:
        assert cohort.qc["status"][1] == "excluded"
        assert cohort.qc["reason"][1].startswith("9999 in column 'age' looks like a code")


NUMBERS = np.sort(np.random.default_rng(3).choice(9_000_000, ROWS, replace=False)) + 100_000


@pytest.mark.parametrize(
    "values",
    [
        NUMBERS,
        NUMBERS[::-1],
        np.repeat(NUMBERS[:20], 2),
        np.repeat(np.arange(101, 121), 2),
        np.roll(NUMBERS, 7),
        [0] * 25 + [1, 2, 3] * 5,
        [0] * 24 + [1] * 16,
        [np.nan] * 25 + [1, 2, 3] * 5,
    ],
)
def test_ids_and_label_codes_are_known_by_their_values(study, values):
    table = noise(dx=LABELS, q=values)
    with pytest.raises(InputError, match=r"'q' has (distinct|a few) whole numbers"):
        study(table, label="dx")
    assert "q" in study(table, label="dx", feature_sets={"all": ["q", "*"]}).cohort.features["all"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Left-Caudate", np.random.default_rng(4).integers(3000, 4500, ROWS)),
        ("age", sorted(ages(60))),
        ("smoker", [0] * 20 + [1] * 20),
    ],
)
def test_whole_numbers_that_are_measurements_stay(study, name, values):
    assert name in study(noise(dx=LABELS, **{name: values}), label="dx").cohort.features["all"]


def test_numbers_that_count_within_groups_are_known_in_any_order(study):
    with pytest.raises(InputError, match="'q' counts the rows"):
        study(noise(q=np.r_[1001:1026, 2001:2016]).sample(frac=1, random_state=0))


def test_days_under_a_name_that_ends_in_date_are_refused(study):
    with pytest.raises(InputError, match="'EXAMDATE' holds dates"):
        study(noise(EXAMDATE=np.random.default_rng(4).integers(40000, 44000, ROWS)))


PEOPLE = [f"{first}{second}" for first in ("An", "Bo", "Ci", "Du", "El") for second in "abcdefgh"]


@pytest.mark.parametrize("names", [None, PEOPLE, list(range(101, 141))])
@pytest.mark.parametrize(
    "statistics", [["mean"], ["sum"], ["mean", "std", "sem"], ["count", "min", "median", "max", "mean", "std"]]
)
def test_summaries_are_known_by_their_values(save, names, statistics):
    table = named(names)
    summaries = (
        table.agg(statistics)
        .round(2)
        .set_axis(["Keskiarvo", "平均", "Hajonta", "Pienin", "Suurin", "Ka"][: len(statistics)])
    )
    sheet = read_sheet(save(pd.concat([table, summaries]).rename_axis("id")), SheetKeys())
    assert sheet.lines == list(range(2, ROWS + 2))


def test_subtotals_and_a_summary_on_top_are_no_samples(save):
    table = named()
    parts = [table.mean().to_frame("Yhteensä").T]
    for block in (table[:20], table[20:]):
        parts += [block, block.sum().to_frame("Välisumma").T]
    assert list(read_sheet(save(pd.concat(parts).rename_axis("id")), SheetKeys()).text("id")) == list(table.index)


@pytest.mark.parametrize("seed", range(12))
def test_answers_on_a_short_scale_are_never_taken_for_summaries(save, seed):
    rng = np.random.default_rng(seed)
    answers = pd.DataFrame((2 * rng.normal(size=(20, 1)) + rng.normal(4, 1, (20, 8))).round().clip(1, 7)).add_prefix(
        "q"
    )
    answers.loc[20], answers.loc[21] = answers.mean().round(), answers.max()
    assert len(read_sheet(save(answers.assign(dx=["well"] * 20 + ["rare", ""])), SheetKeys())) == 22


@pytest.mark.parametrize(
    ("between", "line"),
    [
        (",,,,\nPatients,,,,\nid,a,b,c,d\n", 23),
        ("Group 2\nid,a,b,c,d\n", 22),
        ("Patients\n", 22),
        ("Patients (n = 20),,,,\n", 22),
        ("\nid,a,b,c,d\n", 23),
        ("id,d,c,b,a\n", 22),
    ],
)
def test_a_second_table_is_refused_at_its_first_line(study, between, line):
    with pytest.raises(InputError, match=f"line {line}: a second table"):
        study(named().to_csv().replace("S20,", between + "S20,"), id="id")


@pytest.mark.parametrize("between", ["id,a,b,c,d\n", "Page 2\nid,a,b,c,d\n", "\n", "S99,,,,\n"])
def test_a_page_break_or_an_empty_row_starts_no_table(study, between):
    assert len(study(named().to_csv().replace("S20,", between + "S20,"), id="id").cohort.samples) == ROWS


def test_placeholders_are_no_class_unless_a_task_names_them(study):
    table = noise(dx=["Unknown", "-", "pending", "not known", "??", *LABELS[5:]])
    default = study(table, label="dx")
    assert [(task.target, task.outlier) for task in default.tasks] == [
        (("healthy",), ("ill",)),
        (("ill",), ("healthy",)),
    ]
    assert default.cohort.qc["status"][:6].tolist() == ["unused"] * 5 + ["ok"]
    assert study(table, [{"target": "healthy", "outlier": "pending"}], label="dx").tasks[0].outlier == ("pending",)
    assert study(noise(dx=["+", "-"] * 20), [{"target": "+"}], label="dx").tasks[0].outlier == ("-",)


def test_a_placeholder_may_say_what_is_unknown(study):
    unknown = ["Diagnosis pending", "unknown/missing", "(blank)", "no diagnosis yet", "pending review"]
    real = ["patient", "unknown primary", "no diagnosis", "group -", "ER-/PR-"]
    cohort = study(noise(dx=[*unknown, *real, *LABELS[10:]]), [{"target": "healthy"}], label="dx").cohort
    assert cohort.qc["status"][:10].tolist() == ["unused"] * 5 + ["ok"] * 5


def test_a_placeholder_is_no_patient(study):
    cohort = study(noise(who=["unknown", "-", "Unknown", *PEOPLE[3:]]), group="who").cohort
    assert cohort.samples["group"].tolist() == PEOPLE[3:]


def test_a_table_that_pandas_saved_three_times_is_read(study):
    rows = "".join(f"{n},{n},{3 * n + 1},{n % 5}.5\n" for n in range(12))
    assert list(study(",Unnamed: 0,Unnamed: 0.1,a\n" + rows).cohort.features["all"]) == ["a"]
