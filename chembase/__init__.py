"""What knows no chemistry: errors, files, secrets, limits, extras and retries."""
