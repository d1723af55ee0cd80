"""Files to samples and their QC."""
