"""The limits on files that are read, and writing that leaves no file half-written."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from chembase import files
from chembase.errors import InputError
from chembase.files import append_line, read_bytes, read_json, read_text, read_yaml, write_text
from tests.full_disk import files_limited_to

READERS = {read_bytes: 500, read_text: 50, read_json: 20, read_yaml: 1}


def saved(text):
    Path("given").write_text(text)
    return Path("given")


@pytest.mark.parametrize("read", READERS)
def test_a_file_over_the_limit_is_refused(read):
    os.truncate(saved(""), READERS[read] * 10**6 + 1)

    with pytest.raises(InputError, match=f"given: .* is {READERS[read]} MB"):
        read(Path("given"))


@pytest.mark.parametrize("read", READERS)
def test_a_pipe_is_refused_and_a_link_to_a_file_is_not(read):
    os.mkfifo("pipe")
    Path("link").symlink_to(saved("[1]"))

    with pytest.raises(InputError, match="pipe: this is a pipe or a device"):
        read(Path("pipe"))
    assert read(Path("link")) == read(Path("given"))


def test_what_a_shell_pipes_in_is_read_up_to_the_limit():
    def piped(*command):
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            return read_yaml(Path(f"/dev/fd/{writer.stdout.fileno()}"))

    assert piped("echo", "limit: 3") == {"limit": 3}
    with pytest.raises(InputError, match="is 1 MB"):
        piped("yes")


@pytest.mark.parametrize("read", [read_json, read_yaml])
@pytest.mark.parametrize("levels", [101, 20_000])
def test_nesting_is_limited(read, levels):
    allowed = '[{"a": ' * 50 + "1" + "}]" * 50
    assert read(saved(allowed)) == json.loads(allowed)

    with pytest.raises(InputError, match="100 levels"):
        read(saved("[\n" * levels + "]" * levels))


@pytest.mark.parametrize("form", ["[{0}, {0}]", "{{<<: [{0}, {0}]}}"])
def test_yaml_aliases_work_but_cannot_multiply(form):
    lines = ["a0: &a0 {x: 1}", *(f"a{n + 1}: &a{n + 1} {form.format(f'*a{n}')}" for n in range(60))]
    assert read_yaml(saved("\n".join(lines[:2])))["a1"] in ([{"x": 1}] * 2, {"x": 1})

    with pytest.raises(InputError, match="aliases written out"):
        read_yaml(saved("\n".join(lines)))


@pytest.mark.parametrize(
    "text",
    ["&a [*a]", "day: 2026-13-45", "a: !!bool hunter2", "key: *hunter2", "key: !hunter2 x", "\a"],
)
def test_odd_yaml_is_refused_without_quoting_it(text):
    with pytest.raises(InputError, match="given") as refused:
        read_yaml(saved(text))

    assert "hunter2" not in str(refused.value)


def test_a_write_that_does_not_fit_leaves_the_old_file():
    path = saved("old\n")

    for write in (write_text, append_line):
        with pytest.raises(InputError, match="given: cannot be written"), files_limited_to(10):
            write(path, "more than ten bytes")

    assert (path.read_text(), list(Path().iterdir())) == ("old\n", [path])


def test_a_line_does_not_join_an_unfinished_one():
    append_line(saved("0.5\n0.2"), "0.25")

    assert Path("given").read_text() == "0.5\n0.2\n0.25\n"


def test_only_our_own_stale_drafts_are_removed():
    stale, fresh, foreign = (Path(f".{name}.json.part") for name in ("a" * 32, "b" * 32, "mine"))
    for path in (stale, fresh, foreign):
        path.touch()
    for path in (stale, foreign):
        os.utime(path, (time.time() - 7200,) * 2)

    write_text(Path("new"), "")

    assert [path.exists() for path in (stale, fresh, foreign)] == [False, True, True]


def test_a_files_fingerprint_follows_its_content():
    for text in ("one", "another"):
        assert files.file_fingerprint(saved(text)) == files.fingerprint(text.encode())
