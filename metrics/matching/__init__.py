"""Holds a table against its gold: which rows pair, and which cells agree."""
