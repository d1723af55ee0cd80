import numpy as np
import pandas as pd
import pytest

from dkrlvoc.datasets.cohort import QC_COLUMNS, SAMPLE_COLUMNS, UNLABELLED
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.table import loading as table
from dkrlvoc.datasets.table.kind import Table
from dkrlvoc.errors import InputError

VISITS = """visit,patient,dx,part,sex,thick_a,thick_b,volume [ml]
007,P 1,healthy,1,F,2.5,2.25,900
008,p1,Healthy,Fold 2,f,2.75,,950
009,P2,healthy,TEST,M,2,2.5,1010
=10,P3,ill,Train,M,1.5,1.75,700
"""
KEYS = {"id": "visit", "group": "patient", "label": "dx", "split": "part", "covariates": ["Sex"]}
RECIPE = {"kind": "table", "id": "visit", "group": "patient", "feature_set": "all", "feature_names": ["b", "a"]}


@pytest.fixture
def save(tmp_path):
    def save(text, name="table.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.fixture
def load(save):
    return lambda text, **keys: table.load(Table(path=str(save(text)), **keys), [])


def cases(paths, recipe, **keys):
    return table.load_cases(recipe, Cases(path=paths, **keys), 1)


def with_column(name, values):
    return pd.DataFrame({name: values, "x": np.linspace(0, 1, len(values))}).to_csv(index=False)


def test_columns_take_their_roles(load):
    cohort = load(VISITS, **KEYS)
    assert (list(cohort.samples), list(cohort.qc)[:5]) == (SAMPLE_COLUMNS, QC_COLUMNS)
    assert cohort.samples[["sample", "label", "group", "split"]].to_numpy().tolist() == [
        ["007", "healthy", "P 1", "1"],
        ["008", "healthy", "P 1", "2"],
        ["009", "healthy", "P2", "test"],
        ["=10", "ill", "P3", "train"],
    ]
    assert cohort.covariates.to_dict("list") == {"Sex": ["F", "F", "M", "M"]}
    np.testing.assert_array_equal(cohort.features["all"].iloc[1], [2.75, np.nan, 950])
    assert cohort.qc["reason"].tolist() == ["", "1 of 3 values missing, first thick_b", "", ""]
    assert cohort.notes == ["Missing values: 1 of 12, in 1 of 4 samples."]
    assert cohort.recipe == {"kind": "table", "id": "visit", "group": "patient", "label": "dx"}


def test_survey_counts_mapped_labels(save):
    survey = table.survey(Table(path=save(VISITS), label_map={"ILL": "case"}, **KEYS))
    assert (survey.labels, survey.columns) == ({"healthy": 3, "case": 1}, ["thick_a", "thick_b", "volume [ml]"])


def test_bare_rows_are_targets_named_by_position(load):
    samples = load("Title\n\na,b\n1,2\n\n1,2\n").samples
    assert samples["sample"].tolist() == samples["group"].tolist() == ["row_1", "row_2"]
    assert set(samples["label"]) == {UNLABELLED}


def test_every_row_has_a_qc_line(load):
    more = "011,P4,,1,F,1,1,1\n012,P4,ill,1,F,,,\n013,,ill,1,F,1,1,1\n,P5,ill,1,F,1,1,1\n"
    cohort = load(VISITS + more + "009,P2,healthy,test,M,2.0,2.5,1010\nTotal,,,,,9,9,9\n", **KEYS)
    assert len(cohort.samples) == len(cohort.features["all"]) == len(cohort.covariates) == 4
    assert cohort.qc.iloc[4:, :4].to_numpy().tolist() == [
        ["011", "excluded", "no label", ""],
        ["012", "excluded", "no feature has a value", "ill"],
        ["013", "excluded", "no patient in column 'patient'", "ill"],
        ["table.csv line 9", "excluded", "no ID in column 'visit'", "ill"],
        ["009 (2)", "excluded", "repeats an earlier row with the same ID", "healthy"],
        ["table.csv line 11", "unused", "a summary row (total)", ""],
    ]


def test_feature_sets_are_exactly_those_named(load):
    sets = {"thickness": "THICK_*", "mixed": ["volume [ml]", "thick_a"]}
    cohort = load(VISITS, feature_sets=sets, exclude_columns=["*_b"], directions={"thick*": "low"})
    assert {name: list(values) for name, values in cohort.features.items()} == {
        "thickness": ["thick_a"],
        "mixed": ["volume [ml]", "thick_a"],
    }
    assert "no feature set: visit, patient, dx, part, sex" in cohort.notes[-1]


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        (VISITS, {"covariates": []}, r"'sex' holds text(.|\n)*`exclude_columns`"),
        (VISITS, {"label": "dxx"}, "`label`.*Did you mean 'dx'"),
        (VISITS, {"feature_sets": {"area": "area_*"}}, r"`feature_sets\.area`"),
        (VISITS, {"feature_sets": {"leak": "dx"}}, "Another key"),
        (VISITS, {"exclude_columns": ["thik_a"]}, "`exclude_columns`.*Did you mean 'thick_a'"),
        (VISITS, {"directions": {"age": "low"}}, "`directions`"),
        (VISITS.replace("950", "95O"), {}, "line 3: '95O'"),
        (VISITS.replace("TEST", "holdout"), {}, "line 4: 'holdout'.*`split`"),
        (VISITS.replace("009", "007"), {}, "line 2 and on line 4.*`group`"),
        (VISITS.splitlines()[0] + "\n1,P1,,1,F,1,1,1\n", {}, "no usable row.*no label"),
    ],
)
def test_faults_name_the_fix(load, text, keys, message):
    with pytest.raises(InputError, match=message):
        load(text, **KEYS | keys)


