"""Finds and downloads open-access papers."""
