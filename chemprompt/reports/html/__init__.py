"""report.html: one file that needs no other, and loads nothing."""
