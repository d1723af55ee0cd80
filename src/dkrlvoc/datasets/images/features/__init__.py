"""The feature sets of images."""
