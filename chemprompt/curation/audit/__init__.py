"""Holds the gold against the papers, and suggests corrections."""
