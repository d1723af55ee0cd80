"""`kind: freesurfer`: runs or group tables, and a label sheet, to the 91 brain features."""

from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from dkrlvoc.datasets.cohort import QC_COLUMNS, SAMPLE_COLUMNS, UNLABELLED, Cohort, Spec, Survey
from dkrlvoc.datasets.freesurfer import checks
from dkrlvoc.datasets.freesurfer.checks import listed, usable
from dkrlvoc.datasets.freesurfer.gather import COLUMN_KEYS, Gathered, gather, shown
from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS, brain_features
from dkrlvoc.datasets.freesurfer.regions import BLOCKS, atlas_of
from dkrlvoc.datasets.freesurfer.run_measures import has_files, read_run
from dkrlvoc.datasets.freesurfer.scan import FROM_SEGMENTATIONS, FROM_STATS, Scan
from dkrlvoc.errors import InputError, suggest


def survey(spec: Spec) -> Survey:
    _feature_sets(spec)
    scans = _gather(spec).scans
    labels = Counter(scan.label for scan in scans if scan.label and scan.status != "unused")
    if not labels or _origin(scans) is None:
        raise _nothing_usable(spec["path"], scans)
    return Survey(dict(sorted(labels.items())))


def load(spec: Spec) -> Cohort:
    sets = _feature_sets(spec)
    wanted = [name for name in FEATURE_SETS["all"] if any(name in FEATURE_SETS[chosen] for chosen in sets)]
    gathered = _gather(spec)
    scans = gathered.scans
    origin = _origin(scans) or FROM_STATS
    _measure(scans, origin, wanted)

    notes = checks.keep_one_atlas(scans)
    kept = checks.shared_features(usable(scans), wanted)
    if usable(scans) and not kept:
        raise InputError(
            f"{shown(spec['path'])} has no data for {' or '.join(sets)} (key `features`). Thickness needs both "
            "hemispheres, and volumes need an intracranial volume: add their files or tables to `path`."
        )
    notes += checks.report_left_out(scans, sets, wanted, kept)
    checks.screen(scans, kept)
    if not usable(scans):
        raise _nothing_usable(spec["path"], scans)
    checks.join_copies(scans)
    notes += checks.report_versions(scans) + checks.report_streams(scans)
    if origin == FROM_SEGMENTATIONS:
        notes.append(
            "No run has stats files, so the features come from segmentations and surfaces. Their voxel counts "
            "differ by a few percent from the volumes that FreeSurfer reports."
        )

    columns = {name: [feature for feature in FEATURE_SETS[name] if feature in kept] for name in sets}
    cohort = _cohort(gathered, {name: names for name, names in columns.items() if names}, _covariates(spec))
    cohort.notes = notes
    cohort.recipe = {
        "kind": "freesurfer",
        "origin": origin,
        "atlas": checks.commonest_atlas(scans),
        "versions": sorted({scan.version for scan in usable(scans)} - {""}),
        "columns": {key: spec[key] for key in COLUMN_KEYS if spec.get(key)},
    }
    return cohort


def survey_cases(paths: list[Path], recipe: dict[str, Any], options: dict[str, Any]) -> Gathered:
    return gather(paths, {**recipe["columns"], **options}, recipe.get("covariates") or {}, new_cases=True)


def load_cases(paths: list[Path], recipe: dict[str, Any], options: dict[str, Any]) -> Cohort:
    names, origin, covariates = recipe["feature_names"], recipe["origin"], recipe.get("covariates") or {}
    gathered = survey_cases(paths, recipe, options)
    scans = gathered.scans
    if not any(has_files(scan, origin) for scan in usable(scans)) and (other := _origin(usable(scans))):
        raise InputError(
            f"{shown(paths)} has only {other}, but the model was trained on {origin}, whose volumes differ by "
            f"several percent. Give runs with {origin}, or train a model on {other}."
        )
    for scan in scans:
        if scan.lines and origin != FROM_STATS:
            scan.exclude(f"a row of a group table, but the model was trained on {origin}")
    _measure(scans, origin, names)

    for scan in usable(scans):
        if scan.atlas and recipe["atlas"] and scan.atlas != recipe["atlas"]:
            raise InputError(
                f"{scan.source} is parcellated with the {scan.atlas} atlas, but the model was trained on "
                f"{recipe['atlas']}. Process it as the training scans were, or use a model of the set `subcortical`."
            )
    values = pd.DataFrame(brain_features([scan.measures for scan in usable(scans)], names), columns=names)
    if len(values) and (missing := values.columns[values.isna().all()].tolist()):
        absent = usable(scans)[0].absent
        raise InputError(
            f"{shown(paths)} lacks features that the model needs: {listed(missing)}. "
            f"Add {listed(absent) if absent else 'their regions and the eTIV'}, or use a model of another feature set."
        )
    checks.screen(scans, names)
    trained_on = recipe["versions"]
    for scan in usable(scans):
        if scan.version and trained_on and not any(checks.same_version(scan.version, known) for known in trained_on):
            scan.warn(f"processed with FreeSurfer {scan.version}, but the model's scans with {listed(trained_on)}")
    cohort = _cohort(gathered, {recipe["feature_set"]: names}, covariates)
    cohort.recipe = recipe
    return cohort


