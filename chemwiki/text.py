"""How the wiki trims a text and spells a title."""

TRIMMED = " \t\n\r\0\x0b"
"""By PHP's trim. Python's strip would also take no-break spaces."""


def page_title(title: str) -> str:
    """As the wiki spells it: with spaces, and a capital after the namespace."""
    parts = (" ".join(part.replace("_", " ").split()) for part in title.split(":", 1))
    return ":".join(part[:1].upper() + part[1:] for part in parts)
