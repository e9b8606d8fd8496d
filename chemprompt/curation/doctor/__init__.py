"""Checks a set-up before any money is spent on it."""