def _feature_sets(spec: Spec) -> list[str]:
    sets = list(spec.get("features") or FEATURE_SETS)
    for name in sets:
        if name not in FEATURE_SETS:
            raise InputError(f"FreeSurfer has no feature set '{name}' (key `features`). {suggest(name, FEATURE_SETS)}")
    return sets


def _covariates(spec: Spec) -> dict[str, str]:
    return dict.fromkeys(spec.get("covariates") or [], "")


def _gather(spec: Spec) -> Gathered:
    gathered = gather(spec["path"], spec, _covariates(spec))
    for scan in gathered.scans:
        if not gathered.labelled and scan.status != "unused":
            scan.label = UNLABELLED
    return gathered


def _origin(scans: list[Scan]) -> str | None:
    """Stats files if any scan has them: a cohort never mixes them with segmentations."""
    candidates = [scan for scan in scans if scan.status != "unused"]
    return next((o for o in (FROM_STATS, FROM_SEGMENTATIONS) if any(has_files(scan, o) for scan in candidates)), None)


def _measure(scans: list[Scan], origin: str, names: list[str]) -> None:
    blocks = [block for block in BLOCKS if set(FEATURE_SETS[block]) & set(names)]
    todo = usable(scans)
    if origin == FROM_SEGMENTATIONS:
        from tqdm import tqdm

        todo = tqdm(todo, desc="Segmentations", unit="run", disable=None)
    for scan in todo:
        if not scan.lines:
            read_run(scan, origin, blocks)
        scan.atlas = atlas_of(scan.measures, blocks)


def _nothing_usable(path: Any, scans: list[Scan]) -> InputError:
    reasons = Counter(scan.reason for scan in scans if not scan.usable).most_common(1)
    if not reasons or _origin(scans) is None:
        return InputError(
            f"{shown(path)} holds no finished FreeSurfer run and no group table. Set `path` to the folder above "
            "the subjects' folders, each with stats/aseg.stats, or to the tables of asegstats2table."
        )
    example = next(scan for scan in scans if scan.reason == reasons[0][0])
    return InputError(
        f"{shown(path)}: none of its {len(scans)} scans can be used. For example, {example.sample}: "
        f"{example.reason}. Check `path` and `labels`."
    )


def _cohort(gathered: Gathered, columns: dict[str, list[str]], covariates: dict[str, str]) -> Cohort:
    scans = usable(gathered.scans)
    measures = [scan.measures for scan in scans]
    values = pd.DataFrame(brain_features(measures, FEATURE_SETS["all"]), columns=FEATURE_SETS["all"])
    table = pd.DataFrame(index=values.index)
    for name, kind in covariates.items():
        cells = [scan.covariates.get(name) for scan in scans]
        if kind == "text" or any(isinstance(cell, str) for cell in cells):
            table[name] = pd.Series([cell if isinstance(cell, str) else "" for cell in cells], dtype=str)
        else:
            table[name] = pd.Series(cells, dtype=float)
        for scan, missing in zip(scans, table[name].isna() | table[name].eq(""), strict=True):
            if missing:
                scan.warn(f"its {name} is missing, or differs between rows that the scan could belong to")
    samples = [(scan.sample, scan.label, scan.group, scan.sample, "", str(scan.source)) for scan in scans]
    qc = [(s.sample, s.status, s.reason, s.label, str(s.source)) for s in gathered.scans + gathered.others]
    return Cohort(
        samples=pd.DataFrame(samples, columns=SAMPLE_COLUMNS, dtype=str),
        features={name: values[names] for name, names in columns.items()},
        qc=pd.DataFrame(qc, columns=QC_COLUMNS, dtype=str),
        covariates=table,
    )
