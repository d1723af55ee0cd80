"""From files to samples, features and QC, with a package for each kind of data."""
