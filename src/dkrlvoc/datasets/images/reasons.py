"""Why an image is warned of or left out."""

from enum import StrEnum


class ImageReason(StrEnum):
    NOT_AN_IMAGE = "not an image"
    HIDDEN = "a hidden file, or in a hidden folder"
    UNSUPPORTED = "an image of unsupported size or format"
    NO_BREAKHIS_NAME = "not a BreakHis file name"
    OTHER_MAGNIFICATION = "another magnification"
    UNKNOWN_MAGNIFICATION = "an unknown magnification"
    NAME_CLASH = "one name for different pictures"
    TWIN = "equal in pixels to another image"
    TWIN_OF_OTHER_LABEL = "equal in pixels to an image with another label"
    LOOKALIKE = "a flipped, turned or resaved copy of another image"
    MASK = "a mask or drawing, not tissue"
    NO_TISSUE = "no tissue in the image"
    SMALL = "much smaller than the training images"
    OTHER_RESOLUTION = "another resolution than the training images"
    UNKNOWN_RESOLUTION = "cut into tiles at an unknown resolution"
    LOSSY = "lossily compressed, unlike the training images"
    BLURRED = "far less sharp than the training images"
