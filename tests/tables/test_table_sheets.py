import pandas as pd
import pytest

from dkrlvoc.datasets.covariates import subgroup_words
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.new_cases import load_new_cases
from dkrlvoc.datasets.table import loading
from dkrlvoc.datasets.table.kind import Table
from dkrlvoc.errors import InputError

SCANS = "scan,patient,visit,x\ns1,P1,bl,0.5\ns2,P1,m12,0.7\ns3,P2,bl,0.1\ns4,P3,bl,0.9\n"
DIAGNOSES = "Patient,Visit,dx\np 1,BL,CN\np 1,m12,AD\nP2,bl,CN\nP3,bl,CN\nP9,bl,AD\n"
PEOPLE = "participant_id,age,site,hand\nsub-P1,71,1,left\nsub-P2,58,2,right\nsub-P3,66,3,right\n"


@pytest.fixture
def save(tmp_path):
    def save(*texts):
        first = len(list(tmp_path.iterdir()))
        paths = [tmp_path / f"{first + number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return list(map(str, paths))

    return save


@pytest.fixture
def load(save):
    def load(table, *sheets, **keys):
        return loading.load(Table(path=save(table)[0], labels=save(*sheets) or None, **keys), [])

    return load


def test_sheets_are_joined_by_person_and_visit(load):
    cohort = load(SCANS, DIAGNOSES, PEOPLE, id="scan", label="dx", covariates=["age", "site"])
    assert cohort.samples["label"].tolist() == ["CN", "AD", "CN", "CN"]
    assert cohort.samples["group"].tolist() == ["P1", "P1", "P2", "P3"]
    assert cohort.covariates.to_dict("list") == {"age": [71, 71, 58, 66], "site": ["1", "1", "2", "3"]}
    assert list(cohort.features["all"]) == ["x"]
    assert cohort.qc.iloc[-1, :2].tolist() == ["P9", "unused"]


def test_sheets_that_disagree_exclude_the_sample(load):
    cohort = load(SCANS, DIAGNOSES, "scan,dx\ns1,cn\ns3,AD\n", id="scan", label="dx")
    assert cohort.samples["sample"].tolist() == ["s1", "s2", "s4"]
    assert cohort.qc["reason"][2].endswith("line 3 disagree about its label")


def test_a_sheet_of_covariates_alone_leaves_everyone_a_target(load):
    cohort = load(SCANS, PEOPLE, id="scan", covariates=["age"], exclude_columns=["visit"])
    assert set(cohort.samples["label"]) == {"target"}


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        (DIAGNOSES, "'dx' may hold diagnoses"),
        ("scan,arm\ns1,control\ns2,treated\n", "'arm' may hold diagnoses"),
        ("scan,label\nt1,CN\nt2,AD\n", "'scan' names none of the samples"),
        ("patient,visit,label\nP1,1,CN\nP2,2,AD\n", "'visit' names none of the samples"),
        ("name,label\ns1,CN\n", "cannot be matched"),
    ],
)
def test_a_sheet_is_never_silently_ignored(load, sheet, message):
    with pytest.raises(InputError, match=message):
        load(SCANS, sheet, id="scan")


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ({"age": [60, 100]}, ["s1", "s2", "s4"]),
        ({"age": [None, 66], "hand": "Right"}, ["s3", "s4"]),
        ({"site": [1, 3]}, ["s1", "s2", "s4"]),
        ({"visit": ["bl"], "dx": "CN"}, ["s1", "s3", "s4"]),
        ({"x": [0.4, 0.8]}, ["s1", "s2"]),
    ],
)
def test_where_keeps_a_range_or_some_values(load, where, kept):
    cohort = load(SCANS, DIAGNOSES, PEOPLE, id="scan", label="dx", where=where)
    assert cohort.samples["sample"].tolist() == kept
    assert set(cohort.qc["status"]) == {"ok", "unused"}
    assert (list(cohort.covariates), list(cohort.features["all"])) == ([], ["x"])


