"""Holds models against each other on one page: their quality, cost and time."""
