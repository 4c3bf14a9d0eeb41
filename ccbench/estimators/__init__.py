"""Estimators of the light, one published method a file."""