def test_the_words_for_a_subgroup_name_no_patient():
    where = {"age": [60, 100], "bmi": [None, 30], "site": [1, 3], "patient": ["P1", "P2"]}
    assert subgroup_words(Table(path="scans.csv", where=where), ["site"]) == [
        "age was at least 60 and at most 100",
        "bmi was at most 30",
        "site was 1 or 3",
        "patient had a specified value",
    ]


@pytest.mark.parametrize(
    ("where", "message"), [({"agee": 1}, "`where`.*'age'"), ({"age": [1, 2]}, "keeps no sample.*71")]
)
def test_a_wrong_where_is_named(load, where, message):
    with pytest.raises(InputError, match=message):
        load(SCANS, DIAGNOSES, PEOPLE, id="scan", label="dx", where=where)


@pytest.mark.parametrize(
    ("name", "values", "given", "is_category"),
    [
        ("SITE", [11, 941], None, True),
        ("ethnicity", [1, 2, 3], None, True),
        ("sex", [1, 2], None, False),
        ("age", [1, 2, 3], None, False),
        ("bmi", [21, 22, 23], None, False),
        ("site", [1, 2, 3], "number", False),
        ("ward", [15, 40], "category", True),
    ],
)
def test_coded_sites_are_categories_unless_the_config_says_otherwise(load, name, values, given, is_category):
    table = pd.DataFrame({name: values * 6, "x": 0.5}).astype(float).to_csv(index=False)
    cells = load(table, covariates={name: given} if given else [name]).covariates[name].tolist()
    assert cells == (list(map(str, values)) if is_category else values) * 6


def test_new_cases_take_only_their_own_rows_of_a_large_sheet(save):
    recipe = {"kind": "table", "feature_set": "all", "feature_names": ["x"], "label": "dx", "label_map": {"CN": "well"}}
    table, sheet = save("patient,visit,x\nP2,bl,0.5\n", DIAGNOSES)
    cohort = load_new_cases(recipe, Cases(path=[table], labels=sheet, id="patient"), 1)
    assert cohort.qc[["sample", "status", "label"]].to_numpy().tolist() == [["P2", "ok", "well"]]


@pytest.fixture
def cases(save):
    def cases(table):
        ranges = {"volume": [3000, 5000], "crp": [0.5, 8], "z": [-3, 3]}
        recipe = {
            "kind": "table",
            "group": "who",
            "feature_set": "all",
            "feature_names": list(ranges),
            "ranges": ranges,
        }
        usual = {"volume": 4000.0, "crp": 2.0, "z": 0.5}
        return load_new_cases(recipe, Cases(path=save(pd.DataFrame(usual | table).to_csv(index=False))), 1)

    return cases


@pytest.mark.parametrize(
    ("table", "doubted"),
    [
        ({"volume": [4.1, 4000], "crp": [0.002, 2]}, [True, False]),
        ({"volume": [3.5, 3.9, 4.0, 4.4, 4.8]}, [True] * 5),
        ({"z": [0.001, -0.002, 0.0005, 0.0012, -0.0001]}, [True] * 5),
        ({"crp": [120, 2, 85, 3, 1]}, [False] * 5),
    ],
)
def test_other_units_are_doubted_but_one_extreme_value_is_not(cases, table, doubted):
    qc = cases(table).qc
    assert qc["doubted"].tolist() == qc["reason"].str.endswith("check the units").tolist() == doubted


@pytest.mark.parametrize(
    ("visits", "order"),
    [
        (["m12", "bl", "m06"], ["3", "1", "2"]),
        (["2021-03-01", "2020-12-31", "2021-03-01"], ["2", "1", "2"]),
        (["10", "9", "11"], ["2", "1", "3"]),
        (["m12", "y2", "m06"], ["", "", ""]),
        (["1", "", "2"], ["", "", ""]),
    ],
)
def test_visits_are_ordered_only_where_their_names_leave_no_doubt(cases, visits, order):
    assert cases({"who": "P1", "visit": visits}).samples["visit"].tolist() == order
