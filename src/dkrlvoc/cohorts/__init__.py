"""One module for each kind of dataset, joining its reader to its features."""
