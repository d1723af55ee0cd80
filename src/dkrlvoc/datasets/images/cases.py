"""New images to score, listed as a model's training images were."""

from collections import Counter
from pathlib import Path

from dkrlvoc.datasets.images import breakhis, folders
from dkrlvoc.datasets.images.files import IMAGE_SUFFIXES, files_under, is_image
from dkrlvoc.datasets.images.listing import ImageSample, Listing, list_file
from dkrlvoc.datasets.images.sample_sheets import GROUP_COLUMNS, Roles, apply_sheets
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Recipe
from dkrlvoc.datasets.reasons import Reason
from dkrlvoc.datasets.sheets.sheet import read_sheet
from dkrlvoc.errors import InputError


def list_cases(recipe: Recipe, cases: Cases) -> Listing:
    listing = Listing(_find_images(cases.path), recipe["covariates"], recipe)
    if "magnification" in recipe:
        breakhis.name_cases(listing.images, recipe["magnification"], cases.label_map)
    else:
        breakhis.name_patients(listing.images)
        folders.label_cases(listing.images, recipe.get("folder_labels", []), cases.label_map)
    if cases.sheets:
        _apply_sheets(listing, cases)
    elif listing.covariates:
        raise InputError(
            f"The model adjusts for {', '.join(listing.covariates)}. Give a sheet with these columns and a `file` "
            "column: `--sheet` on the command line, `labels` in the config."
        )
    for image in listing.images:
        image.patient = image.patient or image.slide
    return listing


def _apply_sheets(listing: Listing, cases: Cases) -> None:
    sheets = [read_sheet(path, cases) for path in cases.sheets]
    # The columns that the training sheet had come first.
    ids, groups = ([name] if (name := listing.recipe.get(key)) else [] for key in ("id", "group"))
    label = cases.label or "label"
    # The tables of results call the patient `group`.
    groups += [*GROUP_COLUMNS, "group"] if label.casefold() != "group" else []
    roles = Roles(cases.id, cases.group, ids, groups, label, cases.label_map)
    for image in apply_sheets(listing, sheets, roles).unlisted:
        image.warn(Reason.NO_ROW, f"not in {' or '.join(map(str, cases.sheets))}")


def _find_images(paths: list[str]) -> list[ImageSample]:
    """Each file is named by its path inside the folder given; by its whole path where those clash."""
    names: dict[Path, str] = {}
    for given in sorted(map(Path, paths)):
        if given.is_dir():
            names |= {path: path.relative_to(given).as_posix() for path in files_under(given) if path not in names}
        elif given.exists():
            names.setdefault(given, given.name)
        else:
            raise InputError(f"{given} does not exist. Give image files, or folders that hold them.")
    if not any(map(is_image, names)):
        raise InputError(
            f"{', '.join(paths[:3])}: no image found. This model scores {', '.join(IMAGE_SUFFIXES)} files."
        )
    uses = Counter(names.values())
    return [list_file(path, name if uses[name] == 1 else path.as_posix()) for path, name in names.items()]
