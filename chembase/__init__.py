"""What knows no chemistry: errors, files, secrets, limits and extras."""
