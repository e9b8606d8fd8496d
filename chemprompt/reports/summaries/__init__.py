"""Results in words, as blocks for a screen, a Markdown file or a page."""
