import shutil
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from made_up import FEATURES, model_of, read_study, spec_of, study_of, visits
from running import run_command

import dkrlvoc
from dkrlvoc import InputError, load_model, predict
from dkrlvoc.arrays import load_tree, save_tree
from dkrlvoc.methods.registry import METHODS
from dkrlvoc.tsv import read_tsv


@pytest.fixture
def saved(tmp_path):
    model_of(*study_of(tmp_path, visits())).save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def cases(folder, table=None):
    table = visits(3, 2, shift=4, seed=1) if table is None else table
    table.to_csv(folder / "cases.csv", index=False)
    return folder / "cases.csv"


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_scores_as_before_and_holds_no_id_or_path(tmp_path, method):
    model = model_of(*study_of(tmp_path, visits()), method)
    model.save(path := tmp_path / "model.npz")
    pd.testing.assert_frame_equal(predict(path, cases(tmp_path)), predict(model, cases(tmp_path)), check_exact=True)
    for secret in ("visit-", "person-", tmp_path.name):
        assert not any(secret.encode(codec) in path.read_bytes() for codec in ("utf-8", "utf-32-le"))


def test_the_command_scores_explains_and_sums_up_each_patient(tmp_path, saved):
    table = visits(3, 2, shift=4, seed=1)
    table.loc[0, "x3"] = -30
    assert "10 scored" in run_command(tmp_path, "predict", saved, cases(tmp_path, table), "--output", "out.tsv").stdout
    scored, patients = read_tsv(tmp_path / "out.tsv"), read_tsv(tmp_path / "out.patients.tsv")
    controls = visits().query("label == 'healthy'")["x3"]
    assert scored["deviations"][0].startswith(f"x3 −{(controls.mean() + 30) / controls.std():.1f} SD")
    assert scored["flagged"][[0, 6, 7, 8, 9]].all()
    assert (scored["flagged"] == (scored["p_value"] <= 0.1)).all()
    assert (
        patients["flagged"].tolist()
        == (patients["patient_p_value"] <= 0.1).tolist()
        == [True, False, False, True, True]
    )
    assert patients["patient_p_value"].tolist() == scored["patient_p_value"][::2].tolist()
    assert patients["patient_p_value"].min() == pytest.approx(1 / 21)
    assert patients["calibrated"].all()
    assert patients["most_unusual_sample"][0] == "visit-0"


def test_columns_match_by_name_and_a_missing_one_is_refused(tmp_path, saved):
    table = visits(3, 2, seed=1)
    expected = predict(saved, cases(tmp_path, table))
    pd.testing.assert_frame_equal(predict(saved, cases(tmp_path, table.iloc[:, ::-1].assign(remark="new"))), expected)
    with pytest.raises(InputError, match="x2"):
        predict(saved, cases(tmp_path, table.drop(columns="x2")))


def test_a_training_row_is_marked_even_renamed_and_rounded(tmp_path, saved):
    table = pd.concat([visits()[:3].round(6), visits(seed=1)[:3]]).assign(visit=list("abcdef"))
    assert predict(saved, cases(tmp_path, table))["trained_on"].tolist() == [True] * 3 + [False] * 3


def test_no_call_is_made_at_a_level_that_cannot_be_attained(tmp_path, saved):
    scored = predict(saved, cases(tmp_path), reject=0.01)
    assert scored["flagged"].isna().all()
    assert dkrlvoc.patient_summary(scored)["flagged"].isna().all()
    assert scored["p_value"].min() == pytest.approx(1 / 41)
    assert scored["reason"].str.contains("smallest attainable p-value is 0.0244").all()


def test_a_mostly_empty_row_is_not_called_normal(tmp_path, saved):
    table = visits(3, 2, seed=1)
    table.loc[1, FEATURES[:4]] = table.loc[2, "x0"] = np.nan
    scored = predict(saved, cases(tmp_path, table))
    assert scored["status"][:3].tolist() == ["ok", "excluded", "warning"]
    assert scored["flagged"].isna().tolist() == [False, True] + [False] * 8


def test_a_site_unseen_in_training_is_refused_by_name(tmp_path):
    table = visits().assign(site=["north", "south"] * 20 + ["east"] * 20)
    model = model_of(*study_of(tmp_path, table, covariates=["site"]))
    assert predict(model, cases(tmp_path, table[:4].assign(site="North")))["anomaly_score"].notna().all()
    with pytest.raises(InputError, match="site 'east'"):
        predict(model, cases(tmp_path, table))


def test_a_damaged_or_newer_model_is_refused_by_name(tmp_path, saved):
    whole, tree, broken = saved.read_bytes(), load_tree(saved), tmp_path / "broken.npz"
    middle = len(whole) // 2
    for content in (b"", whole[:middle], whole[:middle] + bytes(64) + whole[middle + 64 :]):
        broken.write_bytes(content)
        with pytest.raises(InputError, match=r"broken\.npz is damaged"):
            load_model(broken)
    save_tree(broken, tree | {"format_version": 3})
    done = run_command(tmp_path, "predict", broken, cases(tmp_path), "--output", "out.tsv", check=False)
    assert done.returncode == 1
    assert "version 3, which is newer" in done.stdout
    assert "Traceback" not in done.stdout


