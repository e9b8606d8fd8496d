"""A publication's score, and what is reported of many."""
