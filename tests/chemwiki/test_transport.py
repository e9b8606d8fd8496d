"""What the servers in front of a wiki may do, played by one on loopback."""

import json
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from chembase.errors import InputError, ProviderError
from chemwiki.live.api import Wiki

CUT = None
EMPTY_WIKI = (200, {}, json.dumps({"query": {"tokens": {"logintoken": "t", "csrftoken": "t"}}}))


class Front(BaseHTTPRequestHandler):
    """Gives the server's `answers` in turn, and then those of an empty wiki."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.headers)
        answer = self.server.answers.pop(0) if self.server.answers else EMPTY_WIKI
        if answer is not CUT:
            status, headers, body = answer
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def front(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Front) as server:
        server.answers, server.requests, server.waits = [], [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("chemwiki.live.transport.sleep", server.waits.append)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def failing(status, retry_after=None):
    return status, {"Retry-After": retry_after} if retry_after else {}, ""


def test_a_read_is_tried_again_after_the_time_that_the_server_names(front):
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    front.answers = [failing(429, "7"), EMPTY_WIKI]
    front.answers += [failing(503, soon), CUT, failing(429, "soon"), failing(502)]

    assert Wiki(front.url).read("Page") is None

    first, until_the_date, *later = front.waits
    assert (first, 0 < until_the_date <= 100, later) == (7, True, [2, 5, 4])
    assert {each["User-Agent"].partition("/")[0] for each in front.requests} == {"chemprompt"}


@pytest.mark.parametrize(
    ("answers", "waits", "cause"),
    [
        ([failing(429)] * 4, [5, 20, 40], "HTTP 429"),
        ([failing(429, "3600")], [], "Try again in 3600 s"),
        ([failing(503)] * 4, [1, 2, 4], "cannot be reached .HTTP 503"),
        ([(200, {}, "<b>Warning</b>: {}")], [], "not the API's JSON"),
        ([(200, {}, '{"errors": [{"code": "no", "text": "Not now."}]}')], [], "Not now"),
    ],
)
def test_a_fault_that_lasts_is_named(front, answers, waits, cause):
    front.answers = [EMPTY_WIKI, *answers]
    with pytest.raises(ProviderError, match=cause):
        Wiki(front.url).read("Page")
    assert front.waits == waits


def test_a_server_that_turns_every_request_away_is_not_taken_for_a_wrong_address(front):
    front.answers = [failing(403)] * 4
    with pytest.raises(ProviderError, match="HTTP 403"):
        Wiki(front.url)


def test_a_redirect_is_followed_only_on_the_named_host_and_never_with_a_form(front):
    front.answers = [(301, {"Location": "/wiki/api.php?action=query"}, "")]
    wiki = Wiki(front.url.replace("//", "//me:p%40ss@"))
    assert str(wiki) == front.url.replace("//", "//***@") + "/wiki/api.php"

    front.answers = [(307, {"Location": "/elsewhere/api.php"}, "")]
    with pytest.raises(InputError, match=r"redirects to .*/elsewhere/api\.php"):
        wiki.log_in("Curator@bot", "password")
    assert [each["Authorization"] for each in front.requests] == ["Basic bWU6cEBzcw=="] * 3

    # The same server, under another name.
    front.answers = [(301, {"Location": f"http://localhost:{front.server_port}/api.php"}, "")] * 4
    with pytest.raises(InputError, match="redirects to http://localhost"):
        Wiki(front.url)
    assert {each["Host"] for each in front.requests} == {f"127.0.0.1:{front.server_port}"}
