"""The review screen: a table beside its paper, in the browser."""
