import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from image_helpers import picture, save, truncate
from PIL import ExifTags, Image

from dkrlvoc.datasets.images.pixels import UnreadableImage, open_image, read_rgb

RGB = picture()
GREY = RGB[..., 0].copy()
OPAQUE = np.full_like(GREY, 255)
RGBA = np.dstack([RGB, OPAQUE])


def wide(samples):
    return samples.astype(np.uint16) * 257


def pillow(samples, mode=None, **options):
    return lambda path: Image.fromarray(samples).convert(mode).save(path, **options)


def png(samples):
    return lambda path: path.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(samples)))


def tiff(samples, photometric="rgb", **options):
    return lambda path: tifffile.imwrite(path, samples, photometric=photometric, **options)


def turned():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return exif


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png_with_exif_last(samples):
    data = imagecodecs.png_encode(np.ascontiguousarray(samples))
    return lambda path: path.write_bytes(data[:-12] + chunk(b"eXIf", turned().tobytes()[6:]) + data[-12:])


def tiff_with_preview(path):
    tifffile.imwrite(path, RGB, photometric="rgb")
    tifffile.imwrite(path, RGB[::2, ::2], photometric="rgb", subfiletype=1, append=True)


def narrow(bits):
    return np.round(RGB / 255 * (2**bits - 1)).astype(np.uint16)


TURN_TAG = [(ExifTags.Base.Orientation, "H", 1, 6)]
COLOUR_FILES = {
    "plain.png": pillow(RGB),
    "plain.bmp": pillow(RGB),
    "lzw.tif": pillow(RGB, compression="tiff_lzw"),
    "a_png_in_truth.jpg": png(RGB),
    "alpha.png": pillow(RGBA),
    "alpha.tif": pillow(RGBA),
    "cmyk.tif": pillow(RGB, "CMYK"),
    "planes.tif": tiff(np.moveaxis(RGB, -1, 0), planarconfig="separate"),
    "preview.tif": tiff_with_preview,
    "16.png": png(wide(RGB)),
    "16_shifted.png": png(RGB.astype(np.uint16) << 8),
    "16_alpha.png": png(wide(RGBA)),
    "16.tif": tiff(wide(RGB)),
    "16_alpha.tif": tiff(wide(RGBA)),
    "16_big_endian.tif": tiff(wide(RGB) & 0xFF00, byteorder=">"),
    "16_tiles.tif": tiff(wide(RGB), tile=(16, 16), compression="zlib"),
    "16_planes.tif": tiff(np.moveaxis(wide(RGB), -1, 0), planarconfig="separate"),
    "14_tagged.tif": tiff(narrow(14), extratags=[("MaxSampleValue", "H", 3, [16383] * 3)]),
    "14_shifted.tif": tiff(RGB.astype(np.uint16) << 6, extratags=[("MaxSampleValue", "H", 1, 16383)]),
    "14.ome.tif": tiff(narrow(14), metadata={"SignificantBits": 14}),
    "12.ome.tif": tiff(narrow(12), metadata={"SignificantBits": 12}),
    "12_stretched.ome.tif": tiff(wide(RGB), metadata={"SignificantBits": 12}),
    "12_packed.tif": tiff(narrow(12), bitspersample=12),
    "jpeg2000.tif": tiff(RGB, compression="jpeg2000", compressionargs={"reversible": True}),
    "jpeg2000_16.tif": tiff(wide(RGB), compression="jpeg2000", compressionargs={"reversible": True}),
    "webp.tif": tiff(RGB, compression="webp", compressionargs={"lossless": True}),
    "webp_tiles.tif": tiff(RGBA, compression="webp", compressionargs={"lossless": True}, tile=(16, 16)),
    "zstd.tif": tiff(RGB, compression="zstd"),
    "big.tif": tiff(RGB, bigtiff=True),
    "turned.png": pillow(np.rot90(RGB), exif=turned()),
    "turned_last.png": png_with_exif_last(np.rot90(RGB)),
    "turned_16.png": png_with_exif_last(np.rot90(wide(RGB))),
    "turned.tif": tiff(np.rot90(RGB), extratags=TURN_TAG),
    "turned_lzw.tif": tiff(np.rot90(RGB), extratags=TURN_TAG, compression="lzw"),
    "turned_16.tif": tiff(np.rot90(wide(RGB)), extratags=TURN_TAG),
}
GREY_FILES = {
    "grey.png": pillow(GREY),
    "alpha.png": pillow(GREY, "LA"),
    "16.png": png(wide(GREY)),
    "16_alpha.png": png(wide(np.dstack([GREY, OPAQUE]))),
    "16.tif": tiff(wide(GREY), "minisblack"),
    "16_big_endian.tif": tiff(wide(GREY) & 0xFF00, "minisblack", byteorder=">"),
    "inverted.tif": tiff(~GREY, "miniswhite"),
    "16_inverted.tif": tiff(~wide(GREY), "miniswhite"),
    "turned.tif": tiff(np.rot90(GREY), "minisblack", extratags=TURN_TAG),
}


