"""Text from files and models, made safe to show."""

import re

# All but the tab and the line feed, and the marks that make a line read in another order.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Without the control characters that would drive a terminal, also by way of a file."""
    return _CONTROL.sub("", text)
