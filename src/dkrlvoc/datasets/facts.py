"""What the report needs to know of a dataset. Its kind writes them, so that nothing else need ask for the kind."""

from dataclasses import dataclass, field


@dataclass(kw_only=True)
class Facts:
    """They are shown in a report that is meant to be shared, so they name no participant and no path."""

    # What one sample is called.
    unit: str = "sample"
    # What the samples were cut from, if they are parts. New cases come whole.
    cut_from: str = ""
    # If not, each sample, or the whole that it was cut from, merely counts as a patient.
    names_patients: bool
    # Whether its user could name them, and should be told to.
    can_name_patients: bool = True
    # Whether the kind says which labels are the targets, where the config does not.
    knows_targets: bool = False
    # What labels and feature sets mean, where their names do not tell.
    label_words: dict[str, str] = field(default_factory=dict)
    feature_words: dict[str, str] = field(default_factory=dict)
    # The labels of a class of targets and of a class of outliers, which the report sets against each other in pairs.
    classes: dict[str, list[str]] = field(default_factory=dict)
    # Sentences for the methods section of a manuscript, and the works that they cite.
    description: str = ""
    references: list[str] = field(default_factory=list)
    # Which way disease moves the features, if the kind tells the methods that.
    directions: str = ""
    # The families that Ensemble weighs alike in the `tissue` set, if the dataset has that.
    families: list[str] = field(default_factory=list)
    # Its name among the paper's results, if those can be compared with it.
    published_as: str = ""
    # The feature set that is nearest to the paper's.
    paper_features: str = ""
    # How to read its pictures, if it has any.
    pictures: str = ""
    picture_credit: str = ""
    public_pictures: bool = False
