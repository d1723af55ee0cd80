"""One function a section of the report, from the results to its blocks."""