def test_a_model_that_unpacks_beyond_the_limit_is_refused_unopened(tmp_path, saved):
    with np.load(saved) as arrays:
        np.savez_compressed(tmp_path / "packed.npz", **arrays)
        np.savez_compressed(tmp_path / "bloated.npz", **dict(arrays) | {"array0": np.zeros(2_500_000)})
    assert load_model(tmp_path / "packed.npz").n_train == 40
    tracemalloc.start()
    with pytest.raises(InputError, match=r"bloated\.npz is too large.*20 MB"):
        load_model(tmp_path / "bloated.npz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


def test_an_edited_model_is_refused_when_it_is_opened(tmp_path, saved):
    tree = load_tree(saved)
    scores, names = tree["held_out_scores"], tree["recipe"]["feature_names"]
    for edit in (
        {"params": tree["params"] | {"reject": 5}},
        {"held_out_scores": scores[:0]},
        {"held_out_scores": scores[::-1]},
        {"held_out_scores": scores * np.nan},
        {"held_out_patients": tree["held_out_patients"][1:]},
        {"n_train_patients": "many"},
        {"recipe": tree["recipe"] | {"feature_names": names[1:]}},
        {"recipe": tree["recipe"] | {"kind": "other"}},
        {"norms": tree["norms"] | {"constant": np.zeros(2, bool)}},
        {"marks": tree["marks"] | {"axes": np.zeros((2, 2))}},
        {"held_out_worst": {"scores": scores[:0]}},
        {"adaptation": {"n_controls": 20}},
        {"levels": {"age": None}},
        {"format_version": 0},
    ):
        save_tree(tmp_path / "edited.npz", tree | edit)
        with pytest.raises(InputError, match=r"edited\.npz is damaged"):
            load_model(tmp_path / "edited.npz")


def test_with_too_few_training_patients_samples_are_called_and_patients_are_not(tmp_path):
    scored = predict(model_of(*study_of(tmp_path, visits(8, 0, 5), tasks=None)), cases(tmp_path))
    patients = dkrlvoc.patient_summary(scored)
    assert scored["flagged"][6:].all()
    assert patients[["flagged", "patient_p_value"]].isna().all(axis=None)
    assert not patients["calibrated"].any()


def test_a_case_with_a_gap_scores_the_same_in_any_batch(tmp_path, saved):
    table = visits(3, 2, seed=1)
    table.loc[[1, 4], "x0"] = table.loc[4, "x5"] = np.nan
    together, alone = predict(saved, cases(tmp_path, table)), predict(saved, cases(tmp_path, table[4:5]))
    assert alone["anomaly_score"][0] == pytest.approx(together["anomaly_score"][4])


def test_the_output_replaces_only_earlier_predictions(tmp_path, saved):
    before = cases(tmp_path).read_bytes()
    with pytest.raises(InputError, match="Choose another output"):
        predict(saved, tmp_path / "cases.csv", output=tmp_path / "cases.csv")
    assert (tmp_path / "cases.csv").read_bytes() == before
    for reject in (0.1, 0.5):
        scored = predict(saved, tmp_path / "cases.csv", output=tmp_path / "out.csv", reject=reject)
        assert pd.read_csv(tmp_path / "out.csv")["flagged"].tolist() == scored["flagged"].tolist()


def test_real_brains_are_scored_from_their_raw_files(tmp_path, real_data):
    subjects = sorted((real_data / "freesurfer/cohort_v7.4").glob("sub-*"))
    spec = spec_of({"kind": "freesurfer", "path": list(map(str, subjects[:40]))})
    model = model_of(read_study(spec), spec)
    scored = predict(model, subjects[39:])
    assert scored["trained_on"].tolist() == [True] + [False] * 10
    assert scored["flagged"].sum() <= 4
    assert scored["deviations"].str.contains(r"[+−]\d\.\d SD").all()
    with pytest.raises(InputError, match="DKT"):
        predict(model, real_data / "freesurfer/fastsurfer")


def test_real_images_of_other_patients_are_scored_from_their_raw_files(tmp_path, real_data):
    images = sorted((real_data / "breakhis").rglob("*-100-*.png"))
    known = [shutil.copy(path, tmp_path) for path in images if "_B_A-" in path.name]
    spec = spec_of({"kind": "breakhis", "path": str(tmp_path), "magnification": 100, "features": ["stain"]})
    model = model_of(read_study(spec), spec, "dkrlvoc")
    scored = predict(model, [known[0], *(path for path in images if "9146" in path.name)])
    assert scored["trained_on"].tolist() == [True] + [False] * 6
    assert dkrlvoc.patient_summary(scored)["group"].tolist() == ["22549", "9146"]
    assert scored["reason"].str.contains("uncalibrated for new patients").all()
    with pytest.raises(InputError, match="400"):
        predict(model, next((real_data / "breakhis").rglob("*-400-*.png")))


def test_a_tab_is_chosen_with_worksheet_and_the_messages_say_so(tmp_path, saved):
    with pd.ExcelWriter(book := tmp_path / "cases.xlsx") as writer:
        visits(3, 0).to_excel(writer, sheet_name="Controls", index=False)
        visits(1, 1).to_excel(writer, sheet_name="Patients", index=False)
    for wrong in ({}, {"sheet": "Patients"}):
        with pytest.raises(InputError, match="--worksheet"):
            predict(saved, book, **wrong)
    assert len(predict(saved, book, worksheet="2")) == 4


def test_a_pattern_that_finds_two_models_is_refused_as_such(saved):
    with pytest.raises(InputError, match="Name only one model"):
        predict(saved, [saved])


def test_no_inputs_are_refused(saved):
    with pytest.raises(InputError, match="no inputs"):
        predict(saved, [])
