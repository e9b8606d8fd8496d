"""Measures parsed JSON and YAML, so that a small file cannot stand for a huge value."""

import math
from typing import Any


def is_deeper(content: Any, levels: int) -> bool:
    """Whether lists and objects lie inside each other to more than `levels`."""
    level = [content] if isinstance(content, list | dict) else []
    for _ in range(levels):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, list | dict)
        ]
    return bool(level)


def expanded_size(root: Any) -> float:
    """The characters of a YAML node once its aliases are written out. Infinite for a cycle."""
    sizes: dict[int, float] = {}

    def size(node: Any) -> float:
        if isinstance(node.value, str):
            return len(node.value) + 1
        if id(node) not in sizes:
            sizes[id(node)] = math.inf
            inner = [n for pair in node.value for n in pair] if node.id == "mapping" else node.value
            sizes[id(node)] = sum(map(size, inner), 1.0)
        return sizes[id(node)]

    return size(root)
