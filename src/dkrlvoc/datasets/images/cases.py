"""New images to score, listed as a model's training images were."""

from collections import Counter
from pathlib import Path

from dkrlvoc.datasets.images import breakhis
from dkrlvoc.datasets.images.files import IMAGE_SUFFIXES, files_under, is_image
from dkrlvoc.datasets.images.listing import ImageSample, Listing, list_file
from dkrlvoc.datasets.images.sample_sheets import add_details
from dkrlvoc.datasets.keys import Cases
from dkrlvoc.datasets.kind import Recipe
from dkrlvoc.errors import InputError


def list_cases(recipe: Recipe, cases: Cases) -> Listing:
    listing = Listing(_find_images(cases.path), recipe["covariates"], recipe)
    if "magnification" in recipe:
        breakhis.name_cases(listing.images, recipe["magnification"])
    if cases.labels:
        add_details(listing, cases.labels, cases, None)
    elif listing.covariates:
        raise InputError(
            f"The model adjusts for {', '.join(listing.covariates)}. Give a sheet with these columns and a `file` "
            "column: `--sheet` on the command line, `labels` in the config."
        )
    return listing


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
