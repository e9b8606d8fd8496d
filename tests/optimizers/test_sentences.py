import pytest

from optimizers.proposing.sentences import editable_sentences, with_sentence_replaced
from programs.page import Page
from tests.builders import PHOTO

TEXT = (
    "Read it, e.g. Table 1. Keep 0.5 as it is.\n\nRules:\n- First one.\n2. A sentence that is\n"
    "  wrapped. Last\n\n== Catalyst ==\nFirst one.\n== Investigation ==\nFirst one."
)


def test_a_page_is_cut_into_its_sentences_outside_the_briefs():
    assert editable_sentences(Page.read(TEXT, PHOTO)) == [
        "Read it, e.g. Table 1.",
        "Keep 0.5 as it is.",
        "Rules:",
        "First one.",
        "A sentence that is wrapped.",
        "Last",
    ]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("First one.", "", TEXT.replace("- First one.\n", "").removesuffix("\nFirst one.")),
        ("A sentence that is wrapped.", "", TEXT.replace("A sentence that is\n  wrapped. ", "")),
        ("Keep 0.5 as it is.", r"Use \1.", TEXT.replace("Keep 0.5 as it is.", r"Use \1.")),
    ],
)
def test_only_the_sentence_changes(old, new, expected):
    assert with_sentence_replaced(Page.read(TEXT, PHOTO), old, new).task == expected
