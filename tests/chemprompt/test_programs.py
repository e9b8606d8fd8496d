"""The critic, context selection and routing, as settings of `evaluate` and `run`."""

import json
import re

import pytest

import chemprompt
from tests.model_server import Failure
from tests.study import FILLER, row

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]

STRONG, CHEAP = "gpt-4o", "gpt-4o-mini"
ROUTED = {"cheap_model": f"openai/{CHEAP}", "split": "test"}


def sentence(number):
    return f"CB[7] binds {row(number)['guest']} with Ka = {row(number)['ka']} M-1."


def table(cells):
    return f"```csv\nhost,guest,ka\n{','.join(cells.values())}\n```"


def script(study, critic=lambda n: (sentence(n), 0.9), cheap=lambda n: table(row(n))):
    def respond(request):
        number = study.paper_in(request)
        if "You check rows" in request.text:
            quote, confidence = critic(number)
            return json.dumps({"1": {"quote": quote, "confidence": confidence}})
        return cheap(number) if request.body["model"] == CHEAP else table(row(number))

    study.server.respond = respond


def asked_of(study, model):
    return sorted(study.paper_in(r) for r in study.server.requests if r.body["model"] == model)


def test_the_critic_is_believed_only_with_a_quote_from_the_paper(study, cli):
    opinions = {
        2: ("The affinity was beyond doubt.", 1.0),
        5: (sentence(5), 0.2),
        8: (FILLER[:60], 1.0),
    }
    script(study, critic=lambda n: opinions.get(n, (sentence(n), "80%")))

    report = chemprompt.evaluate(**study.settings(split="test", critic=0.6))

    reviews = {p.id: p.reviews[0] for p in report.publications}
    assert reviews["p02"].reason == "the quote is not in the paper"
    assert (reviews["p02"].claimed, reviews["p02"].confidence) == (1.0, 0)
    assert reviews["p05"].reason == "the critic's confidence is 0.2, below 0.6"
    assert reviews["p08"].confidence == 0
    assert (reviews["p11"].quote, reviews["p11"].page) == (sentence(11), 1)
    assert (report.flagged_rows, report.confidence) == (3, pytest.approx((0.2 + 5 * 0.8) / 8))
    assert (report.calls, report.f1) == (16, 1)
    shown = cli("evaluate", **study.settings(split="test", critic=0.6)).out
    assert re.search(r"Flagged rows +3", shown)


@pytest.mark.parametrize(
    ("reply", "confidence"),
    [
        ('Here:\n```json\n{"1": {"confidence": 90, "quote": "%s"}}\n```', 0.9),
        ('{"1": {"quote": "%s \\mathrm{}", "confidence": "0.7"}, "2": {"quote": "cut', 0.7),
        ('{"rows": [{"row": 1, "quote": "%s", "confidence": 0.8}]}', 0.8),
        ('[{"quote": "%s", "confidence": 1}, {"quote": "", "confidence": 0}]', 0),
        ('{"2": {"quote": "%s", "confidence": 1}}', 0),
        ('{"1": {"quote": "%s", "confidence": NaN}}', 0),
        ('{"1": {"quote": "%s", "confidence": "high"}}', 0),
        ("I cannot tell whether %s", 0),
        ("{'1': {'quote': '%s', confidence: 0.8,},}", 0.8),
        ('{"1": {"quote": "%s", "confidence": <0.9}}', 0),
        ('{"1": {"quote": "%s", "confidence": 1 of 10}}', 0),
        ('{"1": {"quote": "%s", "confidence": 1', 0),
    ],
)
def test_a_critic_that_strays_from_the_form_never_stops_the_work(study, reply, confidence):
    study.server.respond = lambda request: (
        reply % sentence(2) if "You check rows" in request.text else table(row(2))
    )

    report = chemprompt.evaluate(**study.settings(split="test", limit=1, critic=True))

    assert (report.confidence, report.flagged_rows) == (confidence, int(not confidence))


def test_evaluate_takes_its_page_from_the_wiki(study, tmp_path):
    (tmp_path / "w" / "MediaWiki").mkdir(parents=True)
    (tmp_path / "w" / "MediaWiki" / "Prompt_import_Binding.wiki").write_text("As it is live.")

    chemprompt.evaluate(**study.settings(limit=1, wiki="w", prompt_page="true"))

    assert study.server.requests[0].text.strip().endswith("As it is live.")


def test_the_critics_calls_count_against_the_budget(study, cli):
    script(study)

    refused = cli("evaluate", **study.settings(split="test", critic=0.5, max_calls=15))

    assert (refused.status, study.server.requests) == (2, [])
    assert "needs up to 16 calls" in refused.err


