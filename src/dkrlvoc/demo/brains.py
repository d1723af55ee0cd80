"""A synthetic Alzheimer's cohort, written as FreeSurfer writes its stats files. No real person is in it."""

from pathlib import Path

import numpy as np

from dkrlvoc.datasets.freesurfer.regions import HEMISPHERES, MIDLINE, PAIRED, PARCELS
from dkrlvoc.files import write_text

N_MCI = 4
TYPICAL_TIV = 1_500_000.0

# A typical older adult's volume in mm³ (of one side), and its relative change in established disease.
_STRUCTURES = {
    "Lateral-Ventricle": (15000, 0.35), "Inf-Lat-Vent": (600, 0.6), "Cerebellum-White-Matter": (13000, 0.0),
    "Cerebellum-Cortex": (50000, 0.0), "Thalamus": (6500, -0.04), "Caudate": (3400, -0.02), "Putamen": (4400, -0.05),
    "Pallidum": (1800, 0.0), "Hippocampus": (3700, -0.17), "Amygdala": (1450, -0.17), "Accumbens-area": (450, -0.09),
    "VentralDC": (3700, -0.02), "3rd-Ventricle": (1600, 0.18), "4th-Ventricle": (1900, 0.03),
    "Brain-Stem": (20500, 0.0), "CSF": (1250, 0.14), "CC_Posterior": (950, -0.03), "CC_Mid_Posterior": (470, -0.06),
    "CC_Central": (450, -0.06), "CC_Mid_Anterior": (450, -0.06), "CC_Anterior": (850, -0.03),
    "Cortex": (215000, -0.06), "CerebralWhiteMatter": (220000, -0.03),
}  # fmt: skip
# Thickness in mm, white matter in mm³, and the relative thinning in disease.
_PARCELS = {
    "bankssts": (2.4, 2600, 0.06), "caudalanteriorcingulate": (2.6, 2700, 0.01),
    "caudalmiddlefrontal": (2.4, 6000, 0.04), "cuneus": (1.8, 2400, 0.01), "entorhinal": (3.3, 800, 0.16),
    "fusiform": (2.6, 6200, 0.06), "inferiorparietal": (2.3, 10500, 0.06), "inferiortemporal": (2.7, 6000, 0.07),
    "isthmuscingulate": (2.3, 3400, 0.05), "lateraloccipital": (2.1, 9200, 0.02),
    "lateralorbitofrontal": (2.5, 6400, 0.03), "lingual": (1.9, 5300, 0.02), "medialorbitofrontal": (2.3, 3500, 0.03),
    "middletemporal": (2.7, 5400, 0.08), "parahippocampal": (2.6, 1500, 0.08), "paracentral": (2.3, 4100, 0.01),
    "parsopercularis": (2.4, 3300, 0.03), "parsorbitalis": (2.6, 1000, 0.02), "parstriangularis": (2.3, 3000, 0.02),
    "pericalcarine": (1.6, 3100, 0.0), "postcentral": (2.0, 7200, 0.01), "posteriorcingulate": (2.4, 4300, 0.04),
    "precentral": (2.4, 13000, 0.02), "precuneus": (2.2, 9200, 0.06), "rostralanteriorcingulate": (2.8, 2200, 0.02),
    "rostralmiddlefrontal": (2.2, 12200, 0.03), "superiorfrontal": (2.6, 17000, 0.04),
    "superiorparietal": (2.1, 11700, 0.04), "superiortemporal": (2.6, 7000, 0.06), "supramarginal": (2.4, 8400, 0.05),
    "frontalpole": (2.7, 300, 0.02), "temporalpole": (3.5, 700, 0.09), "transversetemporal": (2.3, 700, 0.02),
    "insula": (2.9, 9000, 0.04),
}  # fmt: skip

_HEADER = "# SYNTHETIC: made-up numbers for a demonstration, not a person's brain\n# cvs_version 7.4.1\n"


