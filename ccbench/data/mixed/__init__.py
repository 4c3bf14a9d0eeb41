"""Pixel-wise data sets: their truth is a map of the light."""
