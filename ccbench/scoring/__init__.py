"""Tracks, measures, intervals and rank ranges."""
