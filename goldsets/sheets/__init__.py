"""Reads spreadsheets as people save them."""
