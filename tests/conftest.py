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
from tests.shortcut import take_shortcut
from tests.study import Study

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # As the command line does, or the libraries are rescanned all the time.

SHARED = Path(__file__).parents[2] / "shared"
# Taken before any test moves the home folder, so that weights are downloaded and converted once.
MODELS = user_cache() / "models"
HUB = os.environ.get("HF_HOME", str(user_cache().parent / "huggingface"))
# Or each process that draws would list the machine's fonts again.
os.environ.setdefault("MPLCONFIGDIR", str(user_cache().parent / "matplotlib"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "embedded_model" in item.fixturenames:
            item.add_marker("embedded")
    # These take longest. Started last, they would leave the other worker idle.
    items.sort(key=lambda item: not item.get_closest_marker("embedded"))


def pytest_collection_finish():
    gc.freeze()  # The libraries stay to the end, so the collector need not look at them.


def pytest_unconfigure():
    gc.freeze()  # As the command line does when it ends.


@pytest.fixture(autouse=True, scope="session")
def ctrl_c_works():
    """A shell starts a background job with Ctrl+C ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def no_waiting_for_the_disk():
    """Only a power cut could tell. A file that is not open is still an error."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", os.fstat)
        yield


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
def embedded_model(pdfs_read_once, monkeypatch):
    if "PYTEST_XDIST_WORKER" in os.environ:  # Its threads busy-wait, so each needs a free core.
        monkeypatch.setattr("programs.gateway.local.server._MOST_THREADS", 1)
    monkeypatch.setenv("HF_HOME", HUB)
    MODELS.mkdir(parents=True, exist_ok=True)
    (user_cache() / "models").symlink_to(MODELS)


@pytest.fixture
def pdfs_read_once(home, tmp_path_factory):
    """The tests that ask for this share their cache of papers' texts."""
    texts = tmp_path_factory.getbasetemp() / "pdf-text"
    texts.mkdir(exist_ok=True)
    user_cache().mkdir(parents=True, exist_ok=True)
    (user_cache() / texts.name).symlink_to(texts)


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
def server(monkeypatch, request):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key-12345")
    server = ModelServer()
    if (mark := request.node.get_closest_marker("shortcut")) and mark.args != (False,):
        take_shortcut(server, monkeypatch)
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
