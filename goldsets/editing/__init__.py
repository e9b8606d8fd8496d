"""Changes to a gold set, each of which the journal can take back."""
