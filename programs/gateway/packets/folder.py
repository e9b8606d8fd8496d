"""A folder of packets: what its files are called, and what a request file holds."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

from chembase.errors import InputError
from chembase.files import fingerprint, read_bytes, read_text, write_atomically, write_text
from goldsets.pdf import page_image
from programs.gateway.calls import PROPOSER, Call, PageImage, Part, Pdf

_REQUEST, _REPLY = ".request.txt", ".reply.txt"
_DIGITS = 12
# Windows hides extensions, so Notepad's users save NAME.reply.txt.txt without knowing it.
_REPLY_NAME = re.compile(rf"[^.].*-([0-9a-f]{{{_DIGITS}}})\.reply(?:\.txt|\.md){{0,2}}", re.I)
_LONGEST_ID = 60


def heading(role: str) -> str:
    """The line that opens a message in a request file."""
    return f"===== {role} ====="


@dataclass(frozen=True)
class Packet:
    """The files of one request. Their names depend on the request alone."""

    root: Path
    call: Call

    @cached_property
    def digest(self) -> str:
        return self.call.key(None)[:_DIGITS]

    @property
    def request(self) -> Path:
        return self._file(_REQUEST)

    @property
    def reply(self) -> Path:
        return self._file(_REPLY)

    @cached_property
    def attachments(self) -> dict[Pdf | PageImage, Path]:
        parts = [p for m in self.call.messages for p in m.parts if not isinstance(p, str)]
        return {
            part: self._file(f".{number}.{'pdf' if isinstance(part, Pdf) else 'png'}")
            for number, part in enumerate(dict.fromkeys(parts), 1)
        }

    @property
    def text(self) -> str:
        blocks = [
            "\n\n".join([heading(message.role), *map(self._shown, message.parts)])
            for message in self.call.messages
        ]
        if self.call.schema:
            schema = json.dumps(self.call.schema, indent=1, ensure_ascii=False)
            blocks.append(f"{heading('JSON schema of the reply')}\n\n{schema}")
        return "\n\n".join(blocks) + "\n"

    def write(self) -> None:
        """The request comes last, so that whoever sees it finds its attachments."""
        for part, path in self.attachments.items():
            if not path.exists():
                write_atomically(path, partial(_attach, part), durable=False)
        with suppress(InputError):
            if read_text(self.request) == self.text:
                return
        write_text(self.request, self.text, durable=False)

    def _shown(self, part: Part) -> str:
        return part if isinstance(part, str) else f"[Attached: {self.attachments[part].name}]"

    def _file(self, suffix: str) -> Path:
        label = self.call.label
        name = f"{_safe(label.publication or PROPOSER)}-{self.digest}"
        # Whoever answers a proposer's request must have seen no other.
        folder = _safe(label.candidate) if label.publication else name
        return self.root / folder / f"{name}{suffix}"


def _attach(part: Pdf | PageImage, target: Path) -> None:
    paper = part.paper.path
    target.write_bytes(read_bytes(paper) if isinstance(part, Pdf) else page_image(paper, part.page))


def _safe(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", name)[:_LONGEST_ID].strip(".-") or "_"


@dataclass(frozen=True)
class PacketFolder:
    """The DIR of `model=packets/DIR`. One model answers all of it."""

    path: Path

    @classmethod
    def named(cls, model: str) -> "PacketFolder":
        if not (given := model.partition("/")[2]):
            raise InputError(f"{model} names no folder.", fix="For example: model=packets/answers")
        path = Path(given).resolve()
        if path.exists() and not path.is_dir():
            raise InputError(f"{path}: this is a file.", fix="Name a folder after packets/.")
        return cls(path)

    @classmethod
    def holding(cls, request: str) -> "PacketFolder":
        return cls(Path(request).parents[1])

    @property
    def record(self) -> Path:
        """Holds the name of the model that answers."""
        return self.path / "answered_by.txt"

    def packet(self, call: Call) -> Packet:
        return Packet(self.path, call)

    def reply_files(self) -> dict[str, Path]:
        """By digest, since two papers or two pages may come to the same request."""
        named = ((_REPLY_NAME.fullmatch(p.name), p) for p in sorted(self.path.glob("*/*")))
        return {found[1].lower(): path for found, path in reversed(list(named)) if found}

    def model(self, given: str | None) -> str | None:
        """The name that is given or else recorded. It can be corrected until there is a reply."""
        recorded = self._recorded()
        if given and recorded and given != recorded and self.reply_files():
            raise InputError(
                f"{self.path} holds the replies of {recorded}, not of {given}.",
                fix=f"Give each model a folder of its own, or mend the name in {self.record}",
            )
        return given or recorded

    def remember(self, model: str) -> None:
        with suppress(InputError):  # A folder that cannot be written can still be replayed.
            if self.path.is_dir() and self._recorded() != model:
                write_text(self.record, f"{model}\n")

    def write(self, calls: Collection[Call], model: str | None) -> None:
        if model and self._recorded() != model:
            write_text(self.record, f"{model}\n")
        for call in calls:
            self.packet(call).write()

    def unanswered(self) -> list[Path]:
        """The request files that have no reply file."""
        answered = self.reply_files()
        return [p for p in sorted(self.path.glob(f"*/*{_REQUEST}")) if digest_of(p) not in answered]

    def note_open(self, asker: str, requests: Collection[Path], *, replace: bool) -> int:
        """Notes the requests that a command waits for.

        With `replace`, its earlier ones are removed, unless they have a reply or another command
        waits for them. Returns how many were removed.
        """
        own = self.path / ".open" / fingerprint(asker)[:_DIGITS]
        now = {path.relative_to(self.path).as_posix() for path in requests}
        before = _lines(own)
        needed = now.union(*(_lines(other) for other in own.parent.glob("[!.]*") if other != own))
        dropped = {self.path / name for name in before - needed if replace}
        stale = [path for path in self.unanswered() if path in dropped]
        with suppress(OSError, InputError):
            for request in stale:
                _remove(request)
            if stale or now:
                write_text(own, "\n".join(sorted(now if replace else now | before)), durable=False)
        return len(stale)

    def _recorded(self) -> str | None:
        return " ".join(read_text(self.record).split()) or None if self.record.exists() else None


def digest_of(request: Path) -> str:
    return request.name.removesuffix(_REQUEST)[-_DIGITS:]


def _lines(path: Path) -> set[str]:
    with suppress(InputError):
        return set(read_text(path).splitlines())
    return set()


def _remove(request: Path) -> None:
    attachment = re.compile(re.escape(request.name.removesuffix(_REQUEST)) + r"\.\d+\.(pdf|png)")
    for path in [request, *(p for p in request.parent.iterdir() if attachment.fullmatch(p.name))]:
        path.unlink()
    if not any(request.parent.iterdir()):
        request.parent.rmdir()
