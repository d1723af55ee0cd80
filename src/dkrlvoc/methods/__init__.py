"""Numbers to scores, one file a method."""
