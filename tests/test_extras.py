"""scripts/check_install.py also runs the printed command, after real installations."""

import json
import shlex
import sys
import tomllib
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace

import pytest

from chembase.errors import InputError
from chembase.extras import MODULES, install_command, require_extra

ROOT = Path(__file__).parents[1]
COMMIT = {"vcs": "git", "commit_id": "0123abc", "requested_revision": "main"}
METADATA = """Name: chemprompt
Requires-Dist: dspy>=3
Requires-Dist: gguf>=0.17; extra == 'local'
Requires-Dist: xllamacpp>=2026.10 ; extra == "local"
Requires-Dist: wandb>=0.20; extra == 'wandb'
"""


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """Leaves the record that an installer leaves, and gives the words after `pip install`."""

    def arguments(origin):
        record = tmp_path / "site" / "chemprompt-0.1.0.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(METADATA)
        if origin:
            (record / "direct_url.json").write_text(json.dumps(origin))
        monkeypatch.syspath_prepend(record.parent)
        words = shlex.split(install_command("local"))
        return words[words.index("install") + 1 :]

    monkeypatch.setitem(sys.modules, "pip", SimpleNamespace(__spec__="present"))
    return arguments


@pytest.mark.parametrize("editable", [False, True])
def test_a_checkout_is_installed_again_as_it_was(installed_from, tmp_path, editable):
    checkout = tmp_path / "Zoë's $checkout"
    checkout.mkdir()
    (checkout / "constraints.txt").touch()

    words = installed_from({"url": checkout.as_uri(), "dir_info": {"editable": editable}})

    assert words[:2] == ["-c", str(checkout / "constraints.txt")]
    assert words[2:] == ["-e"] * editable + [f"{checkout}[local]"]


def test_a_wheel_is_named_by_its_file(installed_from, tmp_path):
    wheel = tmp_path / "chemprompt-0.1.0-py3-none-any.whl"
    wheel.touch()

    assert installed_from({"url": wheel.as_uri(), "archive_info": {}}) == [f"{wheel}[local]"]


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "https://example.org/c.whl", "archive_info": {}}, "https://example.org/c.whl"),
        ({"url": ROOT.as_uri(), "vcs_info": COMMIT}, f"git+{ROOT.as_uri()}@0123abc"),
        (
            {"url": "ssh://git@example.org/all.git", "vcs_info": COMMIT, "subdirectory": "tool"},
            "git+ssh://git@example.org/all.git@0123abc#subdirectory=tool",
        ),
    ],
)
def test_a_url_is_kept_and_so_is_the_commit(installed_from, origin, source):
    assert installed_from(origin) == [f"chemprompt[local] @ {source}"]


@pytest.mark.parametrize("origin", [None, {"url": "file:///deleted/c.whl", "archive_info": {}}])
def test_without_a_source_the_libraries_are_named(installed_from, origin):
    assert installed_from(origin) == ["gguf>=0.17", "xllamacpp>=2026.10"]


def test_a_checkout_that_was_never_installed_names_itself(monkeypatch):
    monkeypatch.setattr(metadata.Distribution, "discover", lambda **filters: iter(()))

    assert shlex.split(install_command("local"))[-2:] == ["-e", f"{ROOT}[local]"]


def test_an_environment_without_pip_gets_uv(monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)

    assert shlex.split(install_command("local"))[:5] == [
        "uv",
        "pip",
        "install",
        "--python",
        sys.executable,
    ]


def test_a_folder_of_that_name_is_not_the_library(tmp_path, monkeypatch):
    (tmp_path / "wandb").mkdir()
    monkeypatch.delitem(sys.modules, "wandb", raising=False)

    with monkeypatch.context() as patch, pytest.raises(InputError, match="extra `wandb`"):
        patch.setattr(sys, "path", [str(tmp_path), str(Path(json.__file__).parents[1])])
        require_extra("wandb", "tracker=wandb")


def test_every_extra_is_known():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]

    assert MODULES.keys() == project["optional-dependencies"].keys() - {"dev"}


@pytest.mark.parametrize(
    ("extra", "words", "status"),
    [
        ("local", "run model=local", 2),
        ("local", "doctor model=local", 1),
        ("cluster", "ablate optimizer=baseline cluster={server}", 2),
        ("mlflow", "ablate optimizer=baseline --no-figures tracker=mlflow", 0),
    ],
)
def test_a_missing_extra_prints_its_command(cli, study, monkeypatch, extra, words, status):
    monkeypatch.setitem(sys.modules, MODULES[extra][-1], None)
    command, *own = words.format(server=study.server.url).split()
    usual = (f"{key}={value}" for key, value in study.settings(limit=6).items())

    finished = cli(command, *usual, *own)

    assert finished.status == status
    assert f"Install it with: {install_command(extra)}\n" in finished.out + finished.err
