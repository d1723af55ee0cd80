"""One-class classification of biomedical images, brain measures and tables."""

__version__ = "0.1.0"
