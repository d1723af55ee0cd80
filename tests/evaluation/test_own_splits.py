import pandas as pd
import pytest
from made_up import splits_for, study_of, visits

from dkrlvoc.errors import InputError
from dkrlvoc.evaluation.split_lists import OwnSplit, own_split, sides_of
from dkrlvoc.tsv import write_tsv

TABLE = visits(8, 4)
# Each of person-6 and person-9 has a visit on either side.
TESTED = [f"visit-{number}" for number in (13, 14, 15, 19, 20, 21)]
SIDES = ["test" if name in TESTED else "train" for name in TABLE["visit"]]


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return str(path)


def in_test(splits):
    return splits.query("protocol == 'paper' and fold == 'test'")["sample"].tolist()


@pytest.mark.parametrize("form", ["{name},{side}", "{name}.png|400|1|{side}", "{side}\timages/{name}.tif"])
@pytest.mark.parametrize("header", [[], ["file,split"]])
def test_a_list_of_sides_is_the_papers_split(tmp_path, form, header):
    lines = [form.format(name=name, side=side) for name, side in zip(TABLE["visit"], SIDES, strict=True)]
    study, spec = study_of(tmp_path, TABLE, splits=write(tmp_path / "list.txt", header + lines[::-1]), repeats=2)
    splits = splits_for(study, spec)
    assert in_test(splits) == TESTED
    assert own_split(splits) == OwnSplit(draws=1, n_train=18, n_test=6, patients_on_both_sides=2)


def test_lists_may_name_patients_and_several_are_repeats(tmp_path):
    study, spec = study_of(tmp_path, TABLE, splits={"test": write(tmp_path / "test.txt", ["person-0", "person-11"])})
    assert in_test(splits := splits_for(study, spec)) == ["visit-0", "visit-1", "visit-22", "visit-23"]
    assert own_split(splits).patients_on_both_sides == 0
    files = [
        write(tmp_path / f"{fold}.txt", (f"person-{n} {'test' if n % 3 == fold else 'train'}" for n in range(12)))
        for fold in range(3)
    ]
    assert sorted(in_test(splits_for(study, spec | {"splits": files}))) == sorted(TABLE["visit"])


def test_a_split_column_is_the_users_own_even_when_reused_and_a_drawn_split_is_not(tmp_path):
    study, spec = study_of(tmp_path, TABLE.assign(side=SIDES), split="side")
    write_tsv(splits_for(study, spec), tmp_path / "splits.tsv")
    study, spec = study_of(tmp_path, TABLE)
    assert own_split(splits_for(study, spec)) is None
    assert own_split(splits_for(study, spec | {"splits": str(tmp_path / "splits.tsv")})).n_test == 6


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["normal/1.png,train", "normal/2.png,test"], "no side is given for 1 of the 3 samples, such as ill/1.png"),
        (["1.png,train", "2.png,test", "2.png,train"], "normal/2.png is listed for training and for testing"),
        (["1.png,test", "2.png,test"], "every sample that was found is on the test side"),
        (["1.png", "2.png"], "no column says train or test"),
    ],
)
def test_a_list_that_does_not_settle_every_sample_is_refused(tmp_path, lines, message):
    names = ["normal/1.png", "normal/2.png", "ill/1.png"]
    samples = pd.DataFrame({"sample": names, "group": names, "source": [f"data/{name}" for name in names]})
    with pytest.raises(InputError, match=message):
        sides_of(samples, write(tmp_path / "list.txt", lines))


def test_a_list_is_not_ignored_without_the_papers_protocol(tmp_path):
    study, spec = study_of(tmp_path, TABLE, splits={"test": write(tmp_path / "t.txt", TESTED)}, protocols=["strict"])
    with pytest.raises(InputError, match="Add `paper` to `protocols`"):
        splits_for(study, spec)
