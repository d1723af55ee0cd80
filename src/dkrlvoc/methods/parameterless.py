"""What the methods with no parameter of their own share."""

from dkrlvoc.selection.detector import Detector, parameters

# For methods that score each training row 0.
TRAINING_OUTLIER_CHECKS = dict.fromkeys(
    ("check_outliers_train", "check_outliers_fit_predict"), "every training row scores 0, so none is flagged"
)


@parameters
class Parameterless(Detector):
    reject: float = 0.1
    threshold: str = "calibrated"
