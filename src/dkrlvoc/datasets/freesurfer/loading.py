"""Runs or group tables, and a label sheet, to brain features. A scan is gathered, measured, then checked."""

from collections import Counter
from typing import Any

import pandas as pd

from dkrlvoc.datasets.cohort import Cohort, Survey, make_cohort
from dkrlvoc.datasets.freesurfer import checks, demographics, plausibility
from dkrlvoc.datasets.freesurfer.checks import CSF
from dkrlvoc.datasets.freesurfer.gather import Gathered, gather
from dkrlvoc.datasets.freesurfer.kind import COLUMN_KEYS, FreeSurfer
from dkrlvoc.datasets.freesurfer.morphometry import FEATURE_SETS, SUMMED_IN, brain_features, summed
from dkrlvoc.datasets.freesurfer.regions import TIV
from dkrlvoc.datasets.freesurfer.run_measures import has_files, measure
from dkrlvoc.datasets.freesurfer.scan import FROM_SEGMENTATIONS, FROM_STATS, BrainReason, Scan
from dkrlvoc.datasets.freesurfer.visits import visit_table
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Recipe, Shard
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.samples import usable
from dkrlvoc.errors import InputError
from dkrlvoc.lists import first_few


def survey(source: FreeSurfer) -> Survey:
    scans = gather(source, source.wanted_columns()).scans
    labels = Counter(scan.label for scan in scans if scan.label and scan.status != "unused")
    if not labels or _origin(scans) is None:
        raise _nothing_usable(source, scans)
    return Survey(dict(sorted(labels.items())))


def load(source: FreeSurfer, shards: list[Shard]) -> Cohort:
    sets = source.features
    wanted = summed([name for chosen in sets for name in FEATURE_SETS[chosen]])
    gathered = gather(source, source.wanted_columns(), demographics.USUAL if source.covariates is None else ())
    scans = gathered.scans
    origin = _origin(scans) or FROM_STATS
    measure(usable(scans), origin, wanted)

    notes = gathered.notes + checks.keep_one_atlas(scans)
    kept = checks.shared_features(usable(scans), wanted)
    if usable(scans) and not kept:
        raise InputError(
            f"{source.shown} has no data for {' or '.join(sets)} (key `features`). Thickness needs both "
            "hemispheres, and volumes need an intracranial volume: add their files or tables to `path`."
        )
    notes += checks.report_left_out(scans, sets, wanted, kept)
    if CSF in kept and checks.mixes_csf(scans):
        kept.remove(CSF)
        notes.append(
            "CSF is left out. In some scans it is all the fluid around the brain, as in FreeSurfer 8, and in the "
            "others a small pocket, as in earlier versions."
        )
    plausibility.screen(scans, kept)
    if not usable(scans):
        raise _nothing_usable(source, scans)
    typical = plausibility.typical_of(scans, kept)
    plausibility.compare_sizes(scans, kept, typical)
    checks.join_copies(scans)
    mixed = checks.report_versions(scans) + checks.report_field_strengths(scans)
    defaults, too_few = demographics.given_for_most(usable(scans), gathered.offered)
    defaults += [demographics.PROCESSING] if mixed and source.covariates is None else []
    notes += mixed + checks.report_streams(scans) + too_few
    if origin == FROM_SEGMENTATIONS:
        notes.append(
            "No run has stats files, so the features come from segmentations and surfaces. Their voxel counts "
            "differ by a few percent from the volumes that FreeSurfer reports."
        )
    recipe = {
        "kind": source.kind,
        "origin": origin,
        "atlas": checks.commonest_atlas(scans),
        **_provenance(scans),
        "default_covariates": defaults,
        "typical": typical,
        "tasks": [{"target": source.task_labels()}],
        "outer_csf": CSF in kept and usable(scans)[0].has_outer_csf,
        "names_patients": gathered.names_patients,
        "columns": {key: column for key in COLUMN_KEYS if (column := getattr(source, key))},
    }
    features = {name: [feature for feature in FEATURE_SETS[name] if SUMMED_IN[feature] in kept] for name in sets}
    return _cohort(gathered, features, source, recipe, notes)


