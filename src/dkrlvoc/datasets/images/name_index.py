"""Finding the images that a cell of a sheet names: a file, a folder of tiles, or a slide or patient."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from dkrlvoc.datasets.images.files import breakhis_name
from dkrlvoc.datasets.images.listing import ImageSample
from dkrlvoc.datasets.samples import patient_key

# A BreakHis slide or patient, bare or as in the names of files and folders: SOB_B_A_14-22549AB.
_BREAKHIS_SLIDE = re.compile(r"(?:SOB_[BM]_[A-Z]+[_-])?(?:\d\d-)?(\d+[A-Z]*)")
# What a slide's file has, and what tiling programs give its folder, beyond the slide's name.
_SLIDE_ENDING = re.compile(r"(\.(svs|ndpi|mrxs|scn|vsi|czi|bif|(ome\.)?tiff?))?(_files|_tiles|_patches)?$")

Parts = tuple[str, ...]


def _parts(name: str) -> Parts:
    """macOS and Windows spell accents and separators in their own ways."""
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))


def _folded(parts: Parts) -> Parts:
    return tuple(part.casefold() for part in parts)


def _slide_parts(parts: Parts) -> Parts:
    return tuple(_SLIDE_ENDING.sub("", part) for part in _folded(parts))


def is_folder_of(folder: str, slide: str) -> bool:
    return _slide_parts(_parts(folder)) == _slide_parts(_parts(slide))[-1:]


class NameIndex:
    def __init__(self, images: list[ImageSample], sheet_folder: Path) -> None:
        self._sheet_folder = sheet_folder
        self._by_sample: Mapping[Parts, list[ImageSample]] = defaultdict(list)
        self._by_ending: Mapping[Parts, list[ImageSample]] = defaultdict(list)
        self._by_folded_ending: Mapping[Parts, list[ImageSample]] = defaultdict(list)
        self._by_parent: Mapping[Parts, list[ImageSample]] = defaultdict(list)
        self._by_person: Mapping[str, list[ImageSample]] = defaultdict(list)
        for image in images:
            self._by_sample[_parts(image.name)].append(image)
            path = os.path.abspath(image.source)
            for parts in (_parts(path), _parts(os.path.splitext(path)[0])):
                for start in range(len(parts)):
                    self._by_ending[parts[start:]].append(image)
                    self._by_folded_ending[_folded(parts[start:])].append(image)
            # From the folder that the user gave, downwards.
            self._by_parent[_parts(path)[-1 - len(_parts(image.name)) : -1]].append(image)
            for name in {patient_key(image.slide), patient_key(image.patient)} - {""}:
                self._by_person[name].append(image)
        self._by_folder: Mapping[Parts, list[ImageSample]] = defaultdict(list)
        for parent, members in self._by_parent.items():
            folders = _slide_parts(parent)
            for run in {folders[start:end] for end in range(len(folders) + 1) for start in range(end)}:
                self._by_folder[run].extend(members)

    def files(self, name: str) -> list[ImageSample]:
        """By the end of their path, with or without the suffix."""
        parts = _parts(name)
        if ".." in parts:
            parts = _parts(os.path.abspath(self._sheet_folder.joinpath(*parts)))
        found = self._by_sample.get(parts) or self._by_ending.get(parts) or self._by_folded_ending.get(_folded(parts))
        if not found and PureWindowsPath(name).root:
            # A full path from another computer ends with the path inside the dataset's folder.
            found = next(filter(None, (self._by_sample.get(parts[start:]) for start in range(len(parts)))), None)
        return found or []

    def folder(self, name: str) -> list[ImageSample]:
        """All the images below it. A slide's file may be given by its whole path."""
        parts = _slide_parts(_parts(name))
        is_slide_file = parts[-1:] != _folded(_parts(name))[-1:]
        return self._by_folder.get(parts) or self._by_folder.get(parts[-1:] if is_slide_file else (), [])

    def person(self, name: str) -> list[ImageSample]:
        """Those of a patient or slide that their own names, or an earlier sheet, gave."""
        if found := self._by_person.get(patient_key(name)):
            return found
        match = _BREAKHIS_SLIDE.fullmatch(name.upper())
        named = self._by_person.get(patient_key(match[1]), []) if match else []
        return [image for image in named if breakhis_name(Path(image.source))]
