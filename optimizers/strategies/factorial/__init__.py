"""The `factorial` strategy: diagnose, propose, screen and race."""

from optimizers.strategies.factorial.campaign import STRATEGY

__all__ = ["STRATEGY"]
