"""Doubts about the gold itself."""