def write_brains(folder: Path, seed: int = 0, n_per_label: int = 30) -> None:
    """Write folder/subjects and folder/diagnoses.csv: `n_per_label` each of CN and AD, and a few MCI."""
    rng = np.random.default_rng(seed)
    severities = {"CN": (0.0, 0.2), "AD": (0.9, 0.4), "MCI": (0.45, 0.3)}
    labels = ["CN"] * n_per_label + ["AD"] * n_per_label + ["MCI"] * N_MCI
    sheet = ["subject,label,age,sex"]
    for number, label in enumerate(labels, start=1):
        subject, age, sex = f"synthetic-{number:03d}", rng.uniform(60, 88), rng.choice(["F", "M"])
        tiv = TYPICAL_TIV * rng.normal(1.06 if sex == "M" else 0.94, 0.06)
        atrophy = rng.normal(*severities[label]) + (age - 74) / 70
        stats = Path(folder) / "subjects" / subject / "stats"
        for name, text in _stats_files(rng, tiv, atrophy).items():
            write_text(stats / name, f"{_HEADER}# subjectname {subject}\n{text}")
        sheet.append(f"{subject},{label},{age:.1f},{sex}")
    write_text(Path(folder) / "diagnoses.csv", "\n".join(sheet) + "\n")


def _stats_files(rng: np.random.Generator, tiv: float, atrophy: float) -> dict[str, str]:
    def both_sides(typical: float, change: float, spread: float) -> list[float]:
        return list(typical * np.exp(change * atrophy + rng.normal(0, spread) + rng.normal(0, spread / 2, 2)))

    size = tiv / TYPICAL_TIV * rng.normal(1, 0.02)
    volumes = {
        name: both_sides(typical * size, change, 0.25 if change > 0 else 0.04 if typical > 1e5 else 0.08)
        for name, (typical, change) in _STRUCTURES.items()
    }
    aseg = [(ids[i], f"{side}-{name}", volumes[name][i]) for name, ids in PAIRED.items()
            for i, side in enumerate(("Left", "Right"))]  # fmt: skip
    aseg += [(number, name, volumes[name][0]) for name, number in MIDLINE.items()]
    tiv_line = f"# Measure EstimatedTotalIntraCranialVol, eTIV, Estimated Total Intracranial Volume, {tiv:.6f}, mm^3\n"
    totals = "".join(
        f"# Measure {name}, {name}Vol, Total {words} volume, {sum(volumes[name]):.6f}, mm^3\n"
        for name, words in (("Cortex", "cortical gray matter"), ("CerebralWhiteMatter", "cerebral white matter"))
    )

    build = rng.normal(1, 0.025)
    thickness = {name: both_sides(mm * build, -loss, 0.03 + loss / 4) for name, (mm, _, loss) in _PARCELS.items()}
    white = {name: both_sides(mm3 * size, -loss, 0.09) for name, (_, mm3, loss) in _PARCELS.items()}
    wmparc = [(3000 + 1000 * i + number, f"wm-{side}-{name}", white[name][i]) for i, side in enumerate(HEMISPHERES)
              for name, number in PARCELS.items()]  # fmt: skip

    files = {"aseg.stats": totals + tiv_line + _volume_table(aseg), "wmparc.stats": tiv_line + _volume_table(wmparc)}
    for i, side in enumerate(HEMISPHERES):
        rows = [(name, white[name][i] / 2.4, thickness[name][i]) for name in PARCELS]
        files[f"{side}.aparc.stats"] = f"# hemi {side}\n{tiv_line}{_surface_table(rows)}"
    return files


def _volume_table(rows: list[tuple[int, str, float]]) -> str:
    lines = [
        f"# NRows {len(rows)}",
        "# ColHeaders  Index SegId NVoxels Volume_mm3 StructName normMean normStdDev normMin normMax normRange",
    ]
    for index, (number, name, volume) in enumerate(sorted(rows), start=1):
        lines.append(f"{index:3d} {number:4d} {volume:9.0f} {volume:10.1f}  {name:<32} 80.0 8.0 40.0 110.0 70.0")
    return "\n".join(lines) + "\n"


def _surface_table(rows: list[tuple[str, float, float]]) -> str:
    lines = ["# ColHeaders StructName NumVert SurfArea GrayVol ThickAvg ThickStd MeanCurv GausCurv FoldInd CurvInd"]
    for name, area, mm in rows:
        lines.append(f"{name:<40} {area * 1.5:5.0f} {area:6.0f} {area * mm:6.0f} {mm:6.3f} 0.500 0.120 0.025 20 2.0")
    return "\n".join(lines) + "\n"
