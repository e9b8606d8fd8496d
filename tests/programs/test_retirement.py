"""Models come and go: results name the one that answered, and a retired one has its successor."""

import re
from datetime import date

import pytest

from chembase.errors import ProviderError
from programs.gateway.hosted.facts import borrowed_facts, retirement
from tests.manual import PAGES, ROOT
from tests.model_server import Answer, Failure
from tests.programs.calling import GPT, backend, call

PRICE_TABLE = "litellm==1.114.2", date(2026, 12, 29)
"""The pinned release, and the day on which its table was read."""
SHOWN_TO_USERS = [
    *PAGES,
    *ROOT.glob("docs/*.yaml"),
    *ROOT.glob("chemprompt/suites/shipped/*.yaml"),
    *ROOT.glob("chemprompt/**/*.py"),
]
# After a key that ends in `model`, or as provider/name. Prose may speak of an old model.
_NAMED = re.compile(
    r"""model(?:=|: | (?<=--model ))["']?([\w./,-]*\w)"""
    r"|\b((?:openai|anthropic|gemini|azure)/[\w.-]*\w)"
)


def retired_in(text):
    names = {n for match in _NAMED.findall(text) for n in "".join(match).split(",")}
    found = {name: retirement(borrowed_facts(name, "openai"), PRICE_TABLE[1]) for name in names}
    return sorted(name for name, retired in found.items() if retired and retired.is_past)


def test_no_page_suite_or_help_text_names_a_retired_model():
    found = {str(f.relative_to(ROOT)): retired_in(f.read_text("utf-8")) for f in SHOWN_TO_USERS}

    assert PRICE_TABLE[0] in (ROOT / "constraints.txt").read_text().split(), "Move the date too."
    assert {file: names for file, names in found.items() if names} == {}


def test_that_check_finds_a_model_however_it_is_named():
    text = (
        f"--model o3, `gemini/gemini-2.5-pro`. {{model: claude-sonnet-4-5}} model={GPT},o1 o4-mini"
    )

    assert retired_in(text) == ["claude-sonnet-4-5", "gemini/gemini-2.5-pro", "o1", "o3"]


@pytest.mark.parametrize(
    ("model", "today", "words"),
    [
        ("openai/gpt-4o", "2026-01-01", None),
        ("openai/gpt-4o", "2027-01-13", "will be retired on 2027-01-14. Its successor is openai/"),
        ("openai/gpt-4o", "2027-01-14", "was retired on 2027-01-14"),
        ("gemini/gemini-3.1-flash-lite-preview", "2027-06-01", "gemini/gemini-3.5-flash-lite."),
    ],
)
def test_notice_is_given_half_a_year_ahead_with_a_successor_that_is_served(model, today, words):
    found = retirement(borrowed_facts(model, "openai"), date.fromisoformat(today))

    assert words in found.warning(model) if words else found is None


O3 = "openai/o3 was retired on 2026-12-11. Its successor is openai/gpt-6.2-sol."


def test_doctor_warns_of_each_model_even_without_its_key(cli):
    findings = cli("doctor", "--json", model=GPT, cheap_model="openai/o3").json["findings"]

    assert [each["message"] for each in findings if each["severity"] == "warning"] == [O3]


@pytest.mark.parametrize(("name", "fix"), [("openai/o3", O3), ("openai/unlisted", "api=chat")])
def test_a_404_names_the_successor(server, name, fix):
    server.respond = lambda request: Failure(404, "It does not exist.", code="model_not_found")

    with pytest.raises(ProviderError, match=r"It does not exist\.") as failure:
        backend(server, name).answer(call())
    assert fix in failure.value.fix


def test_the_plan_warns_too(study, cli):
    plan = cli("run", "--plan", **study.settings(model="openai/o3"))

    assert O3 in " ".join((plan.out + plan.err).split())


def test_a_result_names_the_models_that_really_answered_also_from_the_store(study, cli):
    def respond(request):
        snapshot = "new" if study.server.requests[1:] else "old"
        return Answer(study.respond(request), changes={"model": f"sol-{snapshot}"})

    study.server.respond = respond
    settings = study.settings(model=GPT, limit=3, concurrency=1)

    bought, stored = cli("evaluate", "--json", **settings), cli("evaluate", **settings)

    assert bought.json["served_by"] == {GPT: ["sol-new", "sol-old"]}
    assert "mix several models: sol-new, sol-old." in " ".join(stored.out.split())
    # A paper that is read once is not written to the provider's cache.
    assert "prompt_cache_breakpoint" not in str([each.body for each in study.server.requests])
