"""What `factorial` mines, measures and keeps."""

import json
import re
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from random import Random

import pytest

from goldsets.goldset import load_gold_set
from metrics.grounding.index import PaperIndex
from optimizers.guards import GoldValues
from optimizers.proposing.edits import columns_named, rule
from optimizers.strategies.factorial.design import halves
from optimizers.strategies.factorial.diagnosis import Diagnosis, gold_doubts
from optimizers.strategies.factorial.effects import Effects, Pair
from optimizers.strategies.factorial.rules import RuleMiner
from optimizers.strategies.factorial.seed_edits import deletions
from optimizers.strategies.factorial.typical import Typical
from programs.page import Page, WorkedExample, seed_page
from tests.builders import HOST_GUEST, LEXICON, PHOTO, publication, score_rows
from tests.study import row

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]

COLUMNS = [f"c{n}" for n in range(12)]


def edit(name, *columns):
    return rule("test", name, "", 1.0, *columns)


def test_the_design_is_orthogonal_and_only_edits_on_different_columns_share_a_contrast():
    edits = [*map(edit, "wxyz"), *(edit(f"{c}{n}", c) for c in COLUMNS[:6] for n in (1, 2))]

    design = halves(edits, 8, Random(0))

    signs = {e: [1 if e in half else -1 for half in design] for e in edits}
    overlap = {
        (a, b): abs(sum(x * y for x, y in zip(signs[a], signs[b], strict=True)))
        for a, b in combinations(edits, 2)
    }
    assert set(overlap.values()) == {0, 8}
    assert all(a.columns != b.columns for (a, b), shared in overlap.items() if shared)


def noisy_pairs(edits, true, random):
    for _ in range(3):
        for half in halves(edits, 8, random):
            signs = {e: 1 if e in half else -1 for e in edits}
            luck = random.gauss(0, 0.07) + (0.6 if random.random() < 0.06 else 0)
            aimed = {e.columns[0]: signs[e] * true.get(e, 0) for e in edits if e.columns}
            gaps = {c: aimed.get(c, 0) + luck + random.gauss(0, 0.15) for c in COLUMNS}
            yield Pair(signs, dict.fromkeys(COLUMNS, 1 / 12), gaps)


def test_twelve_edits_are_told_apart_on_24_papers_though_the_noise_exceeds_every_effect():
    edits = [edit(column, column) for column in COLUMNS]
    true = {edits[0]: 0.4, edits[1]: -0.3}

    effects = Effects(edits, list(noisy_pairs(edits, true, Random(0))))

    for each in edits:
        low, high = effects.of(each).interval
        assert low < true.get(each, 0) / 12 < high < low + 0.06
    assert effects.on_columns(edits[0]) == pytest.approx(0.4, abs=0.08)
    assert effects.of(edits[0]).interval[0] > 0 > effects.of(edits[1]).interval[1]


def test_edits_without_effect_seldom_seem_to_have_one():
    edits = [*(edit(column, column) for column in COLUMNS[:8]), *map(edit, "wxyz")]
    found = (Effects(edits, list(noisy_pairs(edits, {}, Random(n)))) for n in range(30))

    intervals = [effects.of(each).interval for effects in found for each in edits]

    assert sum(not low < 0 < high for low, high in intervals) <= 0.05 * len(intervals)


def test_a_pair_splits_the_difference_in_f1_by_column():
    gold = [{"catalyst": "Fe-1", "cat conc": "5", "pH": "7"}, {"catalyst": "Co-2", "pH": "9"}]
    a = score_rows(gold, [{"catalyst": "Fe-1", "cat conc": "9", "irr time": "2"}])
    b = score_rows(gold, gold[:1])

    pair = Pair.of({}, a, b)

    assert pair.difference == pytest.approx(b.counts.f1 - a.counts.f1)
    assert min(pair.gaps["cat conc"], pair.gaps["pH"], pair.gaps["irr time"]) > 0


TRAIN = [
    publication(
        [
            {"catalyst": "Re-bpy", "cat conc": "50", "PS conc": "1", "λexc": "400-700"},
            {"catalyst": f"Fe-{n}", "cat conc": "50", "PS conc": "2", "λexc": "400-700"},
        ],
        name=f"p{n}",
        doi=f"10.0/{n}",
    )
    for n in range(3)
]
FIRST, SECOND = TRAIN[0].rows


