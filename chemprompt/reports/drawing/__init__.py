"""Figures in one style, for the screen and for LaTeX."""
