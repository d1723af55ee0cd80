"""The `dkrlvoc` command. Each subcommand imports what it needs, so that `--help` answers at once."""

import argparse
import gc
import sys
from pathlib import Path

from dkrlvoc import __version__
from dkrlvoc.errors import ERROR_PREFIX, InputError

CONFIG = "config.yaml"
DETAILS = "--details"
STAGES = ("features", "evaluate", "models", "report")
RUN_HELP = f"""\
Run the workflow in this folder. It reads --configfile, or else ./{CONFIG}; with no dataset named it runs the
demo, in demo-results/. Only what has changed is run again.

stages (name one first; the default is all):
  features   read the data: feature tables and qc.tsv
  evaluate   test the methods: metrics.tsv, predictions and F1 tables
  models     save the models, and score new cases
  report     write report.html

options:
  --details                  show Snakemake's record of every job

Every other option goes to Snakemake, such as:
  STAGE -f, -R STAGE         redo a stage; with -R, also all that follows it
  --configfile FILE          another config
  --cores N                  the default is all
  --dry-run                  check the config and list the jobs
  --directory DIR            work in DIR
  --profile profiles/slurm   submit to Slurm, with the profile that `dkrlvoc init` wrote
"""


def _init(arguments: argparse.Namespace) -> None:
    from dkrlvoc.config.bundle import ROOT
    from dkrlvoc.files import write_text

    sources = {CONFIG: "config/template.yaml", "profiles/slurm/config.yaml": "workflow/profiles/slurm/config.yaml"}
    if (config := arguments.folder / CONFIG).exists():
        raise InputError(f"{config} exists already and was left as it is. Edit it, or name another folder.")
    for name, source in sources.items():
        if not (path := arguments.folder / name).exists():
            write_text(path, (ROOT / source).read_text(encoding="utf-8"))
    print(f"Wrote {config}. Name your data in it, then call `dkrlvoc run` there. As it stands, it runs the demo.")


def _run(options: list[str]) -> None:
    from dkrlvoc.config.bundle import ROOT
    from dkrlvoc.config.yaml_file import check_yaml
    from dkrlvoc.pipeline.warm_start import load_libraries

    known = argparse.ArgumentParser("dkrlvoc run", add_help=False, allow_abbrev=False)
    known.add_argument("--configfile", "--configfiles", nargs="+", default=[])
    known.add_argument("--directory", "-d", default=".")
    known.add_argument("--cores", "-c", "--jobs", "-j", "--profile", "--workflow-profile", nargs="?", const="all")
    given = known.parse_known_args(options)[0]
    if options and not options[0].startswith("-") and options[0] not in (*STAGES, "all") and "/" not in options[0]:
        raise InputError(f"'{options[0]}' is no stage ({', '.join(STAGES)}). A config goes after --configfile.")
    defaults = ["--rerun-incomplete", "--scheduler", "greedy"] + ([] if given.cores else ["--cores", "all"])
    if not given.configfile and (config := Path(given.directory, CONFIG)).is_file():
        given.configfile = [str(config)]
        defaults += ["--configfile", str(config)]
    for path in given.configfile:
        if path in STAGES:
            raise InputError(f"Put the stage first, as in `dkrlvoc run {path} --configfile FILE`.")
        if not Path(path).is_file():
            raise InputError(f"{path} does not exist. Check --configfile, or call `dkrlvoc init`.")
        check_yaml(path)
    if DETAILS not in options:
        defaults += ["--logger", "dkrlvoc"]
    if not {"-n", "--dry-run", "--profile"} & set(options):
        # Now, so that they load side by side with Snakemake.
        load_libraries()

    # Imports leave no garbage, so looking for some only costs time.
    gc.disable()
    from snakemake.cli import main as snakemake

    gc.freeze()
    gc.enable()

    # --snakefile takes one value, so it ends the lists before it, which would swallow a stage.
    snakemake([*defaults, "--snakefile", str(ROOT / "Snakefile"), *(option for option in options if option != DETAILS)])


def _predict(arguments: argparse.Namespace) -> None:
    from dkrlvoc.deployment.predict import beside, predict

    table = predict(**{name: value for name, value in vars(arguments).items() if name != "command"})
    scored, excluded = table["anomaly_score"].notna().sum(), (table["status"] == "excluded").sum()
    calls = (
        f"{table['flagged'].sum()} flagged"
        if table["flagged"].notna().any()
        else "no calls at this level (see `reason`)"
    )
    patients, features = (beside(arguments.output, what) for what in ("patients", "features"))
    print(f"{scored} scored, {calls}, {excluded} excluded. See {arguments.output}, {patients} and {features}.")
    if arguments.report:
        print(f"The patients' pages are in {arguments.report}.")
    if uncalibrated := (~table["calibrated"]).sum():
        print(f"For {uncalibrated} of them the share of false alarms is not assured: see `calibrated` and `reason`.")


