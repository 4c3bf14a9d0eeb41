"""`chroma-density`: a probability density over the light's log-chroma, in one pass."""
