"""A DSPy module that asks a model about several items of one paper, in one call."""

import json
import re
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import dspy
import json_repair
from pydantic import BaseModel

from programs.environment import Environment, sampled
from programs.gateway.calls import Call, Label, Message
from programs.module import GatewayModule
from topics.amounts import Amount
from topics.cells import Origin, read_cell
from topics.profile import Profile, Row

# An answer is an object without objects in it. So those before a cut or a slip can still be read.
_ANSWER = re.compile(
    r'(?:["\'](\d{1,5})["\']\s*:\s*)?(\{(?:[^"{}]|"(?:[^"\\]|\\.)*+")*+\})', re.DOTALL
)
_NO_ESCAPE = re.compile(r'(\\(?:["\\/n]|u[0-9a-fA-F]{4}|[rt](?![a-z])))|\\')
_PUNCTUATION = re.compile(r"""[\s"'{}:,\\]""")
_LONGEST_REPAIRED = 5_000


class Questioner(GatewayModule):
    """Asks about some items of a paper. Each of its `answers` is None if the model gave none."""

    def __init__(
        self, environment: Environment, instructions: str, answer: type[BaseModel], *, label: str
    ) -> None:
        """`label` names the calls in the ledger."""
        super().__init__()
        self.adapter = _QuestionAdapter(environment, answer, label)
        fields = {
            "paper": (str, dspy.InputField(desc="the id of the paper, which is attached")),
            "table": (list[str], dspy.InputField(desc="the rows that the items refer to, if any")),
            "items": (list[str], dspy.InputField(desc="what is asked about")),
            "answers": (
                list[answer | None],  # type: ignore[valid-type]
                dspy.OutputField(desc="one for each item"),
            ),
        }
        self.ask = dspy.Predict(dspy.make_signature(fields, instructions, "Question"))

    def forward(
        self, paper: str, items: Sequence[str], sample: int = 0, table: Sequence[str] = ()
    ) -> Any:
        with dspy.context(adapter=self.adapter, lm=self.adapter.environment.model.lm):
            config = {"sample": sample}
            return self.ask(paper=paper, table=list(table), items=list(items), config=config)


class _QuestionAdapter(dspy.Adapter):
    def __init__(self, environment: Environment, answer: type[BaseModel], label: str) -> None:
        super().__init__()
        self.environment, self._answer, self._label = environment, answer, label
        self._schema = answer.model_json_schema()

    def __deepcopy__(self, memo: object) -> "_QuestionAdapter":
        return self

    def __call__(
        self,
        lm: Any,
        lm_kwargs: dict[str, Any],
        signature: Any,
        demos: list[Any],
        inputs: dict[str, Any],
    ) -> list[dict[str, Any]]:
        environment = self.environment.with_lm(lm)
        items, model = inputs["items"], environment.model
        call = self._call(environment, signature.instructions, inputs)
        call = sampled(replace(call, sample=lm_kwargs.get("sample", 0)), lm)
        limit = model.backend.input_limit
        fits = limit is None or model.backend.count_tokens(call) <= limit
        found = self._read(model.ask(call).text, len(items)) if items and fits else {}
        return [{"answers": [found.get(n) for n in range(1, len(items) + 1)], "fits": fits}]

    def _call(self, environment: Environment, instructions: str, inputs: dict[str, Any]) -> Call:
        paper, items, fields = inputs["paper"], inputs["items"], self._schema["properties"]
        delivery, numbers = environment.delivery, range(1, len(items) + 1)
        example = ", ".join(f'"{name}": ...' for name in fields)
        system = [
            instructions,
            *_about_the_table(environment.profile),
            "Reply with one JSON object that has an answer under each item's number: "
            f'{{"1": {{{example}}}, "2": ...}}',
            *(f"- {n}: {f['description']}" for n, f in fields.items() if "description" in f),
        ]
        lines = ["The table:", *inputs["table"], ""] if inputs["table"] else []
        lines += ["Items:", *(f"{n}. {item}" for n, item in enumerate(items, 1))]
        listed = "\n".join(" ".join(line.split()) for line in lines)
        paper_parts = environment.attachments.parts(environment.papers[paper], delivery)
        user = Message("user", (*paper_parts, listed))
        one = {"type": "object", "properties": fields, "required": list(fields)}
        whole = {
            "type": "object",
            "properties": {str(n): one | {"additionalProperties": False} for n in numbers},
            "required": list(map(str, numbers)),
            "additionalProperties": False,
            "$defs": self._schema.get("$defs", {}),
        }
        return Call(
            # In the extractor's order, so that a provider can reuse the paper from its cache.
            delivery.in_order(user, "\n".join(system)),
            series=environment.series,
            # Only the embedded model needs the constraint, and not every server takes one.
            schema=whole if delivery.api == "embedded" else None,
            label=Label(self._label, paper),
        )

    def _read(self, reply: str, items: int) -> dict[int, BaseModel]:
        found, answers = _ANSWER.findall(reply), {}
        # A plain list will do, if it is just as long as that of the items.
        is_list = len(found) == items and not any(number for number, _ in found)
        for place, (number, text) in enumerate(found, 1):
            try:
                answer = self._answer.model_validate(_object(text, self._answer.model_fields))
                answers[place if is_list else int(number)] = answer
            except (ValueError, RecursionError):
                continue
        return answers


def _about_the_table(profile: Profile) -> list[str]:
    """Without it, a model takes the table's conventions for errors."""
    lines = [f"The table has one row for each {profile.row_meaning}."]
    for column in profile.columns:
        allowed = f"one of {', '.join(column.allowed)}" if column.allowed else ""
        if meaning := "; ".join(filter(None, (column.description, allowed))):
            lines.append(" ".join(f"- Column {column.name}: {meaning}".split()))
    return lines


def _object(text: str, fields: Container[str]) -> Any:
    """One answer, with its quotes and commas mended if need be. Raises `ValueError`."""
    # A quote with LaTeX in it, such as \times, is seldom escaped as JSON wants.
    text = _NO_ESCAPE.sub(lambda found: found[1] or r"\\", text)
    with suppress(ValueError):
        return json.loads(text, strict=False)
    repaired = json_repair.loads(text) if len(text) <= _LONGEST_REPAIRED else None
    if isinstance(repaired, dict):
        known = {name: value for name, value in repaired.items() if name in fields}
        # Unchecked, a repair makes 5 of an unquoted >5, −5 or 5 mM.
        if _PUNCTUATION.sub("", text) == _PUNCTUATION.sub(
            "", json.dumps(known, ensure_ascii=False)
        ):
            return known
    raise ValueError("a repair would change what the answer says")


def row_text(row: Row, profile: Profile, origin: Origin = "reply") -> str:
    """The filled cells, each bare number with the unit that it is in."""
    cells = []
    for name, text in row.items():
        column = profile.by_name[name]
        if value := read_cell(text, column, origin).value:
            unit = column.reply_unit if origin == "reply" else column.unit
            is_bare = isinstance(value, Amount) and not re.search(r"[^\d\s.,eEx×^<>~+−–-]", text)
            cells.append(f"{name} = {text}" + (f" {unit}" if unit and is_bare else ""))
    return "; ".join(cells)
