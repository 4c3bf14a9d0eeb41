"""Buzzelli and Bianco, "Uncertainty estimation in color constancy", Pattern Recognition, 2025."""
