"""How `chroma-density` learns, on raw images and on finished photos."""
