"""The stored board, and what a visitor may see of it."""
