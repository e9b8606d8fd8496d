"""Finds a table's rows and values in the paper, without a model."""
