"""What any method stands on: folds, calibration, metrics and the search."""
