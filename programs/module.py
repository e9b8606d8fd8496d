"""What our DSPy modules have in common."""

from typing import Any

import dspy

from programs.gateway.engine import model_of


class GatewayModule(dspy.Module):
    """A DSPy module whose every call passes the gateway."""

    def set_lm(self, lm: Any) -> None:
        """Takes the `lm` of a model behind the gateway, or None. Raises for any other."""
        if lm is not None:
            model_of(lm)
        super().set_lm(lm)