@pytest.mark.parametrize(
    ("reply", "mined"),
    [
        ([FIRST | {"cat conc": "0.05"}, SECOND], "Convert cat conc to µM: 1 mM is 1000 µM."),
        ([FIRST | {"pH": "7"}, SECOND], "Leave pH empty."),
        ([FIRST | {"cat conc": ""}, SECOND], "Most rows have a value for cat conc."),
        ([FIRST | {"λexc": "550"}, SECOND], "In λexc, keep a range as low-high"),
        ([FIRST | {"PS conc": "1-3"}, SECOND], "Write PS conc as one number"),
        ([FIRST | {"catalyst": "complex 1"}, SECOND], "write catalyst as: Re-bpy."),
        ([FIRST], "Rows of one paper mostly differ in catalyst and PS conc."),
        ([FIRST, SECOND, {"PS": "dye"}], "Write no row without a value for cat conc."),
    ],
)
def test_each_kind_of_error_suggests_its_own_rule_and_no_other(reply, mined):
    diagnosis = Diagnosis([score_rows(TRAIN[0].rows, reply)], set())

    [found] = RuleMiner(diagnosis, TRAIN, PHOTO)

    assert mined in found.text
    assert found.headroom > 0


@pytest.mark.parametrize(
    ("printed", "doubted"), [("It was 50 mM.", True), ("It was 0.05 mM.", False), ("", False)]
)
def test_the_gold_is_doubted_only_where_the_paper_sides_with_the_reply(printed, doubted):
    score = score_rows([FIRST], [FIRST | {"cat conc": "50000"}])

    doubts = dict(gold_doubts(score, PaperIndex([printed], LEXICON), PHOTO))

    assert list(doubts) == [("p", "cat conc")] * doubted


def test_a_fault_of_the_gold_is_reported_and_not_learnt(study):
    for number in (0, 3, 6, 9):
        gold = json.loads(study.gold(number).read_text())
        gold["experiments"][0]["ka"] += "000"
        study.gold(number).write_text(json.dumps(gold))
    study.helps = "Manuscript"

    result, _ = study.search()

    assert sorted(doubt[:7] for doubt in result.search.gold_doubts) == [
        f"p{number:02}, ka" for number in (0, 3, 6, 9)
    ]
    assert (result.search.edits, result.winner) == ([], result.seed)
    assert result.search.stopped == "no edit was left to try"


def test_the_harmful_paragraph_goes_and_the_summary_says_why(study, cli):
    harmful, needed = "Never report ka.", "Name the guest in full."
    Path("seed.wiki").write_text(f"Extract a table.\n\n{harmful}\n\n{needed}\n")

    def respond(request):
        if (paper := study.paper_in(request)) is None:
            return "Write each guest in capitals only."
        cells = row(paper) | {"ka": ""} if harmful in request.text else row(paper)
        if needed not in request.text or "in capitals" in request.text or paper % 4 == 0:
            cells["guest"] = "an amine"
        return f"```csv\nhost,guest,ka\n{','.join(cells.values())}\n```"

    study.server.respond = respond

    settings = study.settings(optimizer="factorial", prompt_file="seed.wiki", max_calls=130)

    result = cli("run", "--json", **settings).json

    edits = {(e["kind"], e["text"]): e for e in result["search"]["edits"]}
    assert result["verdict"] == "better"
    assert [key for key, e in edits.items() if e["fate"] == "kept"] == [
        ("reply format", "the generated reply format"),
        ("deletion", harmful),
    ]
    # It brings 0.2 where the guest is right, and 0.27 where it is wrong.
    assert edits["deletion", harmful]["effect"] == pytest.approx(0.235, abs=0.05)
    assert edits["deletion", needed]["why"] == "it did harm"
    assert edits["proposed", "Write each guest in capitals only."]["fate"] == "rejected"
    summary = Path(result["run_dir"], "summary.md").read_text()
    assert f"| deletion: {needed} | " in summary
    assert harmful not in Path(result["run_dir"], "prompt.wiki").read_text()


def test_a_rule_that_mends_its_column_and_spoils_the_others_is_not_kept(study):
    def respond(request):
        if (paper := study.paper_in(request)) is None:
            return ""
        spoilt = {"host": "some host", "guest": "an amine"}
        cells = row(paper) | (spoilt if "Look for ka" in request.text else {"ka": ""})
        return f"```csv\nhost,guest,ka\n{','.join(cells.values())}\n```"

    study.server.respond = respond

    result, _ = study.search(examples=False)

    [mending] = [each for each in result.search.edits if each.columns == ["ka"]]
    assert mending.effect < -0.2 < 0 < mending.effect_on_columns
    assert result.winner == result.seed


def test_a_users_page_is_tried_with_the_reply_format_alone(study):
    Path("seed.wiki").write_text("Extract a table.")
    study.helps = "[REPLY FORMAT]"

    result, _ = study.search(prompt_file="seed.wiki")

    assert result.verdict == "better"
    assert [each.kind for each in result.search.edits if each.fate == "kept"] == ["reply format"]


def test_a_sections_brief_is_never_deleted():
    page = Page.read(
        "Write.\n\n== Catalyst ==\nDescribe it.\n\nPraise the catalyst.\n\n"
        "== Investigation ==\n\nGive the catalyst.",
        PHOTO,
    )
    diagnosis = Diagnosis([score_rows([FIRST], [])], set())

    [deletion] = deletions(page, diagnosis, supplements=False)

    assert deletion.text == "Give the catalyst."
    assert deletion.change(page).task.endswith("Praise the catalyst.\n\n== Investigation ==")


