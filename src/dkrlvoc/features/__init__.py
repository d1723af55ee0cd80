"""Samples to numbers and pictures."""
