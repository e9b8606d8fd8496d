from dataclasses import replace

import pytest

from metrics.matching.cells import ErrorClass, Rules
from metrics.matching.headroom import headrooms
from metrics.matching.tables import Counts
from metrics.scoring.feedback import feedback
from metrics.scoring.scorer import Answer, Objective, Scorer
from tests.builders import ELECTRO, HOST_GUEST, PHOTO, prose, publication, score_reply, score_rows
from topics.names import Lexicon

GOLD = [{"catalyst": "FeTPP", "cat conc": "50"}]
TABLE = "```csv\ncatalyst,cat conc\nFeTPP,50\n```"


def test_rows_are_paired_for_the_most_matches_where_greedy_is_misled():
    gold = [{"PS": "a", "e-D": "b"}, {"PS": "a", "pH": "7", "H-D": "c"}]
    extracted = [{"PS": "a", "e-D": "b", "pH": "7", "H-D": "c"}, {"e-D": "b"}]

    assert score_rows(gold, extracted).counts == Counts(4, 5, 5)
    assert score_rows(gold, extracted, matching="greedy").counts == Counts(2, 5, 5)


@pytest.mark.parametrize(("ratio", "matches"), [("1:4", 3), ("4:1", 2)])
def test_solvents_are_compared_as_a_mixture(ratio, matches):
    gold = [{"solvent A": "MeCN", "solvent B": "water", "solvent-ratio": "80:20"}]
    swapped = [{"solvent A": "H2O", "solvent B": "acetonitrile", "solvent-ratio": ratio}]

    assert score_rows(gold, swapped).counts == Counts(matches, 3, 3)


def test_a_molecule_page_counts_only_once_its_names_are_known():
    gold, extracted = (
        [{"catalyst": "Molecule:100007", "pH": "7"}],
        [{"catalyst": "FeTPP", "pH": "7"}],
    )
    known = Lexicon([["Molecule:100007", "iron porphyrin"], ["FeTPP", "Iron porphyrin"]])

    assert score_rows(gold, extracted).counts == Counts(1, 1, 1)
    assert score_rows(gold, extracted, lexicon=known).counts == Counts(2, 2, 2)


def test_an_unlabelled_column_counts_on_neither_side():
    answer = score_rows(GOLD, [GOLD[0] | {"pH": "7"}]).answer

    score = Scorer(Rules(PHOTO))(publication(GOLD, unlabelled=frozenset({"pH"})), answer)

    assert score.counts == Counts(2, 2, 2)


@pytest.mark.parametrize(
    ("extracted", "error", "reason"),
    [
        ([], ErrorClass.MISSING_ROW, "no row answers"),
        ([*GOLD, {"pH": "7"}], ErrorClass.EXTRA_ROW, "no such experiment"),
        ([{"catalyst": "FeTPP"}], ErrorClass.OMITTED_CELL, "left empty"),
        ([GOLD[0] | {"pH": "7"}], ErrorClass.SPURIOUS_CELL, "no value here"),
        ([GOLD[0] | {"cat conc": "0.05"}], ErrorClass.WRONG_SCALE, "1000 times too small"),
        ([GOLD[0] | {"cat conc": "3000"}], ErrorClass.WRONG_VALUE, "differs by more than 10%"),
        ([GOLD[0] | {"cat conc": "50 mg"}], ErrorClass.WRONG_DIMENSION, "something else"),
        ([{"PS": "FeTPP", "cat conc": "50"}], ErrorClass.SHIFTED_COLUMN, "stands under PS"),
        ([GOLD[0] | {"catalyst": "FeTPPCl"}], ErrorClass.NAMING, "not a known name"),
        ([GOLD[0] | {"cat conc": "70"}], ErrorClass.WRONG_VALUE, "more than 10%"),
    ],
)
def test_each_miss_has_a_class_whose_mending_gives_a_perfect_table(extracted, error, reason):
    score = score_rows(GOLD, extracted)

    [headroom] = [each for each in headrooms(score.cells) if each.column is None]
    assert headroom.error == error
    assert score.counts.f1 + headroom.gain == pytest.approx(1)
    assert reason in feedback(score)


