"""`kind: table`."""
