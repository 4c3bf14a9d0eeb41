"""From a file to pixels and back, and applying a correction."""
