"""`kind: benchmark`."""
