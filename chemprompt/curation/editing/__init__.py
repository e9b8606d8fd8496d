"""Changes to existing gold that a person has confirmed, and taking them back."""
