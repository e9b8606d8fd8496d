"""Finds a cell's value on the printed page, and the quantities that no cell uses."""
