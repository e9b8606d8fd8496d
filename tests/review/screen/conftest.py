"""A topic with one drafted paper, its review server, and a browser that shows it."""

import json
import shutil
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from chemprompt.review.locating.printed_files import PrintedFiles
from chemprompt.review.queue import Queue, QueueSettings
from chemprompt.review.server.app import ReviewApp
from chemprompt.review.server.listening import listening, serving
from optimizers.runs.observer import Observer
from scripts.screenshot_report import browser_page, find_chromium
from scripts.screenshot_review import TOPIC, WINDOW, write_paper
from tests.conftest import SHARED
from tests.review.screen.tab import PATIENCE, Tab

REAL = SHARED / "pdfs" / "frontiers_pillararene_caffeine.pdf"


@dataclass(frozen=True)
class Case:
    """A paper with three constants, each as a guest, its Ka and the digits that are printed."""

    pdf: Path
    host: str
    constants: tuple[tuple[str, int, str], ...]

    @property
    def rows(self):
        return [{"host": self.host, "guest": g, "ka": str(ka)} for g, ka, _ in self.constants]

    @property
    def draft(self):
        """The second constant is ten times too large, and the third is missing."""
        return [self.rows[0], self.rows[1] | {"ka": self.rows[1]["ka"] + "0"}]


@dataclass(frozen=True)
class Topic:
    folder: Path

    def write(self, name="paper", **content):
        self.gold(name).write_text(json.dumps({"pdf": "pdfs/paper.pdf"} | content))

    def gold(self, name="paper"):
        return self.folder / "gold" / f"{name}.json"

    def read(self, name="paper"):
        return json.loads(self.gold(name).read_text())


@pytest.fixture(scope="session")
def text_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def papers_are_read_once(home, text_cache, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(text_cache))


@pytest.fixture(scope="session")
def invented(tmp_path_factory):
    write_paper(pdf := tmp_path_factory.mktemp("paper") / "invented.pdf")
    constants = ("dopamine", 114000, "11.4"), ("serotonin", 69300, "6.93")
    return Case(pdf, "CB7", (*constants, ("synephrine", 26100, "2.61")))


@pytest.fixture
def case(request, invented):
    """A publisher's PDF where the reference material is there, and else the invented paper."""
    if getattr(request, "param", None) == "invented" or not REAL.is_file():
        return invented
    constants = ("caffeine", 25100, "2.51"), ("theophylline", 9300, "9.30")
    return Case(REAL, "WP6", (*constants, ("theobromine", 9140, "9.14")))


@pytest.fixture
def topic(case, tmp_path):
    topic = Topic(tmp_path / "datasets" / TOPIC)
    for name in ("pdfs", "texts", "gold"):
        (topic.folder / name).mkdir(parents=True)
    shutil.copy(case.pdf, topic.folder / "pdfs" / "paper.pdf")
    topic.write(experiments=case.draft, confirmed=False)
    return topic


@pytest.fixture
def serve(topic):
    """Starts a server in this process, and returns its address."""

    def start(reviewer="Ada", is_started=False, **keys):
        queue = Queue(QueueSettings(**{"topic": TOPIC} | keys), Observer())
        files = PrintedFiles(queue.workspace.profile)
        app = ReviewApp(queue, files, Path("runs"), reviewer, Observer())
        socket = stack.enter_context(listening(0, topic.folder))
        stack.enter_context(serving(app.behind("token"), socket))
        stack.enter_context(closing(app))
        if is_started:
            app.start()
        return f"http://127.0.0.1:{socket.getsockname()[1]}/token/"

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="Playwright is not installed")
    if not find_chromium():
        pytest.skip("Chromium is not installed")
    with browser_page() as page:
        yield page.context.browser


@pytest.fixture
def visit(browser, serve):
    """Opens a tab. None may have raised an error, or asked another server for anything."""
    tabs, viewport = [], dict(zip(("width", "height"), WINDOW, strict=True))
    with closing(browser.new_context(viewport=viewport)) as context:
        context.set_default_timeout(PATIENCE)

        def open_tab(address, route=""):
            tabs.append(Tab(context.new_page(), address, route))
            return tabs[-1]

        yield open_tab
    assert [fault for tab in tabs for fault in tab.faults] == []
