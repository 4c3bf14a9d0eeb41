"""The tables and figures of the paper on pixel-wise colour constancy by smoothness techniques."""
