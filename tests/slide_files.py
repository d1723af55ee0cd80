"""Made-up tissue, and slides of it in the forms that scanners and converters write."""

import numpy as np
import tifffile
from PIL import Image

GLASS = 243
# The label of a made-up slide is this colour, which nothing else has.
LABEL = (0, 255, 0)


def tissue(height, width, seed=0, grain=4):
    """Purple specks on pink. A coarser `grain` stands for disease."""
    noise = np.random.default_rng(seed).random((height // grain + 5, width // grain + 5), dtype=np.float32)
    wider = np.asarray(
        Image.fromarray(noise).resize([grain * side for side in noise.shape[::-1]], Image.Resampling.BICUBIC)
    )
    smooth = wider[2 * grain :, 2 * grain :][:height, :width, None].clip(0, 1)
    return (smooth * np.array([90, 40, 140]) + (1 - smooth) * np.array([235, 160, 200])).astype(np.uint8)


def _levels(rgb):
    return [rgb, np.asarray(Image.fromarray(rgb).reduce(4))]


def write_svs(path, rgb, microns=0.5, compression="zlib"):
    """As Aperio orders its pages: the scan, a thumbnail, the smaller levels, the label and the macro picture."""
    full, small = _levels(rgb)
    label = np.full((3 * max(rgb.shape) // 2, 3 * max(rgb.shape) // 2, 3), LABEL, dtype=np.uint8)
    start, options = "Aperio Image Library v12\r\n", {"metadata": None, "compression": compression}
    with tifffile.TiffWriter(path) as tiff:
        about = f"{start}{rgb.shape[1]}x{rgb.shape[0]} (48x48)|AppMag = 20|Patient = Secret Name|MPP = {microns}"
        tiff.write(full, tile=(48, 48), description=about, **options)
        tiff.write(small[::2, ::2], description=f"{start}thumbnail", **options)
        tiff.write(small, tile=(48, 48), description=f"{start}level", **options)
        tiff.write(label, description=f"{start}label", subfiletype=1, **options)
        tiff.write(label, description=f"{start}macro", subfiletype=9, **options)
    return path


def write_ome(path, rgb, microns=0.5, colours="together"):
    """`colours` lie `together`, in `planes` of one page, or in `pages`."""
    axes = {"together": "YXS", "planes": "SYX", "pages": "CYX"}[colours]
    full, small = (level if colours == "together" else np.moveaxis(level, 2, 0) for level in _levels(rgb))
    options = {"tile": (48, 48), "photometric": "minisblack" if colours == "pages" else "rgb"}
    with tifffile.TiffWriter(path, ome=True, bigtiff=True) as tiff:
        about = {"axes": axes, "PhysicalSizeX": 1000 * microns, "PhysicalSizeXUnit": "nm"}
        tiff.write(full, subifds=1, metadata=about, **options)
        tiff.write(small, subfiletype=1, **options)
    return path


def write_pyramid(path, rgb, microns=0.5):
    """As libvips writes one."""
    with tifffile.TiffWriter(path) as tiff:
        for number, level in enumerate(_levels(rgb)):
            scale = {"resolution": (1e4 / microns, 1e4 / microns), "resolutionunit": "CENTIMETER"}
            tiff.write(level, tile=(48, 48), subfiletype=number, metadata=None, **scale)
    return path
