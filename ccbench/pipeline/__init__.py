"""Estimate, predict and correct."""
