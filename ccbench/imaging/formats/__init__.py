"""One file format a module: `read(path)` gives pixels and metadata, and `write` stores them."""
