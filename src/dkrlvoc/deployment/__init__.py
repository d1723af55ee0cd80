"""Saved models, and new cases scored with them."""
