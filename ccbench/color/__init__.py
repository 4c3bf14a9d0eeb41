"""Colour arithmetic on NumPy arrays."""
