"""What the triage finds in the gold, and what a gain owes to values left out."""

import pytest

from chemwiki.importing.reply import Extraction
from goldsets.papers import Paper
from metrics.doubts.triage import Triage
from metrics.doubts.withheld import withheld
from metrics.grounding.indexes import PaperIndexes
from metrics.matching.cells import Rules
from metrics.scoring.scorer import Answer, Scorer
from tests.builders import LEXICON, PHOTO, publication

RULES = Rules(PHOTO, LEXICON)
TEXT = (
    "All runs were made under CO2.\n"
    "With Fe-1 at 0.05 mM, the TON was 412.\n"
    "With Fe-2 at 0.02 mM, the TON was 377."
)
TON = "Turnover_number__CO"
FIRST = {"catalyst": "Fe-1", "cat conc": "50", TON: "412"}
SECOND = {"catalyst": "Fe-2", "cat conc": "20", TON: "377"}
ELSEWHERE = {"catalyst": "Fe-1", "cat conc": "50", TON: "958"}


@pytest.fixture
def paper(tmp_path):
    def make(rows, name="p", supplement=None):
        (tmp_path / "main.txt").write_text(TEXT)
        (tmp_path / "si.txt").write_text(supplement or "")
        files = (Paper(tmp_path / "si.txt"),) if supplement else ()
        return publication(rows, name, paper=tmp_path / "main.txt", supplements=files)

    return make


def triage_of(*papers, supplements=False):
    return Triage(papers, RULES, PaperIndexes(LEXICON, supplements=supplements))


def scored(paper, *rows):
    return Scorer(RULES)(paper, Answer(Extraction(rows), "saved"))


def test_sound_gold_is_left_as_it_is(paper):
    sound = paper([FIRST, SECOND])
    triage, score = triage_of(sound), scored(sound, FIRST | {TON: "5"})

    assert (triage.report().unreachable, triage.report().rescaled) == ([], [])
    assert triage.reachable(score) is score


def test_a_row_of_the_supplement_is_unreachable_until_that_is_sent(paper):
    lost = ELSEWHERE | {TON: "1234"}
    gold = paper([FIRST, SECOND, ELSEWHERE, lost], supplement="With Fe-1 the TON was 958.")

    [found] = triage_of(gold).report().unreachable
    [with_si] = triage_of(gold, supplements=True).report().unreachable

    assert (found.rows, found.cells, found.in_supplement) == ([2, 3], 6, [2])
    assert (with_si.rows, with_si.in_supplement) == ([3], [])


@pytest.mark.parametrize(
    ("more", "f1"), [([], 1), ([ELSEWHERE], 1), ([ELSEWHERE | {TON: "1"}], 0.8)]
)
def test_an_unreachable_row_counts_on_neither_side_and_excuses_no_other(paper, more, f1):
    gold = paper([FIRST, SECOND, ELSEWHERE])

    assert triage_of(gold).f1([scored(gold, FIRST, SECOND, *more)]) == f1


def test_a_column_in_another_unit_is_found_and_rewards_neither_answer(paper):
    rows = [FIRST | {"cat conc": "0.05"}, SECOND | {"cat conc": "0.02"}]
    gold = paper(rows)
    triage = triage_of(gold)

    [found] = triage.report().rescaled

    assert (found.column, found.factor, found.cells) == ("cat conc", 0.001, 2)
    assert not triage.report().unreachable
    assert triage.f1([scored(gold, FIRST, SECOND)]) == triage.f1([scored(gold, *rows)]) == 1


def test_rows_that_the_paper_lacks_do_not_hide_a_factor(paper):
    absent = [ELSEWHERE | {"cat conc": conc, TON: f"95{conc[-1]}"} for conc in ("0.0731", "0.0917")]
    gold = paper([FIRST | {"cat conc": "0.05"}, SECOND | {"cat conc": "0.02"}, *absent])

    assert [each.factor for each in triage_of(gold).report().rescaled] == [0.001]


@pytest.mark.parametrize(("gas", "is_excused"), [("CO2", True), ("argon", False)])
def test_a_printed_value_in_a_skipped_column_is_a_gap_and_an_invented_one_an_error(
    paper, gas, is_excused
):
    skipped = paper([FIRST], "skipped")
    triage = triage_of(skipped, paper([FIRST | {"feedstock gas": "CO2"}], "filled"))

    f1 = triage.f1([scored(skipped, FIRST | {"feedstock gas": gas})])

    assert (f1 == 1) == is_excused


def test_a_value_in_the_wrong_column_is_no_gap(paper):
    gold = paper([FIRST])

    assert triage_of(gold).f1([scored(gold, FIRST | {"additives": "Fe-1"})]) < 1


def test_a_column_that_is_filled_in_some_rows_of_a_paper_follows_a_convention(paper):
    partly = paper([FIRST | {"feedstock gas": "CO2"}, SECOND], "partly")

    report = triage_of(paper([FIRST]), partly).report()

    assert "feedstock gas" not in [each.column for each in report.skipped]


def test_a_gain_is_put_down_to_printed_values_alone(paper):
    gold = paper([FIRST])
    before = scored(gold, FIRST | {"feedstock gas": "CO2", "pH": "7.7"})
    after = scored(gold, FIRST)

    found = withheld([before], [after], PaperIndexes(LEXICON), RULES)

    [value] = found.values
    assert (value.column, value.passage) == ("feedstock gas", "All runs were made under CO2.")
    assert found.f1_gain == pytest.approx(1 - 6 / 7)
    assert withheld([after], [before], PaperIndexes(LEXICON), RULES).f1_gain == 0