def test_a_cheap_answer_is_kept_only_if_it_passes_every_check(study):
    faults = {
        2: table(row(2) | {"ka": "-5"}),
        5: table(row(5) | {"ka": "77777"}),
        8: "No table today.",
        11: Failure(503),
    }
    script(
        study,
        critic=lambda n: (sentence(n), 0.1 if n == 14 else 0.9),
        cheap=lambda n: faults.get(n, table(row(n))),
    )

    report = chemprompt.evaluate(**study.settings(**ROUTED, audit_share=0, critic=0.5, retries=0))

    decisions = {d.publication: d for d in report.routing.decisions}
    assert {name: d.reasons[0].split(":")[0] for name, d in decisions.items() if d.reasons} == {
        "p02": "sanity",
        "p05": "grounding",
        "p08": "form",
        "p11": "the cheap model failed",
        "p14": "confidence",
    }
    assert (report.routing.accepted, report.routing.escalated, report.f1) == (3, 5, 1)
    assert [call.model for call in decisions["p17"].calls] == [f"openai/{CHEAP}"]
    # Four papers cost two replies of 1,000 tokens, and four cost one.
    assert report.input_tokens == 1500


def test_a_cheap_model_that_agrees_in_its_audits_answers_the_rest(study):
    script(study)

    routing = chemprompt.evaluate(**study.settings(**ROUTED)).routing

    assert (routing.audited, routing.accepted, routing.trusted) == (3, 5, True)
    assert (len(asked_of(study, STRONG)), len(asked_of(study, CHEAP))) == (3, 8)
    assert routing.strong_calls_saved == 5 / 8


def test_a_cheap_model_that_fails_its_audits_is_never_believed(study, cli):
    """Its answers are sane and grounded, so only the strong model can show what they lack."""
    script(study, cheap=lambda n: table(row(n) | {"guest": "", "ka": ""}))

    report = chemprompt.evaluate(**study.settings(**ROUTED))

    routing = report.routing
    assert (routing.disagreements, routing.distrusted, routing.accepted) == (3, 5, 0)
    assert {d.agreement for d in routing.decisions} == {0.5, None}
    assert (len(asked_of(study, CHEAP)), report.f1) == (3, 1)
    assert "no longer trusted" in " ".join(cli("evaluate", **study.settings(**ROUTED)).out.split())


def test_a_run_records_its_programs_and_is_scored_again_as_it_was_routed(study, cli):
    script(study, cheap=lambda n: table(row(n) | ({"ka": "-5"} if n == 2 else {"guest": ""})))
    settings = study.settings(optimizer="baseline", critic=0.5, context="shadow", audit_share=0)

    result, _ = study.search(**settings, cheap_model=ROUTED["cheap_model"])

    test = result.test
    assert (test.routing.accepted, test.routing.escalated) == (7, 1)
    assert (test.winner.confidence, test.winner.flagged_rows) == (pytest.approx(0.9), 0)
    assert (test.reviews["p02"][0].quote, test.context.recall) == (sentence(2), 1)
    again = chemprompt.score(run=result.run_dir)
    assert (again.f1, again.input_tokens) == (test.winner.f1, test.winner.input_tokens)
    assert again.f1 < 1
    exported = cli("export", result.run_dir, wiki="wikischema", force=True)
    assert "The wiki can run neither context selection nor routing" in exported.err


def test_a_search_with_a_critic_reports_confidence_and_leaves_room_for_its_test(study):
    script(study)

    result, folder = study.search(optimizer="optuna", critic=0.5, limit=9, max_calls=30)

    assert (result.status, result.test.unscored, result.calls <= 30) == ("finished", {}, True)
    first, *_, last = folder.read_metrics()
    assert (first["split"], first["confidence"], first["flagged_rows"]) == (
        "validation",
        "0.9",
        "0",
    )
    assert (last["split"], last["confidence"]) == ("test", "0.9")


def test_a_selection_is_sent_in_place_of_the_paper_but_not_in_shadow(study, cli):
    for path in (study.folder / "texts").iterdir():
        path.write_text(path.read_text() + f"\n{FILLER}" * 6)
    script(study)
    settings = study.settings(split="test", limit=1)

    shadow = chemprompt.evaluate(**settings, context="shadow")
    selected = chemprompt.evaluate(**settings, context="selected")

    whole, part = (request.text for request in study.server.requests)
    assert (sentence(2) in part, "[…]" in part, "[…]" in whole) == (True, True, False)
    assert part.count("overnight") < 0.4 * whole.count("overnight")
    assert shadow.context == selected.context
    assert (selected.context.recall, selected.context.gold_values) == (1, 3)
    assert chemprompt.evaluate(**settings).context is None
    alone = cli("context", study.topic, "--json", data=study.data, split="test", limit=1)
    assert alone.json == selected.context.model_dump()


def test_the_critic_names_the_cells_that_it_doubts(study):
    opinion = {"quote": sentence(2), "wrong": "KA, colour", "note": "It has 5.", "confidence": 0.1}
    study.server.respond = lambda request: (
        json.dumps({"1": opinion}) if "You check rows" in request.text else table(row(2))
    )

    report = chemprompt.evaluate(**study.settings(split="test", limit=1, critic=True))

    [review] = report.publications[0].reviews
    assert (review.columns, review.reason) == (["ka"], "the critic doubts ka (It has 5)")