def survey_cases(source: FreeSurfer, cases: Cases, columns: list[str]) -> object:
    named = {key: getattr(source, key) for key in COLUMN_KEYS}
    return gather(FreeSurfer.from_dict(named | cases.as_dict()), source.covariate_types(), cases=cases)


def load_cases(recipe: Recipe, cases: Cases, workers: int) -> Cohort:
    names, origin, defaults = recipe["feature_names"], recipe["origin"], recipe.get("default_covariates", [])
    named = {name: wanted for name, wanted in (recipe.get("covariates") or {}).items() if name not in defaults}
    source = FreeSurfer.from_dict(recipe["columns"] | {"tasks": recipe.get("tasks")} | cases.as_dict())
    gathered = gather(source, named, defaults, cases)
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
            f"{source.shown} lacks features that the model needs: {first_few(missing)}. "
            f"Add {first_few(absent) if absent else 'their regions and the eTIV'}, "
            "or use a model of another feature set."
        )
    if cases.missing_values != []:
        plausibility.exclude_codes(scans, names, recipe.get("ranges", {}))
    plausibility.screen(scans, summed(names))
    plausibility.compare_sizes(scans, summed(names), recipe.get("typical", {}))
    own = _provenance(scans) | {"typical": plausibility.typical_of(scans, summed(names))}
    # Older models did not note which CSF they had.
    recipe = {"outer_csf": min(recipe["versions"], default="") >= "8"} | recipe
    for scan in usable(scans):
        _compare_with_training(scan, recipe)
    # The cases' own versions and sizes, which a model that is adapted to them takes over.
    return _cohort(gathered, {recipe["feature_set"]: names}, source, recipe | own, [])


def _provenance(scans: list[Scan]) -> dict[str, Any]:
    return {
        "versions": sorted({scan.version for scan in usable(scans)} - {""}),
        "field_strengths": sorted({scan.field_strength for scan in usable(scans)} - {""}),
        "old_totals": any(BrainReason.OLD_TOTALS in dict(scan.findings) for scan in usable(scans)),
    }


def _compare_with_training(scan: Scan, recipe: Recipe) -> None:
    versions, strengths = recipe["versions"], recipe.get("field_strengths", [])
    # Tables that name no version are seldom of these two, which measure the head in another way.
    is_recent = scan.version.startswith(("8", "SynthSeg"))
    if scan.version and (versions or is_recent) and not any(checks.same_version(scan.version, v) for v in versions):
        model = first_few(versions) or "a version that their tables did not name"
        text = f"processed with {checks.program(scan.version)}, but the model's scans with {model}"
        scan.doubt(BrainReason.OTHER_VERSION, text)
    if scan.field_strength and strengths and scan.field_strength not in strengths:
        text = f"scanned at {scan.field_strength}, but the model's scans at {first_few(strengths)}"
        scan.doubt(BrainReason.OTHER_FIELD, text)
    if BrainReason.OLD_TOTALS in dict(scan.findings) and not recipe.get("old_totals"):
        scan.doubted = True
    if CSF in recipe["feature_names"] and scan.has_outer_csf != recipe["outer_csf"]:
        scan.warn(BrainReason.OTHER_CSF)
        del scan.measures["CSF"]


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


def _cohort(
    gathered: Gathered, sets: dict[str, list[str]], source: FreeSurfer, recipe: Recipe, notes: list[str]
) -> Cohort:
    scans = usable(gathered.scans)
    for scan in scans:
        for name in scan.unsettled & gathered.covariates.keys():
            scan.warn(Reason.NO_COVARIATE, f"the rows that it could belong to differ in {name}")
    measures = [scan.measures for scan in scans]
    values = brain_features(measures, list(SUMMED_IN))
    features = {name: values[names] for name, names in sets.items() if names}
    cohort = make_cohort([*gathered.scans, *gathered.others], features, gathered.covariates, notes=notes, recipe=recipe)
    cohort.covariates = cohort.covariates.join(demographics.table(scans, recipe.get("default_covariates", [])))
    # With the TIV, a patient's page can give volumes in millilitres.
    tivs = pd.Series([f"{own[TIV]:.0f}" if own.get(TIV, 0) > 0 else "" for own in measures], dtype=str)
    cohort.samples = cohort.samples.join(visit_table(scans, families=bool(source.group))).assign(tiv=tivs)
    return cohort
