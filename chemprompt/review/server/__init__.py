"""The web server of the review screen. The page in `static/` calls its methods by name."""
