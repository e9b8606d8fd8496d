"""The client of a live wiki's API."""
