"""No key or password in anything that is written or shown, wherever it was given."""

import base64
import json
import re
from pathlib import Path

import pytest

from chembase import secrets
from chembase.secrets import redacted, without_known_secrets
from chemprompt.reports.trackers.uploads import pack_run
from tests.model_server import Failure

MARK = "planted"
LOGIN = f"me:{MARK}-in-a-url"


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr(secrets, "_remembered", set())


def leaks(*texts):
    """Apart from the files in which the secrets were given."""
    files = [p for p in Path().rglob("*") if p.is_file() and p.suffix not in (".key", ".yaml")]
    places = {str(path): path.read_text(errors="replace") for path in files}
    places |= {text: text for text in texts}
    marks = MARK, base64.b64encode(LOGIN.encode()).decode()
    return [name for name, text in places.items() if any(mark in text for mark in marks)]


def give_environment(server, home, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", f"{MARK}-in-the-environment")
    return {"model": "anthropic/claude-sonnet-4-5"}


def give_key_file(server, home, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    (home / ".config/chemwiki").mkdir(parents=True)
    (home / ".config/chemwiki/openai.key").write_text(f"{MARK}-in-the-file")
    return {}


def give_model_list(server, home, monkeypatch):
    monkeypatch.setenv("GATE", f"{MARK}-by-name")
    headers = {"X-Auth": f'Bearer {MARK}-"nested"', "X-Token": "os.environ/GATE"}
    params = {"model": "openai/gpt-4o", "api_key": f"{MARK}-listed", "extra_headers": headers}
    entry = {"model_name": "own", "litellm_params": params}
    Path("m.yaml").write_text(json.dumps({"model_list": [entry]}))
    return {"model": "own", "models": "m.yaml"}


def give_api_base(server, home, monkeypatch):
    return {"api_base": server.url.replace("//", f"//{LOGIN}@"), "api": "chat"}


def give_served_llama(server, home, monkeypatch):
    url = server.root.replace("//", f"//{LOGIN}@")
    return {"model": f"local/{url}?api_key={MARK}-in-a-query"}


@pytest.mark.parametrize(
    "give", [give_environment, give_key_file, give_model_list, give_api_base, give_served_llama]
)
def test_a_server_that_repeats_every_secret_leaks_none(study, cli, home, monkeypatch, give):
    monkeypatch.setenv("CHEMPROMPT_WIKI_PASSWORD", f"{MARK}-for-the-wiki")
    settings = study.settings(optimizer="baseline", limit=6, retries=0, concurrency=1)
    settings |= give(study.server, home, monkeypatch)
    if not (is_named_by_its_url := give is give_served_llama):
        monkeypatch.setattr(
            "chemprompt.reports.recorder.draw_trend", lambda folder: None
        )  # It is slow.
    echoes = []

    def echo(request):
        keys = {k: v for k, v in request.headers.items() if re.search("(?i)auth|key|token", k)}
        echoes.append(f"{request.path} {keys} {MARK}-for-the-wiki")
        return echoes[-1] if len(echoes) == 1 else Failure(500, echoes[-1])

    study.server.respond = echo

    finished = [cli("run", "--json", **settings)]
    folder = Path(finished[0].json["run_dir"])
    if is_named_by_its_url:  # That name goes into plans, figures and reports.
        finished += [cli("run", *flag, plan=True, **settings) for flag in ([], ["--json"])]
        finished.append(cli("report", folder))
    del settings["optimizer"], settings["topic"]
    doctor = cli("doctor", probe=True, **settings)
    content = pack_run(folder, "project", Path("content"), with_text=True)

    assert {each.status for each in finished} == {0}
    assert "***" in doctor.out
    assert leaks(echoes[0].replace(f"{MARK}-for-the-wiki", ""))
    assert "***" in next(folder.glob("replies/*/*.txt")).read_text()
    assert leaks(repr(content), *(each.out + each.err for each in [*finished, doctor])) == []


def test_an_address_that_fails_is_shown_without_its_secrets(study, cli):
    url = study.server.root.replace("//", f"//{LOGIN}@") + f"/none?token={MARK}-in-a-query"
    gold = {"topic": study.topic, "data": study.data}

    finished = [
        cli("topic", "--json", wiki=url, **gold),
        cli("doctor", wiki=url, **study.settings()),
        cli("evaluate", model=f"local/{url}", **gold),
        cli("evaluate", model=f"local/http://me:{MARK}/x@127.0.0.1", **gold),
        cli("evaluate", **study.settings(api_base=f"{LOGIN}@127.0.0.1")),
        cli(
            "extract",
            "--json",
            study.folder / "texts",
            cluster=f"no://{LOGIN}@127.0.0.1",
            **study.settings(),
        ),
    ]

    assert 0 not in [each.status for each in finished]
    assert leaks(*(each.out + each.err for each in finished)) == []


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://me:p@ss@host/a", "https://***@host/a"),
        ("https://me:p/ss@host/a", "https://***@host/a"),
        ("https://host/a?sig=abc&v=1&Password=x", "https://host/a?sig=***&v=1&Password=***"),
        ("http://host:8080/a@b", "http://host:8080/a@b"),
        ("https://host/?key=a.b: no answer.", "https://host/?key=***: no answer."),
        ("Write key=value.", "Write key=value."),
    ],
)
def test_what_looks_like_a_secret_in_a_url_is_masked(text, shown):
    assert redacted(text) == shown


def test_a_reply_keeps_what_only_resembles_a_secret(monkeypatch):
    monkeypatch.setenv("SORT_KEY", "catalyst")
    reply = "catalyst,https://host/table?key=S1"

    assert without_known_secrets(reply) == reply


def test_an_inchikey_is_no_secret():
    cell = "InChIKey=ZOMNIUBKTOKEHS-UHFFFAOYSA-L"

    assert (
        redacted(f"{cell} from https://host/?apikey=abc") == f"{cell} from https://host/?apikey=***"
    )