@pytest.mark.parametrize("supplements", [True, False])
def test_a_ban_on_supplements_is_the_first_suspect_once_they_are_sent(supplements):
    ban = "Do NOT use a value from the supporting information."
    page = Page.read(f"Write.\n- Be brief. {ban} Give the catalyst.", PHOTO)
    diagnosis = Diagnosis([score_rows([FIRST, SECOND], [FIRST])], set())

    first = deletions(page, diagnosis, supplements=supplements)[0]

    assert (first.text == ban) == supplements


def test_a_column_gets_one_rule_on_its_presence_and_none_from_a_single_paper():
    def scored(number, **changes):
        gold = [FIRST, SECOND | {"pH": "7"}]
        score = score_rows(gold, [FIRST | changes, SECOND])
        return replace(score, publication=TRAIN[number])

    def mined(*scores):
        return [edit.kind for edit in RuleMiner(Diagnosis(scores, set()), TRAIN, PHOTO)]

    assert mined(scored(0, pH="9"), scored(1), scored(2)) == ["omitted column"]
    assert mined(scored(0), score_rows([FIRST], [FIRST])) == []


def test_a_column_is_not_found_inside_another_columns_name():
    assert columns_named("Give PS conc and the e-D.", PHOTO) == ("PS conc", "e-D")


@pytest.mark.parametrize(
    ("text", "leaks"),
    [
        ("Ka is about 2.7e6.", True),
        ("Write 2,700,000 for it.", True),
        ("The temperature is often 37.", True),  # The gold's 310.15 K, as a reply gives it.
        ("Call it Amide-7b.", True),
        ("Call the host CB[7].", False),
        ("1 mM is 1000 µM, and the guest is no host.", False),
        ("See Amide-7bis and C37.", False),
    ],
)
def test_a_papers_own_values_are_told_from_vocabulary(text, leaks):
    first = {"host": "CB[7]", "guest": "Amide-7b", "ka": "2700000", "temperature": "310.15"}
    papers = [publication([first], doi="a"), publication([{"host": "CB[7]", "guest": "guest"}])]

    assert GoldValues(papers, HOST_GUEST, "").stand_in(text) == leaks


def typical_among(tables):
    train = [publication(rows, f"p{n}", f"10.0/{n}") for n, rows in enumerate(tables)]
    pool = [WorkedExample(f"Passage {p.id}.", p.rows, p.id) for p in train]
    return Typical(train, HOST_GUEST, Random(0)).choose(pool)


def test_typical_examples_show_a_series_and_end_on_the_usual_row():
    series = [row(n) for n in (30, 31, 32)]

    chosen = typical_among([series, *([row(n)] for n in range(30))])

    assert [len(example.rows) for example in chosen].count(3) == 1
    assert len(chosen[-1].rows) == 1


@pytest.mark.parametrize(("named", "shown"), [(2, 0), (6, 6)])
def test_a_name_that_most_rows_lack_is_kept_out_of_the_examples(named, shown):
    rows = [{"ka": str(100 + n)} | ({"host": f"H{n}"} if n < named else {}) for n in range(8)]

    chosen = typical_among([[each] for each in rows])

    assert sum("host" in example.rows[0] for example in chosen) == shown


@pytest.mark.parametrize(("api", "examples_lead"), [("chat", True), ("responses", False)])
def test_where_the_page_leads_a_request_its_examples_come_before_the_rules(
    study, api, examples_lead
):
    _, folder = study.search(api=api, iterations=1)

    pages = [path.read_text() for path in (folder.path / "candidates").iterdir()]
    with_both = [page for page in pages if "[RULES]" in page and "[WORKED" in page]
    assert {page.index("[WORKED") < page.index("[RULES]") for page in with_both} == {examples_lead}


def test_a_set_of_examples_that_is_too_long_is_shortened_and_not_given_up(study):
    result, folder = study.search(max_growth=150)

    assert result.verdict == "better"
    assert 0 < folder.prompt.read_text().count("Excerpt:") < 4


def test_an_example_that_replies_copy_is_tried_for_dropping(study):
    def copying(request):
        example, reply = re.search(r"host,guest,ka\n(CB.+)", request.text), study.respond(request)
        is_paper = study.paper_in(request) is not None
        return reply.removesuffix("```") + f"{example[1]}\n```" if example and is_paper else reply

    study.helps = "Manuscript"
    seed = seed_page(load_gold_set(study.topic, study.data).profile)
    example = WorkedExample("CB[7] binds amine-99x with Ka = 14563 M-1.", (row(99),))
    Path("seed.wiki").write_text(seed.edited(examples=(example,)).render())
    study.server.respond = copying

    result, _ = study.search(prompt_file="seed.wiki", examples=False)

    [dropping] = [edit for edit in result.search.edits if edit.kind == "example dropped"]
    assert (dropping.fate, result.verdict) == ("kept", "better")
