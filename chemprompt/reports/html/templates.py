"""The Jinja environment of the templates in this folder. It escapes every value."""

import base64
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from chemprompt.reports.tables import counted, dollars, figure, span


def environment() -> Environment:
    made = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {
        "figure": figure,
        "span": span,
        "counted": counted,
        "dollars": dollars,
        "kind": lambda block: type(block).__name__,
        "embedded": lambda text: f"data:image/svg+xml;base64,{in_base64(text.encode())}",
    }
    return made


def in_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
