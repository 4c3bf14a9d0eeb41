"""The ways in which a data set lies on disk, one a file."""
