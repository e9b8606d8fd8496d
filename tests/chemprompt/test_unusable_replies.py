"""Papers that a provider refuses or never answers."""

from pathlib import Path

import pytest

import chemprompt
from tests.model_server import Answer, Failure

pytestmark = pytest.mark.usefixtures("blank_figures")

FILTERED = Failure(400, "This content was flagged for possible biological risk.", code="bio_policy")
HELPFUL = "Mind the constants."


@pytest.fixture
def helped(study):
    """Settings under which a search wins with one candidate."""
    study.helps = HELPFUL
    Path("variants.yaml").write_text(f"- Extract the table. {HELPFUL}")
    return study.settings(
        variants="variants.yaml", iterations=1, retries=0, max_calls=70, concurrency=4
    )


def failing(study, failure, fails):
    study.server.respond = lambda r: failure if fails(study.paper_in(r), r) else study.respond(r)


@pytest.mark.parametrize("failure", [Failure(504), FILTERED], ids=["timeout", "filter"])
def test_a_verdict_on_the_papers_that_suit_the_winner_is_not_exported(study, cli, helped, failure):
    failing(study, failure, lambda paper, request: paper in (2, 5) and HELPFUL in request.text)

    result = chemprompt.run(**helped)
    exported = cli("export", run=result.run_dir, wiki="wikischema")

    assert result.test.interval[0] > 0
    assert (result.verdict, result.test.final, result.refused) == ("no_evidence", False, {})
    assert exported.status == 1 and not Path("wikischema").exists()
    assert "not final: the test lacks 2 papers (p02, p05)" in " ".join(exported.err.split())


@pytest.mark.parametrize(
    "changes", [{}, {"folds": 2, "max_calls": 150}, {"optimizer": "copro", "max_calls": 45}]
)
def test_a_paper_that_is_always_refused_is_left_out_and_named(study, cli, helped, changes):
    failing(study, FILTERED, lambda paper, request: paper in (3, 4, 5))

    finished = cli("run", "--json", **helped | changes)

    result = finished.json
    assert (finished.status, result["status"], result["test"]["final"]) == (0, "finished", True)
    assert {"p04", "p05"} <= result["refused"].keys() <= {"p03", "p04", "p05"}
    assert result["search"]["seed"]["f1"] == result["test"]["seed"]["f1"] == 0.8
    assert result["verdict"] == ("no_evidence" if "optimizer" in changes else "better")
    summary = Path(result["run_dir"], "summary.md").read_text()
    assert "left out for every page" in summary and "p04, p05" in summary


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (FILTERED, "biological risk"),
        (Answer(""), "was empty"),
        (Answer("", cut_off=True, usage=(1000, 4000)), "hidden reasoning"),
    ],
)
def test_a_model_that_gives_nothing_usable_is_stopped_at_once(study, cli, reply, cause):
    study.server.respond = lambda request: reply

    finished = cli("run", **study.settings())

    assert (finished.status, len(study.server.requests)) == (3, 4)
    assert cause in finished.err and "larger budget" not in finished.out


def test_empty_first_replies_do_not_stop_the_same_command_for_ever(study, cli):
    study.server.respond = lambda request: Answer("")
    stopped = cli("evaluate", **study.settings(limit=6))
    study.server.respond = study.respond

    assert (stopped.status, cli("evaluate", **study.settings(limit=6)).status) == (3, 0)


def test_refusals_do_not_stop_an_extraction_that_has_worked_before(study, cli):
    texts, settings = study.folder / "texts", study.settings(out="out")
    for path in sorted(texts.iterdir())[6:]:
        path.unlink()
    cli("extract", texts, **settings | {"max_calls": 1})
    study.server.respond = lambda request: FILTERED

    again = cli("extract", texts, **settings)

    assert len(study.server.requests) == 6 and "no usable reply" not in again.err
