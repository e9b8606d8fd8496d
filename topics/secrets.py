"""Keeps keys and passwords out of everything that is shown or stored."""

import os
import re
from collections.abc import Iterable

_SECRET_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD)$")
_IN_URL = re.compile(r"(?<=://)[^/@\s]+(?=@)|(?:(?<=key=)|(?<=token=))[^&\s]+", re.I)
# Anything shorter is a placeholder such as "x", and would blank out ordinary words.
_SHORTEST_SECRET = 8


def redacted(text: str, secrets: Iterable[str] = ()) -> str:
    known = [value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
    for secret in sorted({*known, *secrets}, key=len, reverse=True):
        if len(secret.strip()) >= _SHORTEST_SECRET:
            text = text.replace(secret.strip(), "***")
    return _IN_URL.sub("***", text)
