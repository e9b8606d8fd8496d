import dspy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chemwiki.prompt_page import split_page
from metrics.matching.cells import Rules
from metrics.scoring.scorer import Scorer
from programs.contract import contract
from programs.metric import ExtractionMetric
from programs.page import DEFAULT_TASK, Page, WorkedExample, seed_page
from programs.signature import build_schema, untyped
from tests.builders import ELECTRO, HOST_GUEST, PHOTO, prose, publication, score_reply
from topics.profile import Column, Profile

AWKWARD = [
    "[TASK]",
    "[SYSTEM-LIKE INSTRUCTIONS]",
    "```",
    "[RULES]",
    DEFAULT_TASK,
    "\n",
    "\n\n",
    " ",
]
TEXT = st.lists(st.sampled_from([*AWKWARD, "- a", "CB[7]", "µ"]), max_size=6).map(
    lambda pieces: "x" + "".join(pieces)
)
EXAMPLES = st.builds(WorkedExample, TEXT, st.tuples(st.fixed_dictionaries({"host": TEXT})))


@given(
    rules=st.lists(TEXT, max_size=2).map(tuple),
    examples=st.lists(EXAMPLES, max_size=2).map(tuple),
    layout=st.sampled_from([{}, {"examples_in": "task"}, {"rules_last": True}]),
)
def test_an_exported_page_comes_apart_and_goes_together_to_the_same_bytes(rules, examples, layout):
    text = seed_page(HOST_GUEST).edited(rules=rules, examples=examples, **layout).render()

    page = Page.read(text, HOST_GUEST)

    assert (len(page.rules), len(page.examples)) == (len(rules), len(examples))
    assert page.render() == page.edited(verbatim=None).render() == text
    assert contract(HOST_GUEST) in split_page(text).system


@pytest.mark.parametrize(
    "rewrite", ["Only a table.", "[TASK]\nOnly a table.", "[REPLY FORMAT]\nAny."]
)
def test_no_rewrite_removes_the_contract(rewrite):
    text = seed_page(PHOTO).with_instructions(rewrite).render()

    assert text.count("[REPLY FORMAT]") == 1
    assert contract(PHOTO) in text


@pytest.mark.parametrize("profile", [PHOTO, ELECTRO, HOST_GUEST], ids=lambda p: p.topic)
def test_a_seed_asks_for_every_section_and_column(profile):
    text = seed_page(profile).render()

    assert all(f"== {name} ==" in text for name in profile.required_sections)
    assert f"\n{','.join(profile.by_name)}\n" in text


def test_a_seed_asks_for_the_units_that_the_wiki_stores():
    assert "for CO; a number in min-1" in contract(PHOTO)
    assert "of the host; a number in µM" in contract(HOST_GUEST)


def test_the_wikis_own_pages_stay_whole_when_they_are_extended(shared):
    for path in [*shared.glob("wikischema/MediaWiki/*"), *shared.glob("draft-prompts/*")]:
        text = path.read_text()
        page = Page.read(text, PHOTO)
        before, after = split_page(text), split_page(page.edited(rules=("One more.",)).render())

        assert page.render() == text
        assert (after.task, after.system.startswith(before.system)) == (before.task, True)


def test_the_row_model_keeps_wiki_names_and_bad_cells():
    names = ["cat conc", "cat-conc", "λexc", "model_config", "_x", "2nd", "cat_conc", "yield"]
    schema = build_schema(
        Profile(topic="t", columns=tuple(Column(name=n, kind="number") for n in names))
    )
    row = dict(zip(names, ["lots", 5, ">420", "a", "b", "c", "d", "e"], strict=True))

    assert untyped(schema.typed([row])) == (row | {"cat-conc": "5"},)
    assert list(schema.row.model_fields) == [
        *("cat_conc_2", "cat_conc_3", "λexc", "model_config_", "x", "column_2nd", "cat_conc"),
        "yield_",
    ]
    assert list(schema.json_schema["properties"]["experiments"]["items"]["properties"]) == names
    assert schema.signature.output_fields["experiments"].annotation == list[schema.row]
    assert list(schema.signature.input_fields) == ["paper"]


def test_the_metric_gives_a_score_with_feedback(tmp_path):
    gold = [{"catalyst": "FeTPP", "Turnover_frequency__CO": "2"}]
    reply = prose(PHOTO) + "```csv\ncatalyst,Turnover_frequency__CO\nFeTPP,120\n```"
    paper = tmp_path / "p.txt"
    paper.write_text("We begin. FeTPP reached a TOF of 120 h-1. We end.")
    metric = ExtractionMetric(Scorer(Rules(PHOTO)), [publication(gold, paper=paper)])
    example = dspy.Example(paper="p")

    result = metric(example, build_schema(PHOTO).prediction(score_reply(gold, reply).answer))

    assert result.score == 0.5
    assert "60 times too large" in result.feedback
    assert result.feedback.endswith("The paper says: FeTPP reached a TOF of 120 h-1.")
    assert metric(example, None).score == 0


def feedback_on(tmp_path, text, gold, reply):
    paper = tmp_path / "p.txt"
    paper.write_text(text)
    metric = ExtractionMetric(Scorer(Rules(HOST_GUEST)), [publication(gold, paper=paper)])
    answer = score_reply(gold, f"```csv\nguest,ka\n{reply}\n```", HOST_GUEST).answer
    return metric(dspy.Example(paper="p"), build_schema(HOST_GUEST).prediction(answer)).feedback


def test_feedback_quotes_whole_passages_for_missed_and_for_spurious_rows(tmp_path):
    missed = f"For urea, {'after long and careful work, ' * 12}Ka is 412 M^-1."
    table = "Guest | Ka (M^-1)\ng1 | 17\ng2 | 950"
    text = f"On urea and g2\n{missed}\n{table}"
    gold = [{"guest": "urea", "ka": "412"}, {"guest": "g1", "ka": "17"}]

    lines = feedback_on(tmp_path, text, gold, "g1,17\ng2,950")

    assert lines.endswith(
        f"The paper says: {missed}\nThe reply, unlike the gold, took: Guest | Ka (M^-1)\ng2 | 950"
    )


def test_feedback_is_bounded_by_choosing_passages(tmp_path):
    sentences = [f"Guest g{n}, {'as we saw, ' * 40}has {n}01 M^-1." for n in range(1, 30)]
    gold = [{"guest": f"g{n}", "ka": f"{n}01"} for n in range(1, 30)]

    lines = feedback_on(tmp_path, " ".join(sentences), gold, "").splitlines()

    quoted = [line.removeprefix("The paper says: ") for line in lines if "as we saw" in line]
    assert quoted == sentences[:3]
