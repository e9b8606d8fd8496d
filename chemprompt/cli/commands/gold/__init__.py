"""The commands that build, check and improve a gold set."""
