"""What our DSPy modules have in common."""

import asyncio
from typing import Any

import dspy

from chembase.errors import InputError
from programs.gateway.engine import model_of


class GatewayModule(dspy.Module):
    """A DSPy module whose every call passes the gateway."""

    def set_lm(self, lm: Any) -> None:
        """Takes the `lm` of a model behind the gateway, or None. Raises for any other."""
        if lm is not None:
            model_of(lm)
        super().set_lm(lm)

    async def aforward(self, *arguments: Any, **named: Any) -> Any:
        return await asyncio.to_thread(self.forward, *arguments, **named)

    def save(self, path: Any, save_program: bool = False, modules_to_serialize: Any = None) -> None:
        """Saves the state alone."""
        if save_program:
            raise InputError(
                "save_program=True cannot work: the program holds the open store and the papers.",
                fix='Use `save("program.json")`, and in a later task `task.program.load`.',
            )
        super().save(path)
