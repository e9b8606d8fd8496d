"""Intervals, verdicts and samples."""
