"""The wiki's side: how it splits a prompt page, reads a reply and stores a cell."""
