"""Runs or group tables, and a label sheet, to brain features. A scan is gathered, measured, then checked."""

from collections import Counter
from typing import Any

from dkrlvoc.datasets.cohort import Cohort, Survey, make_cohort
from dkrlvoc.datasets.freesurfer import checks
from dkrlvoc.datasets.freesurfer.checks import listed
from dkrlvoc.datasets.freesurfer.gather import Gathered, gather
from dkrlvoc.datasets.freesurfer.kind import COLUMN_KEYS, FreeSurfer
from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS, brain_features
from dkrlvoc.datasets.freesurfer.run_measures import has_files, measure
from dkrlvoc.datasets.freesurfer.scan import FROM_SEGMENTATIONS, FROM_STATS, BrainReason, Scan
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Recipe, Shard
from dkrlvoc.datasets.samples import usable
from dkrlvoc.errors import InputError


def survey(source: FreeSurfer) -> Survey:
    scans = gather(source, dict.fromkeys(source.covariates, "")).scans
    labels = Counter(scan.label for scan in scans if scan.label and scan.status != "unused")
    if not labels or _origin(scans) is None:
        raise _nothing_usable(source, scans)
    return Survey(dict(sorted(labels.items())))


def load(source: FreeSurfer, shards: list[Shard]) -> Cohort:
    sets = source.features
    wanted = [name for name in FEATURE_SETS["all"] if any(name in FEATURE_SETS[chosen] for chosen in sets)]
    covariates = dict.fromkeys(source.covariates, "")
    gathered = gather(source, covariates)
    scans = gathered.scans
    origin = _origin(scans) or FROM_STATS
    measure(usable(scans), origin, wanted)

    notes = checks.keep_one_atlas(scans)
    kept = checks.shared_features(usable(scans), wanted)
    if usable(scans) and not kept:
        raise InputError(
            f"{source.shown} has no data for {' or '.join(sets)} (key `features`). Thickness needs both "
            "hemispheres, and volumes need an intracranial volume: add their files or tables to `path`."
        )
    notes += checks.report_left_out(scans, sets, wanted, kept)
    checks.screen(scans, kept)
    if not usable(scans):
        raise _nothing_usable(source, scans)
    checks.join_copies(scans)
    notes += checks.report_versions(scans) + checks.report_streams(scans)
    if origin == FROM_SEGMENTATIONS:
        notes.append(
            "No run has stats files, so the features come from segmentations and surfaces. Their voxel counts "
            "differ by a few percent from the volumes that FreeSurfer reports."
        )
    recipe = {
        "kind": source.kind,
        "origin": origin,
        "atlas": checks.commonest_atlas(scans),
        "versions": sorted({scan.version for scan in usable(scans)} - {""}),
        "columns": {key: column for key in COLUMN_KEYS if (column := getattr(source, key))},
    }
    features = {name: [feature for feature in FEATURE_SETS[name] if feature in kept] for name in sets}
    return _cohort(gathered, features, covariates, notes=notes, recipe=recipe)


def survey_cases(source: FreeSurfer, cases: Cases, columns: list[str]) -> object:
    named = {key: getattr(source, key) for key in COLUMN_KEYS}
    return gather(FreeSurfer.from_dict(named | cases.as_dict()), dict.fromkeys(source.covariates, ""), new_cases=True)


def load_cases(recipe: Recipe, cases: Cases, workers: int) -> Cohort:
    names, origin, covariates = recipe["feature_names"], recipe["origin"], recipe.get("covariates") or {}
    source = FreeSurfer.from_dict(recipe["columns"] | cases.as_dict())
    gathered = gather(source, covariates, new_cases=True)
    scans = gathered.scans
    if not any(has_files(scan, origin) for scan in usable(scans)) and (other := _origin(usable(scans))):
        raise InputError(
            f"{source.shown} has only {other}, but the model was trained on {origin}, whose volumes differ by "
            f"several percent. Give runs with {origin}, or train a model on {other}."
        )
    measure(usable(scans), origin, names)

    for scan in usable(scans):
        if scan.atlas and recipe["atlas"] and scan.atlas != recipe["atlas"]:
            raise InputError(
                f"{scan.source} is parcellated with the {scan.atlas} atlas, but the model was trained on "
                f"{recipe['atlas']}. Process it as the training scans were, or use a model of the set `subcortical`."
            )
    values = brain_features([scan.measures for scan in usable(scans)], names)
    if len(values) and (missing := values.columns[values.isna().all()].tolist()):
        absent = usable(scans)[0].absent
        raise InputError(
            f"{source.shown} lacks features that the model needs: {listed(missing)}. "
            f"Add {listed(absent) if absent else 'their regions and the eTIV'}, or use a model of another feature set."
        )
    checks.screen(scans, names)
    trained_on = recipe["versions"]
    for scan in usable(scans):
        if scan.version and trained_on and not any(checks.same_version(scan.version, known) for known in trained_on):
            text = f"processed with FreeSurfer {scan.version}, but the model's scans with {listed(trained_on)}"
            scan.warn(BrainReason.OTHER_VERSION, text)
    return _cohort(gathered, {recipe["feature_set"]: names}, covariates, recipe=recipe)


def _origin(scans: list[Scan]) -> str | None:
    """Stats files if any scan has them: a cohort never mixes them with segmentations."""
    candidates = [scan for scan in scans if scan.status != "unused"]
    return next((o for o in (FROM_STATS, FROM_SEGMENTATIONS) if any(has_files(scan, o) for scan in candidates)), None)


def _nothing_usable(source: FreeSurfer, scans: list[Scan]) -> InputError:
    reasons = Counter(scan.reason for scan in scans if not scan.usable).most_common(1)
    if not reasons or _origin(scans) is None:
        return InputError(
            f"{source.shown} holds no finished FreeSurfer run and no group table. Set `path` to the folder above "
            "the subjects' folders, each with stats/aseg.stats, or to the tables of asegstats2table."
        )
    example = next(scan for scan in scans if scan.reason == reasons[0][0])
    return InputError(
        f"{source.shown}: none of its {len(scans)} scans can be used. For example, {example.name}: "
        f"{example.reason}. Check `path` and `labels`."
    )


def _cohort(gathered: Gathered, sets: dict[str, list[str]], covariates: dict[str, str], **about: Any) -> Cohort:
    scans = usable(gathered.scans)
    values = brain_features([scan.measures for scan in scans], FEATURE_SETS["all"])
    worded = {name for scan in scans for name, value in scan.covariates.items() if isinstance(value, str)}
    types = {name: wanted or ("text" if name in worded else "number") for name, wanted in covariates.items()}
    features = {name: values[names] for name, names in sets.items() if names}
    return make_cohort([*gathered.scans, *gathered.others], features, types, **about)
