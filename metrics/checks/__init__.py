"""What can be said of a reply without its gold table."""
