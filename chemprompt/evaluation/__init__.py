"""Scores pages and stored extractions outside a search."""
