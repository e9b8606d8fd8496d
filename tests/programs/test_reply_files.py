"""Which files count as a model's reply."""

import threading
import time
from pathlib import Path

import pytest

from programs.gateway.calls import Call, Label, Message
from programs.gateway.packets.folder import PacketFolder
from programs.gateway.packets.replies import END_MARK, NoReply, read_reply_file
from tests.packets import save

FILE = Path("a.reply.txt")
TABLE = "== Summary ==\nIt binds at 25 °C.\n\n```csv\nhost,guest,ka\nCB[7],amine,5\n```"
PROPOSAL = "[[ ## rules ## ]]\nGive ka in M-1.\n\n[[ ## completed ## ]]"
JSON = '{"1": {"quote": "a } in \\"it\\"", "confidence": [0.9]}}'


def asking(text, **more):
    return Call((Message("user", (text,)),), label=Label("page", "paper"), **more)


FOR_A_TABLE = asking("Give a ```csv block.", table_of=object())
FOR_ANY_TABLE = asking("Give a table.", table_of=object())
FOR_A_PROPOSAL = asking("End with [[ ## completed ## ]].")


def read(content, call=FOR_A_TABLE):
    save(FILE, content)
    return read_reply_file(FILE, call)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_reply_reads_alike_however_it_was_saved(encoding, line_end):
    assert read(f"{TABLE}\n\n".replace("\n", line_end).encode(encoding)) == TABLE


@pytest.mark.parametrize(
    ("reply", "call"), [(TABLE, FOR_A_TABLE), (PROPOSAL, FOR_A_PROPOSAL), (JSON, asking("JSON"))]
)
def test_no_beginning_of_a_reply_is_taken_for_it(reply, call):
    content, taken = reply.encode(), []
    for end in range(len(content) + 1):
        try:
            taken.append(read(content[:end], call))
        except NoReply:
            continue

    assert taken == [reply]


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"\xef\xbb\xbf \r\n", "empty"),
        ("".encode("utf-16"), "empty"),
        (TABLE.encode("utf-16")[:-1], "not a text file"),
        (b"PK\x03\x04\x00\x00", "not a text file"),
        (b"{\\rtf1\\ansi ```csv a,b ```}", "rich text"),
        (b"Give a ```csv block.", "holds the request"),
        (PacketFolder(Path()).packet(FOR_A_TABLE).text + TABLE, "holds the request"),
        ("csv\nCopy\nhost,guest,ka\nCB[7],amine,5", "copy button"),
        ("<pre>\nhost,guest,ka\nCB[7],amine,5", "never closed"),
    ],
)
def test_the_reason_is_given(content, why):
    with pytest.raises(NoReply, match=why):
        read(content)


@pytest.mark.parametrize(
    ("reply", "call"),
    [
        ("The paper reports no binding constant.", FOR_A_TABLE),
        ("<pre>\nhost,guest,ka\nCB[7],amine,5\n</pre>", FOR_A_TABLE),
        ("| host | ka |\n| CB[7] | 5 |", FOR_ANY_TABLE),
        ("Ask for a ```csv block", FOR_A_PROPOSAL),
        (PROPOSAL.replace("M-1.", "a ```csv block."), FOR_A_PROPOSAL),
    ],
)
def test_a_poor_reply_that_is_whole_is_taken(reply, call):
    assert read(reply, call) == reply


@pytest.mark.parametrize("reply", ["", TABLE[:-6]])
def test_the_end_mark_insists(reply):
    assert read(f"{reply}\r\n{END_MARK.upper()}\r\n") == reply


def test_a_file_that_grows_is_not_taken():
    FILE.write_text(TABLE)
    done = threading.Event()

    def go_on():
        while not done.is_set():
            with FILE.open("a") as file:
                file.write("\nMore.")
            time.sleep(0.05)

    threading.Thread(target=go_on).start()
    try:
        with pytest.raises(NoReply, match="still being written"):
            read_reply_file(FILE, FOR_A_TABLE)
    finally:
        done.set()
