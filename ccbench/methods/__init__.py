"""From a name or a model file to a method that runs."""