ID_NAMES = ["id", "Patient_ID", "SubjID", "subject", "RID", "MRN", "case no.", "Unnamed: 0", "label", "Fold", "dob"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, [4001, 1207, 3300, 1207, 9000]) for name in ID_NAMES),
        ("code", ["007", "007", "120", "033", "451"]),
        ("n", [1, 2, 3, 4, 5]),
        ("n", np.random.default_rng(0).permutation(30)[:28]),
    ],
)
def test_what_may_be_an_id_or_the_answer_is_refused(load, name, values):
    with pytest.raises(InputError, match=rf"'{name}'(.|\n)*`exclude_columns`"):
        load(with_column(name, values))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, [21, 34, 35, 50, 71]) for name in ["age", "lipid", "uric_acid", "Number_of_Warts", "patient_age"]),
        ("glcm_Id", [0.5, 0.25, 0.75]),
        ("NO", [12.5, 30, 18]),
        ("smoker", [0, 1, 0, 0, 1] * 5),
    ],
)
def test_real_measurements_are_not_taken_for_ids(load, name, values):
    assert load(with_column(name, values)).features["all"][name].tolist() == values


def test_a_column_named_in_full_is_trusted(load):
    assert list(load(with_column("n", range(6)), feature_sets={"all": ["n", "*"]}).features["all"]) == ["n", "x"]


def test_a_saved_index_and_an_empty_column_are_left_out_with_a_note(load):
    cohort = load(pd.DataFrame({"x": [3, 1, 4], "later": np.nan}).to_csv())
    assert list(cohort.features["all"]) == ["x"]
    assert cohort.notes == ["Columns left out: Unnamed: 0 (row numbers), later (empty)."]


def test_cases_match_columns_by_name(save):
    path = save("A,note,Patient,B,VISIT\n1,fine,P1,2,007\n3,,,oops,008\n5,,,6,009\n")
    cohort = cases([path], RECIPE)
    assert list(cohort.features["all"].to_dict("list").items()) == [("b", [2, 6]), ("a", [1, 5])]
    assert cohort.samples[["sample", "label", "group"]].to_numpy().tolist() == [["007", "", "P1"], ["009", "", "009"]]
    assert cohort.qc.iloc[1, :3].tolist() == ["008", "excluded", "'oops' in column 'B' is not a finite number"]


