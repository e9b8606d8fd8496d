"""How close a reply's prose is to the curators'."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from chemwiki.importing.reply import Extraction
from topics.profile import loose_name

Embed = Callable[[Sequence[str]], NDArray[np.float64]]
"""Gives a vector for each text. It is handed in, so that this package needs no model."""


def prose_similarity(
    gold: str | dict[str, str], extraction: Extraction, embed: Embed
) -> float | None:
    """The mean cosine over the gold's sections, with 0 for one that the reply lacks."""
    if extraction.sections is None:
        return None
    written = {loose_name(name): text for name, text in extraction.sections.items()}
    pairs = (
        [(gold, extraction.prose)]
        if isinstance(gold, str)
        else [(text, written.get(loose_name(name), "")) for name, text in gold.items()]
    )
    pairs = [(expected, got) for expected, got in pairs if expected.strip()]
    if not pairs:
        return None
    answered = [(expected, got) for expected, got in pairs if got.strip()]
    if not answered:
        return 0.0
    a, b = (embed(texts) for texts in zip(*answered, strict=True))
    norms = np.maximum(np.linalg.norm(a, axis=1) * np.linalg.norm(b, axis=1), 1e-12)
    return float(np.clip((a * b).sum(axis=1) / norms, 0, 1).sum() / len(pairs))
