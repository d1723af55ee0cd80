"""Scores to evidence: protocols, intervals and result tables."""
