import pytest

from goldsets.goldset import load_gold_set
from metrics.grounding.context import report_context
from metrics.grounding.selection import Selector, count_tokens
from metrics.matching.cells import Rules
from tests.builders import HOST_GUEST, LEXICON, publication

CHAT = "".join(
    f"Macrocycles have long fascinated chemists of school {c}. " for c in "abcdefgh" * 25
)
RESULT = "The affinity of CB[7] for tyramine is 2.7 × 10^6 M^-1."
TABLE = "Table 2: what was found.\nGuest | Ka (M^-1)\n" + "".join(
    f"amine {n} | {1000 + n}\n" for n in range(300)
)
CITED = "References\n" + "".join(f"[{n}] A. Bo, Host Ka at 298 K, 2011, 2, 34.\n" for n in range(9))


def test_a_result_is_kept_within_the_share_and_references_are_not():
    pages = [CHAT, f"{CHAT}{RESULT} {CHAT}", CITED]

    text = Selector(HOST_GUEST, 0.1)(pages).text

    assert (RESULT in text, "A. Bo" in text) == (True, False)
    assert count_tokens(text) <= 0.1 * count_tokens("".join(pages))


def test_a_table_with_a_columns_unit_is_kept_whole_even_beyond_the_share():
    text = Selector(HOST_GUEST, 0.1)([f"{CHAT}\n{TABLE}^a In water.\n{CHAT}"]).text

    assert f"{TABLE}^a In water." in text


def test_a_stray_bar_makes_no_table_of_a_long_line():
    text = Selector(HOST_GUEST, 0.3)([f"{CHAT}{RESULT} Cell Pt | Ag was used. {CHAT}"]).text

    assert count_tokens(text) < count_tokens(CHAT)


@pytest.mark.parametrize("page", ["", RESULT, "word " * 2000])
def test_a_paper_that_cannot_be_cut_is_sent_whole(page):
    assert Selector(HOST_GUEST, 0.1)([page]).text == page


def test_the_report_counts_a_value_that_is_lost(tmp_path):
    paper = tmp_path / "p.txt"
    paper.write_text(
        f"{RESULT} {CHAT}Adamantanol was tried too, and to our regret it gave us nothing."
    )
    rows = [{"guest": "tyramine", "ka": "2.7e6"}, {"guest": "adamantanol", "ka": "55"}]

    report = report_context(
        [publication(rows, paper=paper)], Selector(HOST_GUEST, 0.3), Rules(HOST_GUEST, LEXICON)
    )

    assert (report.gold_values, report.recall) == (3, 2 / 3)
    assert report.precision == pytest.approx(1 / (202 * (1 - report.rejection_rate)))


def test_real_papers_keep_95_percent_of_their_gold_in_40_percent_of_their_tokens(shared):
    gold = load_gold_set("SOFC_papers", shared / "datasets")

    report = report_context(gold.publications[::3], Selector(gold.profile), Rules(gold.profile))

    assert (report.recall >= 0.95, report.token_share <= 0.4) == (True, True)