def _adapt(arguments: argparse.Namespace) -> None:
    from dkrlvoc.deployment.adapting import adapt

    model = adapt(**{name: value for name, value in vars(arguments).items() if name != "command"})
    about = model.adaptation or {}
    others = f", leaving out {about['left_out']} inputs that are no usable controls" if about["left_out"] else ""
    print(f"Adapted to {about['n_controls']} controls{others}. Wrote {arguments.output}.")
    if not model.held_out.attains(model.reject):
        print(f"It will make no calls: {model.held_out.too_few(model.reject)}. Add controls.")


def _add_reading(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--sheet",
        metavar="FILE",
        action="append",
        help="a table of the cases' patients and covariates; may be repeated",
    )
    command.add_argument("--id", metavar="COLUMN", help="the column that names the cases, in a table or sheet")
    command.add_argument("--group", metavar="COLUMN", help="the column that names their patients")
    own = command.add_argument_group("for a model of your own image features")
    own.add_argument("--function", metavar="MODULE.FUNCTION", help="the function that gave them; it will be run")
    own.add_argument("--network", metavar="FOLDER", help="the folder of the network that gave them")
    reading = command.add_argument_group("how to read a table, if an error asks")
    reading.add_argument("--worksheet", metavar="NAME", help="the tab of an Excel workbook (the config's `sheet`)")
    reading.add_argument("--separator", metavar="CHAR", help="what stands between cells: a character, tab or space")
    reading.add_argument("--decimal", choices=[".", ","], metavar="CHAR", help="the decimal mark: a point or a comma")
    reading.add_argument("--encoding", metavar="NAME", help="the character set, such as cp1252")
    reading.add_argument("--header-row", metavar="N", type=int, help="the line of the column names, counting from 1")
    reading.add_argument(
        "--missing-values",
        metavar="CODE",
        nargs="*",
        help="codes for a missing value, such as -999; given alone, it says that there are none",
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "dkrlvoc", description="Learn what is normal in images, brain measures or tables, and flag what differs."
    )
    parser.add_argument("--version", action="version", version=f"dkrlvoc {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    about = f"write a commented {CONFIG} and a Slurm profile to start from"
    init = commands.add_parser("init", help=about, description=about)
    init.set_defaults(command=_init)
    init.add_argument("folder", nargs="?", type=Path, default=Path(), help="where to write them; by default, here")
    commands.add_parser(
        "run",
        help="run the workflow, or the demo if no dataset is named",
        usage="dkrlvoc run [STAGE] [options]",
        description=RUN_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )

    about = "score new cases with a saved model, and explain each"
    predict = commands.add_parser("predict", help=about, description=about)
    predict.set_defaults(command=_predict)
    predict.add_argument("model", metavar="MODEL", help="a file in results/<dataset>/models/")
    predict.add_argument("inputs", metavar="INPUT", nargs="+", help="images, FreeSurfer subjects, tables, or folders")
    predict.add_argument(
        "--output",
        "-o",
        metavar="FILE",
        type=Path,
        required=True,
        help="the .tsv or .csv file of scores to write; tables by patient and by feature go beside it",
    )
    predict.add_argument("--reject", metavar="R", type=float, help="the share of false alarms to accept, such as 0.05")
    predict.add_argument("--report", metavar="FILE", type=Path, help="an .html file with a page for each patient")
    _add_reading(predict)

    about = "move a saved model to a new scanner or laboratory, with about 20 local controls"
    adapt = commands.add_parser("adapt", help=about, description=about)
    adapt.set_defaults(command=_adapt)
    adapt.add_argument("model", metavar="MODEL", help="a file in results/<dataset>/models/; it is left as it is")
    adapt.add_argument(
        "inputs", metavar="INPUT", nargs="+", help="at least ten local controls; any with another label are left out"
    )
    adapt.add_argument("--output", "-o", metavar="NEW.npz", type=Path, required=True, help="the adapted model")
    _add_reading(adapt)
    return parser


def main(argv: list[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    try:
        if argv[:1] == ["run"] and not {"-h", "--help"} & set(argv):
            _run(argv[1:])
        arguments = _parser().parse_args(argv)
        arguments.command(arguments)
    except (InputError, OSError) as error:
        print(f"{ERROR_PREFIX}{error}", file=sys.stderr)
        return 1
    return 0
