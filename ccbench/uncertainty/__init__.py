"""Kinds of uncertainty, their calibration, and cascades."""
