"""Takes a page to the wiki."""
