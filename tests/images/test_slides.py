"""Reading slides in pieces, and cutting them into tiles."""

from functools import partial

import numpy as np
import pytest
import tifffile
from slide_files import GLASS, tissue, write_ome, write_pyramid, write_svs

from dkrlvoc.datasets.images import slides, tiling
from dkrlvoc.datasets.images.pixels import UnreadableImage
from dkrlvoc.datasets.images.resolution import microns_per_pixel
from dkrlvoc.datasets.images.slides import Box, Pyramid, Whole, open_slide
from dkrlvoc.datasets.images.tiling import Tiling, blocks, tissue_tiles

WRITERS = {
    "svs": write_svs,
    "pyramid": write_pyramid,
    **{f"ome, {colours}": partial(write_ome, colours=colours) for colours in ("together", "planes", "pages")},
}


def tiles_of(picture, wanted):
    return [tile for block in blocks(picture, wanted) for tile in tissue_tiles(picture, block, wanted)]


@pytest.mark.parametrize("form", WRITERS)
def test_a_box_has_the_scans_own_pixels(tmp_path, form):
    rgb = tissue(300, 404)
    with open_slide(WRITERS[form](tmp_path / "a.tif", rgb, microns=0.25)) as slide:
        assert (slide.width, slide.height, len(slide.levels)) == (404, 300, 2)
        assert slide.microns_per_pixel == pytest.approx(0.25)
        assert (slide.read(Box(37, 101, 367, 199), (367, 199)) == rgb[101:, 37:]).all()
        assert np.abs(slide.overview(101) - rgb.reshape(75, 4, 101, 4, 3).mean(axis=(1, 3))).max() <= 1


def test_only_tiles_with_tissue_are_cut_and_bare_glass_is_not_decoded(tmp_path, monkeypatch):
    rgb = np.full((256, 512, 3), GLASS, dtype=np.uint8)
    rgb[64:192, 64:140] = tissue(128, 76)
    monkeypatch.setattr(tiling, "_BLOCK_PIXELS", 256)
    with open_slide(write_svs(tmp_path / "a.svs", rgb)) as slide:
        full, asked = slide.levels[0].pixels, []
        slide.levels[0].pixels = lambda box: asked.append(box) or full(box)
        tiles = tiles_of(slide, Tiling(64, 64))
    assert [box for box, _ in tiles] == [Box(64, 64, 64, 64), Box(64, 128, 64, 64)]
    assert (tiles[1][1] == rgb[128:192, 64:128]).all()
    assert asked == [Box(0, 0, 256, 256)]


def test_tiles_have_the_wanted_resolution_and_cover_the_edges():
    rgb = tissue(128, 300, grain=16)
    tiles = tiles_of(Pyramid("a.png", [Whole(300, 128, lambda: rgb)], 0.25, lossy=False), Tiling(64, 32, 0.5))
    assert [box for box, _ in tiles] == [Box(x, y, 128, 64) for y in (0, 64) for x in (0, 128, 172)]
    assert np.abs(tiles[-1][1] - rgb[64:, 172:].reshape(32, 2, 64, 2, 3).mean(axis=(1, 3))).mean() < 1


def test_a_slide_past_a_limit_is_refused_from_its_header(tmp_path, monkeypatch):
    def empty(side):
        pieces = (b"" for _ in range((side // 8192 + 1) ** 2))
        tifffile.imwrite(
            tmp_path / "a.tif", pieces, shape=(side, side, 3), dtype="u1", tile=(8192, 8192), compression=8
        )
        return tmp_path / "a.tif"

    monkeypatch.delattr(slides.Level, "pixels")
    with pytest.raises(UnreadableImage, match="210,000 × 210,000 pixels, over the limit"), open_slide(empty(210_000)):
        pass
    with open_slide(empty(50_000)) as slide, pytest.raises(UnreadableImage, match="1,000,000 tiles, over the limit"):
        blocks(slide, Tiling(50, 50))


@pytest.mark.parametrize("shape", [(5, 64, 64), (2, 64, 64, 3)])
def test_fluorescence_and_stacks_are_refused(tmp_path, shape):
    tifffile.imwrite(tmp_path / "a.ome.tif", np.zeros(shape, np.uint8), tile=(16, 16))
    with pytest.raises(UnreadableImage, match="one plane of 8-bit"), open_slide(tmp_path / "a.ome.tif"):
        pass


@pytest.mark.parametrize(
    ("tags", "microns"),
    [(("", 72, 2), None), (("", 50_800, 2), 0.5), (("ImageJ=1.54\nunit=micron\n", 4, 1), 0.25), (("", 1, 1), None)],
)
def test_only_a_microscopes_resolution_counts(tags, microns):
    assert microns_per_pixel(*tags) == microns
