import gc
import json
import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from chembase.files import user_cache
from chemprompt.cli import run_command_line
from tests.mediawiki import installed_mediawiki, mediawiki  # noqa: F401
from tests.model_server import ModelServer
from tests.study import Study

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # As the command line does, or the libraries are rescanned all the time.

SHARED = Path(__file__).parents[2] / "shared"
# Taken before any test moves the home folder, so that weights are downloaded and converted once.
MODELS = user_cache() / "models"
HUB = os.environ.get("HF_HOME", str(user_cache().parent / "huggingface"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "embedded_model" in item.fixturenames:
            item.add_marker("embedded")


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_works():
    """A shell starts a background job with Ctrl+C ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees the user's keys, replies or runs."""
    for name in os.environ:
        if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL", "_AUTH_TOKEN", "_AD_TOKEN")):
            monkeypatch.delenv(name)
    for name in ("CHEMPROMPT_WIKI_USER", "CHEMPROMPT_WIKI_PASSWORD"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home" / ".cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def embedded_model(home, monkeypatch):
    monkeypatch.setenv("HF_HOME", HUB)
    MODELS.mkdir(parents=True, exist_ok=True)
    user_cache().mkdir(parents=True, exist_ok=True)
    (user_cache() / "models").symlink_to(MODELS)


@pytest.fixture
def blank_figures(monkeypatch):
    """Figures are built, but saved empty. Laying one out takes longer than a short search."""
    from matplotlib.figure import Figure

    save = Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda _, *to, **how: save(Figure((1, 1)), *to, **how))


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference material in ../shared is absent")
    return SHARED


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key-12345")
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture
def study(tmp_path, server):
    study = Study(tmp_path / "data", server)
    server.respond = study.respond
    return study


class Finished:
    def __init__(self, status, captured):
        self.status, self.out, self.err = status, captured.out, captured.err

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def run(*words, **settings):
        capsys.readouterr()
        status = run_command_line([*map(str, words), *(f"{k}={v}" for k, v in settings.items())])
        return Finished(status, capsys.readouterr())

    return run