def test_a_perfect_reply_scores_one_and_one_without_prose_cannot_win():
    assert score_reply(GOLD, prose(PHOTO) + TABLE).score == 1
    assert score_reply(GOLD, TABLE).score == pytest.approx(1 / 7)
    assert "== Catalyst == has no real content" in feedback(
        score_reply(
            GOLD,
            prose(PHOTO).replace(
                "This is what the paper says about catalyst.", "<some words go in here>"
            )
            + TABLE,
        )
    )


def test_an_unreadable_reply_scores_zero_and_says_why():
    score = score_reply(GOLD, prose(PHOTO) + TABLE.removesuffix("```"))

    assert score.score == 0
    assert {cell.verdict.error for cell in score.cells} == {ErrorClass.UNREADABLE_REPLY}
    assert "never closed" in feedback(score)


def test_the_objective():
    table = "```csv\ncatalyst,cat conc,PS conc,irr time\nFeTPP,50,2 mg,-1\n```"
    extraction = score_reply(GOLD, prose(PHOTO) + table).answer.extraction
    answer = Answer(extraction, input_tokens=1500, output_tokens=500)

    score = Scorer(Rules(PHOTO), Objective(token_penalty=0.01))(publication(GOLD), answer)
    score = replace(score, measures=score.measures | {"prose_similarity": 0.9})

    assert [score.share("unit_correctness"), score.share("sanity")] == pytest.approx((2 / 3, 1 / 2))
    # The spurious "2 mg" is not stored, and the objective takes the stored F1.
    assert (score.counts.f1, score.stored_f1) == pytest.approx((2 / 3, 0.8))
    assert score.score == pytest.approx(0.8 * (1 - 0.1 / 3 - 0.1 / 2 - 0.1 * 0.1) - 0.02)
    assert replace(score, objective=Objective(0, 0, 0)).score == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("profile", "row", "failure"),
    [
        (HOST_GUEST, {"ka": "1e5", "kd": "10 µM", "logka": "5", "deltaG": "-28.5"}, None),
        (HOST_GUEST, {"ka": "1e5", "kd": "10 mM"}, "Kd implies log Ka = 2.00"),
        (HOST_GUEST, {"logka": "5", "deltaG": "-28.5", "temperature": "350"}, "ΔG implies"),
        (HOST_GUEST, {"ka": "0"}, "not positive"),
        (PHOTO, {"Quantum_yield__CO": "140"}, "between 0 and 100"),
        (PHOTO, {"Turnover_number__CO": "-3"}, "negative"),
        (PHOTO, {"feedstock gas": "air"}, "not one of"),
        (PHOTO, {"feedstock gas": "Ar"}, None),
        (
            ELECTRO,
            {"faradaic_efficiency__CO": "80", "faradaic_efficiency__H2": "30"},
            "110 is more",
        ),
    ],
)
def test_sanity(profile, row, failure):
    checks = score_rows([], [row], profile).measures["sanity"]

    assert checks.total > 0
    assert [failure in each for each in checks.failures] == ([True] if failure else [])


def test_conciseness_notices_length_and_repetition():
    text = "The catalyst is an iron porphyrin with four phenyl groups.\n"
    reply = f"== Abstract Summary ==\n{'word ' * 401}\n"
    reply += f"== Catalyst ==\n{text}== Photosensitizer ==\n{text}"

    long, repeated = score_reply(GOLD, reply).measures["conciseness"].failures

    assert ("401 words" in long, "Photosensitizer repeats" in repeated) == (True, True)


def test_feedback_stays_short_for_a_large_table():
    gold = [{"catalyst": "x" * 500 + str(n), "cat conc": str(n + 1)} for n in range(60)]

    assert len(feedback(score_rows(gold, gold[:30] + [{"PS": "y" * 5000}] * 60))) < 1500


def test_a_ratio_is_turned_round_only_with_its_solvents():
    gold = [{"solvent A": "MeCN", "solvent B": "water", "solvent-ratio": "4:1"}]
    swapped = {"solvent A": "water", "solvent B": "MeCN", "solvent-ratio": "1:4"}

    assert score_rows(gold, [swapped | {"solvent C": "TEOA"}]).counts == Counts(3, 3, 4)
    assert score_rows(gold, [swapped | {"solvent A": "DMF", "solvent B": "THF"}]).counts.f1 == 0
