"""Measures pages on papers with the models that the settings name."""
