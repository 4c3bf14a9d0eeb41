"""`local-density`: `chroma-density` made spatial."""
