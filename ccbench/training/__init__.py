"""The training loop, recipes and evaluation protocols."""
