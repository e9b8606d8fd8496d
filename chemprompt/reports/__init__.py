"""Figures, tables and summaries, built from stored results alone."""
