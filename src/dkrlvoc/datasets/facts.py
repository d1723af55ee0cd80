"""What the report needs to know of a dataset. Its kind writes them, so that nothing else need ask for the kind."""

from dataclasses import dataclass


@dataclass(kw_only=True)
class Facts:
    """They are shown in a report that is meant to be shared, so they name no participant and no path."""

    # What one sample is called.
    unit: str = "sample"
    # If not, each sample merely counts as a patient.
    names_patients: bool
    public_pictures: bool = False
