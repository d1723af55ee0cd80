"""`kind: images` and `kind: breakhis`."""
