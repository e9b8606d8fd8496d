"""The `guideline` strategy: has the curators' conventions written down, and races those pages."""

from optimizers.strategies.guideline.campaign import STRATEGY

__all__ = ["STRATEGY"]
