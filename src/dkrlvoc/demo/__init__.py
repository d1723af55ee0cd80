"""The data of the demo run."""
