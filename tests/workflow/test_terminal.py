"""`dkrlvoc run` shows progress by stage and then the answer, or one line for an error."""

import logging
from types import SimpleNamespace

import pytest
import yaml
from running import run_command, run_workflow
from small_study import STAGES, TABLE, assert_same_results, jobs_in, write_study

from dkrlvoc.demo.brains import write_brains
from snakemake_logger_plugin_dkrlvoc import LogHandler


def shown(capsys, *records):
    handler = LogHandler(SimpleNamespace(dryrun=False, verbose=False, quiet=None), None)
    for record in [{"event": "workflow_started"}, *records]:
        handler.emit(logging.makeLogRecord({"levelno": logging.INFO} | record))
    handler.close()
    return capsys.readouterr().err.splitlines()


def test_a_stage_is_done_with_its_last_job_even_if_a_download_added_some(capsys):
    lines = shown(
        capsys,
        {"event": "run_info", "stats": {"read": 1, "split": 1, "all": 1}},
        {"stages": {"extract": "features", "read": "features", "split": "evaluate", "fit": "models"}},
        {"event": "job_info", "jobid": 1, "rule_name": "extract"},
        {"event": "job_finished", "job_id": 1},
        {"msg": "Select jobs to execute..."},
        {"msg": "before the last", "answer": True},
        {"event": "job_info", "jobid": 2, "rule_name": "read"},
        {"event": "job_finished", "job_id": 2},
    )
    assert lines[:2] == ["Jobs: features 0/1, evaluate 0/1", "before the last"]
    assert [line.split()[:2] for line in lines[2:]] == [["features", "done"]]


def test_snakemakes_own_error_is_shown_unless_a_job_gave_the_cause(capsys):
    own = {"msg": "Directory cannot be locked", "levelno": logging.ERROR}
    assert shown(capsys, own) == [own["msg"]]
    (line,) = shown(capsys, own, {"event": "job_error", "rule_name": "split", "log": ["gone.log"]})
    assert "split ended without a message" in line


def test_an_error_in_a_job_is_one_line(tmp_path):
    write_brains(tmp_path, n_per_label=5)
    for number in (1, 2):
        (tmp_path / f"subjects/synthetic-00{number}/stats/aseg.stats").unlink()
    dataset = {"kind": "freesurfer", "path": "subjects", "labels": "diagnoses.csv"}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump({"datasets": {"adni": dataset}}))
    done = run_command(tmp_path, "run", "features", check=False)
    assert done.returncode != 0
    (line,) = (line for line in done.stdout.splitlines() if not line.startswith("Jobs: "))
    assert line.startswith("Error: dataset 'adni': 2 of 5 samples labelled 'CN' were excluded")


@pytest.mark.slow
def test_the_command_says_little_and_gives_the_results_of_plain_snakemake(tmp_path):
    for name in ("plain", "command"):
        config = write_study(tmp_path / name, "slides", TABLE)
    run_workflow(tmp_path / "plain", config, *STAGES)
    (tmp_path / "command/config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    output = run_command(tmp_path / "command", "run", *STAGES).stdout
    assert_same_results(tmp_path / "command/results", tmp_path / "plain/results")
    starts = {line.split()[0] for line in output.splitlines() if line}
    assert starts == {"Jobs:", "features", "evaluate", "models", "slides:", TABLE.split()[0]}
    assert f"{TABLE}/apply" in jobs_in(run_command(tmp_path / "command", "run", "models", "-f", "--details").stdout)