@pytest.mark.parametrize("name", COLOUR_FILES)
def test_colour_formats_give_the_same_picture(tmp_path, name):
    COLOUR_FILES[name](tmp_path / name)
    np.testing.assert_array_equal(read_rgb(tmp_path / name), RGB, strict=True)


@pytest.mark.parametrize("name", GREY_FILES)
def test_grey_formats_give_the_same_picture(tmp_path, name):
    GREY_FILES[name](tmp_path / name)
    np.testing.assert_array_equal(read_rgb(tmp_path / name), np.dstack([GREY] * 3), strict=True)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_palette_is_looked_up(tmp_path, suffix):
    palette = picture(1, 1, 256)[0]
    image = Image.fromarray(GREY)
    image.putpalette(palette.tobytes())
    image.save(path := tmp_path / f"palette.{suffix}")
    np.testing.assert_array_equal(read_rgb(path), palette[GREY])


@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_jpeg_is_turned_upright(tmp_path, mode):
    pillow(np.rot90(RGB), mode, exif=turned(), quality=100, subsampling=0)(tmp_path / "a.jpg")
    np.testing.assert_allclose(read_rgb(tmp_path / "a.jpg").astype(int), RGB, atol=5)


def test_transparent_areas_are_white_like_an_empty_slide(tmp_path):
    pillow(np.dstack([RGB, np.where(GREY > 128, OPAQUE, 0)]))(tmp_path / "a.png")
    np.testing.assert_array_equal(read_rgb(tmp_path / "a.png"), np.where(GREY[..., None] > 128, RGB, 255))


LOSSY = {
    "a.jpg": pillow(RGB, quality=95),
    "jpeg.tif": tiff(RGB, compression="jpeg"),
    "jpeg2000.tif": tiff(RGB, compression="jpeg2000", compressionargs={"reversible": False, "level": 40}),
    "webp.tif": tiff(RGB, compression="webp", compressionargs={"lossless": False, "level": 90}),
}


@pytest.mark.parametrize("files", [LOSSY, COLOUR_FILES])
def test_lossy_compression_is_told_by_the_content(tmp_path, files):
    for name, write in files.items():
        write(tmp_path / name)
        with open_image(tmp_path / name) as image:
            assert image.lossy == (files is LOSSY), name
            np.testing.assert_allclose(image.decode().mean(axis=(0, 1)), RGB.mean(axis=(0, 1)), atol=3)


def header_only(side):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return lambda path: path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b""))


REFUSED = {
    "empty.png": (lambda path: path.touch(), "empty"),
    "link.png": (lambda path: path.symlink_to("absent"), "broken link"),
    "tiny.png": (pillow(RGB[:8]), "56 × 8 pixels, too small"),
    "large.png": (header_only(6000), "6000 × 6000 pixels, over the limit"),
    "larger.png": (header_only(10_000), "over the limit"),
    "largest.png": (header_only(200_000), "over the limit"),
    "stack.tif": (tiff(np.stack([GREY] * 5), "minisblack"), "several pages"),
    "float.tif": (tiff(GREY / np.float32(255), "minisblack"), "no fixed white"),
    "12_bits.tif": (tiff(wide(RGB) >> 4), "white is unknown"),
    "14_bits.tif": (tiff(narrow(14)), "white is unknown"),
    "channels.tif": (tiff(np.dstack([RGB, RGB]), "minisblack", planarconfig="contig"), "neither grey nor RGB"),
    "12_bits.png": (png(wide(GREY) >> 4), "white is unknown"),
    "cut.png": (lambda path: truncate(save(path)), "truncated"),
    "cut.jpg": (lambda path: truncate(save(path)), "truncated"),
    "cut.tif": (lambda path: truncate(save(path)), "truncated"),
    "cut_16.tif": (lambda path: (tiff(wide(RGB))(path), truncate(path)), "truncated"),
    "cut_16.png": (lambda path: (png(wide(RGB))(path), truncate(path)), "truncated"),
}


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("name", REFUSED)
def test_unusable_images_are_refused_with_the_reason(tmp_path, name):
    write, expected = REFUSED[name]
    write(tmp_path / name)
    with pytest.raises(UnreadableImage, match=name) as refusal:
        read_rgb(tmp_path / name)
    assert expected in refusal.value.reason
