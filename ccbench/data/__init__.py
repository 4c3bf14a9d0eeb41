"""Data set folders, published layouts, the catalogue and rendered scenes."""
