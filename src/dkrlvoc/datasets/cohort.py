"""What every kind of dataset is read into.

A kind's module offers these functions, where `spec` is the dataset's resolved config:

    survey(spec) -> Survey                         quick checks of paths and columns, before any long work
    load(spec) -> Cohort                           everything; image kinds also take their extracted shards
    survey_cases(paths, recipe, options)           quick checks of new cases; benchmarks have none
    load_cases(paths, recipe, options) -> Cohort   new cases, read as the model's training data was
"""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

Spec = dict[str, Any]

SAMPLE_COLUMNS = ["sample", "label", "group", "slide", "split", "source"]
QC_COLUMNS = ["sample", "status", "reason", "label", "source"]

# The label of every sample in a dataset that has no labels.
UNLABELLED = "target"


@dataclass
class Survey:
    """A dataset at a glance: how many samples each label has, before any exclusion."""

    labels: dict[str, int]
    # Feature names, where they are known without long work.
    columns: list[str] = field(default_factory=list)


@dataclass
class Cohort:
    """The usable samples of a dataset. `samples`, `covariates` and each feature set have the same rows."""

    # SAMPLE_COLUMNS, all text. `sample` is unique; `group` is the patient (the sample itself if unknown);
    # `slide` is the next finer unit (else the sample); `split` is "", "test", "train" or a fold number;
    # `source` is the file or folder that it came from.
    samples: pd.DataFrame
    # Float columns, NaN where missing. A set with no data is absent, and named in `notes`.
    features: dict[str, pd.DataFrame]
    # QC_COLUMNS, a row for every input and label row found. `status` is ok or warning for those in
    # `samples`, and unused or excluded for the others.
    qc: pd.DataFrame
    # Float columns (NaN where missing) or text columns ("" where missing), under their names in the config.
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)
    # Plain sentences about the whole cohort. The report shows them, so they name no participant and no path.
    notes: list[str] = field(default_factory=list)
    # JSON that `load_cases` needs to read new cases alike or refuse them: always `kind`; no IDs and no paths.
    # A saved model adds `feature_set`, `feature_names` and `covariates` ({name: "number" or "text"}).
    recipe: dict[str, Any] = field(default_factory=dict)
