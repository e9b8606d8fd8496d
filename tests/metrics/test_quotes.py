import pytest

from metrics.checks.review import Claim, Reviewer
from metrics.grounding.quotes import QuoteFinder
from metrics.matching.cells import Rules
from tests.builders import HOST_GUEST, LEXICON

TITLE = "How CB[7] binds tyramine"
SENTENCE = "At 25 °C the association constant is 4.10 × 10^5 M^-1."
PAGES = [
    f"{TITLE}\nAmines matter. {SENTENCE} It falls in salt",
    "solutions.\nGuest | Ka (10^3 M^-1)\ndopamine | 12\nserotonin | 370\n10",
]


@pytest.mark.parametrize(
    ("quote", "page", "text"),
    [
        (SENTENCE, 1, SENTENCE),
        ("“the  associ-\nation Constant is 4.10×10⁵ M⁻¹”", 1, SENTENCE),
        ("At 25 °C … is 4.10 × 10<sup>5</sup>", 1, SENTENCE),
        ("It falls in salt solutions", 1, "It falls in salt solutions."),
        ("Guest Ka [...] serotonin 370", 2, "Guest | Ka (10^3 M^-1) […] serotonin | 370"),
    ],
)
def test_a_quote_is_found_whatever_its_typography(quote, page, text):
    found = QuoteFinder(PAGES).find(quote)

    assert (found.page, found.text) == (page, text)
    assert PAGES[page - 1][found.start : found.end][:9] == text[:9]


@pytest.mark.parametrize(
    "quote",
    [
        "the association constant is 4.70 × 10^5",
        "the association constant is 41.0 × 10^5",
        "the association constant is 4",
        "serotonin | 37",
        "the dissociation constant is 4.10",
        "is 4.10 × 10^5 … At 25 °C",
        "the",
        "…",
    ],
)
def test_a_changed_or_trivial_quote_is_not_found(quote):
    assert QuoteFinder(PAGES).find(quote) is None


@pytest.mark.parametrize(
    ("row", "quote", "confidence"),
    [
        ({"guest": "serotonin", "ka": "3.7e5"}, "serotonin | 370", 0.9),
        ({"guest": "serotonin", "ka": "3.7e5"}, "dopamine | 12", 0),
        ({"guest": "tyramine", "ka": "999"}, TITLE, 0),
        ({"temperature": "25", "ka": "25"}, SENTENCE, 0),
        ({"ka": "1e4"}, SENTENCE, 0),
        ({"temperature": "25"}, SENTENCE, 0.9),
        ({"guest": "tyramine"}, TITLE, 0.9),
    ],
)
def test_a_true_quote_supports_only_a_row_that_it_shows(row, quote, confidence):
    review = Reviewer(PAGES, Rules(HOST_GUEST, LEXICON), 0.5).review(0, row, Claim(0.9, quote))

    assert (review.confidence, review.flagged) == (confidence, not confidence)


@pytest.mark.parametrize(
    ("quote", "is_found"),
    [
        ("a B50% rise in strength to sy ¼ 657 MPa at 378C", True),
        ("B50% rise in strength … at 378C in 5 lM", True),
        ("a B50% rise in strength to sy ¼ 658 MPa", False),
        ("a B50% rise in strength to sy ¼ 65", False),
    ],
)
def test_a_quote_may_have_the_characters_that_a_pdf_claims_for_its_signs(quote, is_found):
    printed = "We saw a ∼50% rise in strength to σy = 657 MPa at 37°C in 5 µM dye."
    found = QuoteFinder([f"It was cast. {printed}"]).find(quote)
    assert (found and found.text) == (printed if is_found else None)
