"""One run: its plan, its searches, its test and its folder."""
