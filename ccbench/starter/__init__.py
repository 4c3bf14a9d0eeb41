"""The boards that an empty home starts with."""
