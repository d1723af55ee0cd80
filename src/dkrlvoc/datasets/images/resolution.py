"""The size of a pixel, where a TIFF file gives it."""

import re

_MICRONS = {"µm": 1.0, "um": 1.0, "micron": 1.0, r"\u00B5m": 1.0, "nm": 1e-3, "mm": 1e3, "cm": 1e4}
# By the code in the tag ResolutionUnit: inches and centimetres.
_TAG_UNITS = {2: 25_400.0, 3: 10_000.0}
# A microscope's pixels lie between these. Anything coarser is a program's default, such as 72 or 300 dots an inch.
_PLAUSIBLE = (0.02, 10.0)


def microns_per_pixel(description: str, pixels_per_unit: float | None, unit_code: int | None) -> float | None:
    """From the tags ImageDescription, XResolution and ResolutionUnit. Aperio, OME and ImageJ use the first."""

    def given(pattern: str) -> str:
        return match[1] if (match := re.search(pattern, description)) else ""

    if aperio := given(r"\|MPP = (\d*\.?\d+)"):
        microns = float(aperio)
    elif ome := given(r'PhysicalSizeX="(\d*\.?\d+(?:[eE][-+]?\d+)?)"'):
        microns = float(ome) * _MICRONS.get(given(r'PhysicalSizeXUnit="([^"]+)"') or "µm", 0)
    elif pixels_per_unit:
        microns = (_MICRONS.get(given(r"(?m)^unit=(.+)$")) or _TAG_UNITS.get(unit_code or 2, 0)) / pixels_per_unit
    else:
        return None
    return microns if _PLAUSIBLE[0] <= microns <= _PLAUSIBLE[1] else None