def test_cases_from_several_files_have_distinct_names(save):
    cohort = cases([save("a,b\n1,2\n", "x.csv"), save("b;a\n3;4\n", "y.csv")], RECIPE)
    assert cohort.samples["sample"].nunique() == 2
    assert cohort.features["all"].to_numpy().tolist() == [[2, 1], [3, 4]]


def test_a_sheet_gives_cases_their_patients_and_covariates(save):
    details = save("visit,patient,age,sex\nv2,P9,60,M\nV1,P9,59,M\n", "details.csv")
    recipe = RECIPE | {"covariates": {"age": "number", "sex": "text"}}
    cohort = cases([save("visit,a,b\nv1,1,2\nv2,3,4\nv3,5,6\n")], recipe, labels=details)
    assert cohort.samples["group"].tolist() == ["P9", "P9", "v3"]
    np.testing.assert_array_equal(cohort.covariates["age"], [59, 60, np.nan])
    assert cohort.covariates["sex"].tolist() == ["M", "M", ""]


@pytest.mark.parametrize(
    ("text", "recipe", "message"),
    [("a,c\n1,2\n", {}, "features: b"), ("a,b\n1,2\n", {"covariates": {"age": "number"}}, "no column 'age'")],
)
def test_cases_that_lack_a_column_are_refused_by_name(save, text, recipe, message):
    with pytest.raises(InputError, match=message):
        cases([save(text)], RECIPE | recipe)


def test_published_splits_load_exactly_and_in_order(real_data):
    for path in real_data.glob("published_splits/*.csv"):
        cohort = table.load(Table(path=path, label="label", split="split"), [])
        expected = pd.read_csv(path, dtype=str)
        assert cohort.samples["split"].tolist() == expected["split"].tolist()
        np.testing.assert_array_equal(cohort.features["all"], expected.drop(columns=["label", "split"]).map(float))


def test_a_column_with_no_name_is_no_feature(load):
    with pytest.raises(InputError, match="'Unnamed: 2' has no name"):
        load("a,b,\n1.5,2.5,0.6\n2.5,3.5,0.71\n")


def test_a_feature_named_like_a_result_column_must_be_renamed(load):
    with pytest.raises(InputError, match=r"'group' .* must be renamed"):
        load(with_column("group", [0.5, 1.5]), feature_sets={"all": ["group", "x"]})


def test_a_missing_covariate_is_a_warning(load):
    cohort = load("age,sex,x\n50,F,0.5\n,M,0.6\n60,,0.7\n", covariates=["age", "sex"])
    assert cohort.qc["reason"].tolist() == ["", "its age is missing", "its sex is missing"]


def test_the_label_as_a_code_that_was_kept_is_pointed_out(load):
    rows = pd.DataFrame({"dx": ["healthy", "ill"] * 5, "dx_code": [0, 1] * 5, "dose": 5, "x": np.linspace(0, 1, 10)})
    (note,) = load(rows.to_csv(index=False), label="dx", feature_sets={"all": ["dx_code", "*"]}).notes
    assert "each label: dx_code." in note


def test_a_case_with_text_for_a_covariate_does_not_stop_the_others(save):
    path = save("visit,age,a,b\nv1,>89,1.5,2\nv2,70,2.5,3\n")
    cohort = cases([path], RECIPE | {"covariates": {"age": "number"}})
    assert cohort.qc["reason"].tolist() == ["its age is not a finite number", ""]
    assert cohort.covariates["age"].tolist() == [70]


def test_whole_numbers_under_a_respelt_unnamed_header_are_no_feature(load):
    with pytest.raises(InputError, match="named like an ID"):
        load(with_column("unnamed_0", [17, 250, 3, 91]))
