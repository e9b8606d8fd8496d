"""The backend of `model=packets/DIR`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from chembase.errors import InputError, OpenRequest, RepliesPending
from programs.gateway.calls import (
    CHARS_A_TOKEN,
    Call,
    Delivery,
    Quote,
    Reply,
    estimated_tokens,
)
from programs.gateway.options import ModelOptions
from programs.gateway.packets.folder import PacketFolder
from programs.gateway.packets.replies import END_MARK, NoReply, read_reply_file

VIA_PACKETS = "(via packets)"
"""Follows the model's name in every result."""
_MOST_LISTED = 12


class PacketBackend:
    """Reads replies from a folder, and writes the requests there that have none."""

    input_limit: int | None = None
    # One at a time, so that which requests fit the budget does not depend on threads.
    concurrency_limit: int | None = 1

    def __init__(self, options: ModelOptions) -> None:
        self._folder = PacketFolder.named(options.name)
        self._model = self._folder.model(options.answered_by)
        self._replies = self._folder.reply_files()
        self.name = f"{self._model or 'unnamed'} {VIA_PACKETS}"
        api = "responses" if options.api == "auto" else options.api
        self.delivery = Delivery(api=api, pdf=options.send != "text", images=True)
        self.warnings = []
        if not self._model:
            self.warnings.append(
                f"The model that answers in {self._folder.path} is unnamed. Add answered_by=<its "
                f"name>, or write its name into {self._folder.record}."
            )
        if options.temperature is not None or options.max_tokens or options.reasoning_effort:
            self.warnings.append(
                "A packet carries no temperature, max_tokens or reasoning_effort. Set them where "
                "the model is asked."
            )

    def endpoint(self, call: Call) -> object:
        return ["packets", str(self._folder.path)]

    def count_tokens(self, call: Call) -> int:
        return estimated_tokens(call)

    def quote(self, call: Call) -> Quote:
        return Quote(0.0, 0.0, None)

    def collect(self, call: Call) -> Reply | OpenRequest:
        packet, problem = self._folder.packet(call), None
        file = packet.reply if packet.reply.exists() else self._replies.get(packet.digest)
        try:
            if file:
                text = read_reply_file(file, call)
                return Reply(
                    text=text,
                    input_tokens=self.count_tokens(call),
                    output_tokens=len(text) // CHARS_A_TOKEN,
                    usage_estimated=True,
                    usd=0.0,
                )
        except NoReply as why:
            problem = str(why)
        return OpenRequest(
            request=str(packet.request),
            reply=str(file or packet.reply),
            attachments=[str(path) for path in packet.attachments.values()],
            publication=call.label.publication,
            problem=problem,
        )

    def submit(self, calls: Sequence[Call]) -> None:
        try:
            self._folder.write(calls, self._model)
        except InputError as error:
            raise InputError(
                f"{self._folder.path} lacks {len(calls)} of the replies, and the requests cannot "
                f"be put there. {error.cause}",
                fix=error.fix or "Use the settings that it was answered for, or a writable copy.",
            ) from None

    def pending(self, requests: Sequence[OpenRequest]) -> RepliesPending:
        return waiting_for(requests)

    def close(self) -> None:
        if self._model:
            self._folder.remember(self._model)


def waiting_for(requests: Sequence[OpenRequest], *, goes_on: bool = False) -> RepliesPending:
    """The error that says which request files wait, and how to answer them."""
    folders = Counter(Path(each.request).parent for each in requests)
    refused = [f"{each.reply}: {each.problem}." for each in requests if each.problem]
    lines = [
        f"{len(requests)} requests wait for a reply, in:"
        if requests[1:]
        else "1 request waits for a reply, in:",
        *_listed([f"{folder} ({count})" for folder, count in folders.items()]),
    ]
    fix = (
        "Give each NAME.request.txt that has no reply to the model in a new chat, with the files "
        "that it names. Save the whole answer beside it as NAME.reply.txt. "
    )
    fix += "This command then goes on by itself." if goes_on else "Then run the same command again."
    if refused:
        lines += ["These files were not taken as replies:", *_listed(refused)]
        fix += f"\nIf the model's answer really ended so, add a last line that says {END_MARK}"
    return RepliesPending("\n".join(lines), fix=fix, requests=requests)


def _listed(lines: list[str]) -> list[str]:
    if (more := len(lines) - _MOST_LISTED) > 0:
        lines = [*lines[:_MOST_LISTED], f"and {more} more, which --json lists"]
    return [f"  {line}" for line in lines]
