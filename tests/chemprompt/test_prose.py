"""Prose similarity, with the real local model and through litellm."""

import json
from pathlib import Path

import pytest

import chemprompt
from tests.model_server import Failure
from tests.study import row

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]

GOLD = "The macrocycle binds the amine tightly in water."
TABLE = "```csv\nhost,guest,ka\n{host},{guest},{ka}\n```"


def prepare(study, prose, replies):
    Path("saved").mkdir()
    for number, reply in enumerate(replies):
        gold = json.loads(study.gold(number).read_text())
        study.gold(number).write_text(json.dumps(gold | {"prose": prose}))
        Path(f"saved/p{number:02}.txt").write_text(f"{reply}\n{TABLE.format(**row(number))}")


def score(study, **settings):
    return chemprompt.score("Binding", "saved", data=study.data, **settings)


@pytest.mark.usefixtures("embedded_model")
def test_the_local_model_tells_a_paraphrase_from_other_text(study):
    paraphrase = "In aqueous solution the amine is held strongly by the macrocyclic host."
    prepare(study, GOLD, [GOLD, paraphrase, "The football match was cancelled. " * 99, ""])

    same, close, far, none = (each.score for each in score(study).publications)

    assert (same, none) == pytest.approx((1, 0.9))
    assert close > 0.96
    assert far < 0.92
    assert score(study, embeddings=False).prose_similarity is None


@pytest.mark.usefixtures("embedded_model")
def test_without_a_key_the_local_model_stands_in(study, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    prepare(study, GOLD, [GOLD])

    report = score(study, embedding_model="openai/text-embedding-3-small")

    assert report.prose_similarity == pytest.approx(1)
    assert "local model instead" in report.warnings[0]


def test_hosted_embeddings_are_by_section_and_bought_once(study):
    prepare(study, {"Host": GOLD, "Guest": "An amine."}, [f"== Host ==\n{GOLD}"])
    settings = {"embedding_model": "openai/text-embedding-3-small", "api_base": study.server.url}

    assert score(study, **settings).prose_similarity == pytest.approx(0.5)
    assert score(study, **settings).prose_similarity == pytest.approx(0.5)
    assert [request.body["input"] for request in study.server.embedded] == [[GOLD]]


@pytest.mark.parametrize("optimizer", ["optuna", "mipro"])
def test_in_a_run_embeddings_cost_money_but_no_calls_and_their_failure_is_no_score(
    study, optimizer
):
    prepare(study, GOLD, [""] * 24)
    study.server.respond = lambda request: f"{len(request.text)} words.\n{study.respond(request)}"
    settings = study.settings(optimizer=optimizer, embedding_model="openai/text-embedding-3-small")

    result = chemprompt.run(**settings)

    assert 0 < result.test.winner.prose_similarity < 1
    assert result.calls == result.new_calls == len(study.server.requests)
    assert result.usd > result.calls * 0.0035 + 1e-9
    bought = len(study.server.embedded)
    study.server.embed = lambda text: (
        Failure(401) if len(study.server.embedded) > bought + 3 else [1, 2]
    )
    with pytest.raises(chemprompt.ProviderError, match="key was refused"):
        chemprompt.run(**settings, cache="another")
