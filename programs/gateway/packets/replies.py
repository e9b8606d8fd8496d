"""Reads a reply file, and tells a whole reply from one that is empty or half-written."""

import re
import time
from pathlib import Path

from chembase.errors import InputError
from chembase.files import MOST_TEXT_MB, read_bytes, read_text
from programs.gateway.calls import Call
from programs.gateway.packets.folder import heading

END_MARK = "[end of reply]"
"""As a file's last line, it says that the text above is all that the model wrote."""
SECONDS_AT_REST = 1.0
"""A file that has changed more recently may still be growing."""

_FENCE = re.compile(r"`{3,}")
_FENCE_AT_AN_EDGE = re.compile(r"^[ \t]*`{3,}|`{3,}[ \t]*$", re.M)
_JSON_START = re.compile(r'\{\s*(?:"|\Z)|\[\s*[{"]')
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)', re.DOTALL)
_FIELD_MARK, _LAST_FIELD = "[[ ##", "[[ ## completed ## ]]"
_HEADING = re.compile(r"^(?:==|#+ )", re.M)
_SENTENCE_END = re.compile(r"(?:[^\d\s][.!?]|[!?。])[\"'”’)*_]*\Z")
_INVISIBLE = "\ufeff\u200b \t\n\xa0"


class NoReply(Exception):
    """A file is there, but is not taken. The message says why."""


def read_reply_file(path: Path, call: Call) -> str:
    try:
        text = _read_at_rest(path)
    except OSError as error:
        raise NoReply(f"it cannot be read ({error.strerror})") from None
    except InputError as error:
        cause = error.cause.removeprefix(f"{path}: ").rstrip(".")
        raise NoReply(f"{cause}. Save the answer as plain text, in UTF-8") from None
    text = text.strip(_INVISIBLE)
    if text.lower().endswith(END_MARK):
        return text[: -len(END_MARK)].rstrip()
    if why := _not_an_answer(text, call) or _unfinished(text, call):
        raise NoReply(why)
    return text


def _read_at_rest(path: Path) -> str:
    before = path.stat()
    if 0 <= (age := time.time() - before.st_mtime) < SECONDS_AT_REST:
        time.sleep(SECONDS_AT_REST - age)
    content, text, after = read_bytes(path, MOST_TEXT_MB), read_text(path), path.stat()
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise NoReply("it is still being written")
    try:
        content.decode()
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data":
            raise NoReply("it ends in the middle of a character") from None
    return text


def _not_an_answer(text: str, call: Call) -> str | None:
    if not text.strip():
        return "it is empty"
    if text.startswith("{\\rtf"):
        return "it is rich text (RTF). Save the answer as plain text"
    sent = (message.text.strip() for message in call.messages)
    if text.startswith(heading(call.messages[0].role)) or text in sent:
        return "it holds the request. It should hold the model's answer alone"
    return None


def _unfinished(text: str, call: Call) -> str | None:
    # The wiki takes a fence anywhere in a line. Other replies may just speak of one.
    fences = len((_FENCE if call.table_of else _FENCE_AT_AN_EDGE).findall(text))
    if _LAST_FIELD in text:
        return None
    has_fields = _FIELD_MARK in text or _FIELD_MARK.startswith(text)
    if has_fields and any(_LAST_FIELD in m.text for m in call.messages):
        return f"it ends before {_LAST_FIELD}"
    if fences % 2:
        return "a block that opens with ``` is never closed"
    if text.count("<pre>") > text.count("</pre>"):
        return "a block that opens with <pre> is never closed"
    if _JSON_START.match(text):
        bare = _JSON_STRING.sub("", text)
        is_open = sum(map(bare.count, "{[")) > sum(map(bare.count, "}]"))
        return "its JSON is never closed" if is_open else None
    if call.table_of and not fences and "<pre>" not in text:
        return _without_a_block(text, any("```csv" in m.text for m in call.messages))
    return None


def _without_a_block(text: str, was_asked_for: bool) -> str | None:
    """A reply may say in plain sentences that there is no table, or have a bare one."""
    if was_asked_for and text.endswith("?"):
        return "it has no table, and asks a question. Were the request's files attached?"
    if _SENTENCE_END.search(text) and not (was_asked_for and _HEADING.search(text)):
        return None
    if was_asked_for:
        return (
            "it has no ```csv block. It may be cut off, or was selected with the mouse: the chat's "
            "copy button keeps the marks"
        )
    *earlier, last = [line for line in text.splitlines() if line.strip()]
    if earlier and any(0 < earlier[-1].count(mark) <= last.count(mark) for mark in "|,;\t"):
        return None
    return "it ends in the middle of a sentence or a row"
