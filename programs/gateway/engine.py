"""A model behind the gateway, as DSPy sees it."""

import threading
from collections import Counter
from dataclasses import replace
from typing import Any

import dspy
from dspy import lm15

from chembase.errors import InputError
from programs.gateway.calls import Backend, Call, Filtered, Halt, Message, Reply
from programs.gateway.deferred import DeferredBackend
from programs.gateway.gateway import Gateway

_SHORTEST_END = 100
_LM_NAME = "chemprompt/gateway"
_SAMPLING = {"rollout_id", "temperature"}


class Model:
    """A backend behind the gateway. It is the engine of `lm`, for DSPy's own modules.

    DSPy's cache and retries are off, since the gateway has both.
    """

    def __init__(self, gateway: Gateway, backend: Backend) -> None:
        self.gateway, self.backend = gateway, backend
        # Not the model's own name, from which DSPy would infer limits on its settings.
        self.lm = dspy.LM(_LM_NAME, engine=self, cache=False, num_retries=0)
        self.lm.gateway_model = self
        self._draws: Counter[str] = Counter()
        self._lock = threading.Lock()

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    @property
    def concurrency(self) -> int:
        return min(self.gateway.policy.concurrency, self.backend.concurrency_limit or 10**6)

    @property
    def is_deferred(self) -> bool:
        """Whether replies come later, so that it pays to ask for many at once."""
        return isinstance(self.backend, DeferredBackend)

    def ask(self, call: Call) -> Reply:
        try:
            return self.gateway.ask(self.backend, call)
        except Exception as error:
            raise Halt(error) from None

    def complete(self, request: lm15.Request) -> lm15.Response:
        """Answers the requests of DSPy's own modules, which hold only text."""
        messages = [Message("system", (request.system,))] if request.system else []
        messages += [
            Message(m.role, tuple(part.text for part in m.parts)) for m in request.messages
        ]
        call = self._fitted(Call(tuple(messages), temperature=request.config.temperature))
        # A proposer that repeats a request wants another idea. Numbering keeps that replayable.
        with self._lock:
            request_key = call.key(None)
            sample = self._draws[request_key]
            self._draws[request_key] += 1
        try:
            reply = self.ask(replace(call, sample=sample))
        except Halt as halt:  # A filter that objects to a quoted passage costs one proposal.
            if not isinstance(halt.cause, Filtered):
                raise
            reply = Reply(text="", ending="refusal", input_tokens=0, output_tokens=0)
        return lm15.Response(
            id=None,
            model=request.model,
            message=lm15.Message.assistant(self._whole(reply) or " "),
            finish_reason="stop",
            usage=lm15.Usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens),
        )

    def _whole(self, reply: Reply) -> str:
        """Half a proposal is none. The embedded model seldom stops, so its sentences count."""
        if reply.ending == "length" and self.backend.delivery.api == "embedded":
            return reply.text[: reply.text.rfind(".") + 1]
        return reply.text if reply.ending == "stop" else ""

    def _fitted(self, call: Call) -> Call:
        """A request that is too long loses its middle. Its task stands at its ends."""
        limit = self.backend.input_limit
        while limit and self.backend.count_tokens(call) > limit:
            longest = max(call.messages, key=lambda message: len(message.text))
            if (end := len(longest.text) * 2 // 5) < _SHORTEST_END:
                break
            cut = Message(longest.role, (f"{longest.text[:end]} […] {longest.text[-end:]}",))
            call = replace(call, messages=tuple(cut if m is longest else m for m in call.messages))
        return call


def is_foreign(lm: Any) -> bool:
    """Whether an LM is neither a `Model.lm` nor a copy of one."""
    return not isinstance(getattr(lm, "gateway_model", None), Model) or lm.model != _LM_NAME


def model_of(lm: Any) -> Model:
    """The model behind a `Model.lm`, or a copy of one. Any other LM would escape the budget."""
    if is_foreign(lm):
        raise InputError(
            f"The LM {getattr(lm, 'model', lm)} is not one of the task's, so its calls would pass "
            "neither the reply store nor the budget.",
            fix="Name it as model= or proposer_model=, and use task.lm or task.proposer_lm.",
        )
    for name in sorted({key for key, v in lm.kwargs.items() if v is not None} - _SAMPLING):
        raise InputError(
            f"{name} cannot be set on a copy of the task's LM.",
            fix="A copy may set temperature and rollout_id. Give anything else to the task.",
        )
    model: Model = lm.gateway_model
    return model
