"""The pages that `extract` writes, as a real MediaWiki reads them."""

import html
import re
from pathlib import Path
from urllib.parse import unquote

import pytest

from chemwiki.importing.reply import read_reply
from chemwiki.publication import PublicationPage, nearest_title, page_path
from tests.builders import HOST_GUEST

AWKWARD = [
    "a|b",
    "x}}y{{z",
    "}}{{Template:Trap}}",
    "{{{1}}}",
    "1,2-dichloroethane, dry",
    "k=v",
    "[Ru(bpy)3]Cl2",
    "[[Category:Trap]]",
    "]][[",
    "[http://example.org x] [//example.org y] [mailto:a@example.org z]",
    "<script>alert(1)</script> <b>b</b> <5",
    "<!-- open",
    "<nowiki>",
    "~~~~",
    "__NOTOC__",
    "2''-O-methyl '''x'''",
    "&amp; &#124; R&D",
    "* item",
    "----",
    "-{x}-",
    "λ = 5 µM",
]
ROW = '<div class="cell">{{{technique|}}}</div>'


def publish(mediawiki, page):
    mediawiki.save("Template:Host Guest interaction", ROW + "[[{{{host}}}]]")
    mediawiki.save("Template:Host Guest interaction experiments", "{{{experiments|}}}")
    mediawiki.save("Template:MultipleIssues", "This page has multiple issues: {{{text}}}")
    mediawiki.save("Template:Trap", "[[Category:Trap]]")
    for title, text in page.pages(HOST_GUEST).items():
        mediawiki.save(unquote(page_path(Path(), title).stem), text)


def test_awkward_values_parse_into_their_parameters_and_read_as_they_were(mediawiki):
    rows = [{"host": "Category:Trap", "technique": text, "ka": "5"} for text in AWKWARD]

    publish(mediawiki, PublicationPage("Paper", "", "", rows))

    [wrapper] = mediawiki.tree("Paper/inv0").findall("template")
    calls = wrapper.findall("part/value/template")
    names = {call.findtext("title").strip() for call in (wrapper, *calls)}
    assert names == {"Host Guest interaction experiments", "Host Guest interaction"}
    parsed = [
        {p.findtext("name"): html.unescape(p.findtext("value").strip()) for p in c.findall("part")}
        for c in calls
    ]
    assert [(list(row), row["technique"], row["ka"]) for row in parsed] == [
        (["host", "technique", "ka"], text, "5") for text in AWKWARD
    ]
    shown = re.findall('<div class="cell">(.*?)</div>', mediawiki.html("Paper/inv0"), re.S)
    assert list(map(html.unescape, shown)) == AWKWARD
    assert not any("<" in cell for cell in shown)
    assert mediawiki.categories("Paper/inv0") == []


def test_prose_keeps_its_form_but_calls_nothing_and_hides_no_notice(mediawiki):
    prose = "== Host ==\n'''CB[7]''' takes up CO<sub>2</sub>.\n\n" + "\n\n".join(AWKWARD)
    title = nearest_title("MediaWiki:Calix[4]arenes | 50%25 a/b <i>#1</i> &amp; ~~~ " + "é" * 300)
    page = PublicationPage(title, "10.1/a}}b", prose, [{"ka": "5"}], ["Row 1: <!--"], "a --> b")

    publish(mediawiki, page)

    assert sorted(name.replace("_", " ") for name in mediawiki.categories(title)) == [
        "Host Guest interaction",
        "Needs review",
        "Publication",
    ]
    called = [call.findtext("title") for call in mediawiki.tree(title).iter("template")]
    assert called == ["BaseTemplate", "DOI", "MultipleIssues", "#experimentlist:"]
    shown = mediawiki.html(title)
    assert "<b>CB[7]</b> takes up CO<sub>2</sub>" in shown
    assert "<li>Row 1: <!--</li>" in html.unescape(shown)
    assert 'class="external' not in shown and "<script" not in shown
    assert title.startswith("MediaWiki –Calix(4)arenes")
    assert len(page_path(Path(), f"{title}/inv0").name) <= 255


@pytest.mark.parametrize(
    ("line", "cells", "is_ragged"),
    [
        ('CB[7], "a, b",5', ["CB[7]", "a, b", "5"], False),
        ("CB7,1,4-diaminobutane,5", ["CB7", "1,4-diaminobutane", "5"], False),
        ("CB7,N,N′-dimethylurea,5", ["CB7", "N,N′-dimethylurea", "5"], False),
        ("1,4-nitrophenol,5", ["1", "4-nitrophenol", "5"], False),
        ('CB7,"open,5', ["CB7", '"open', "5"], False),
        ("CB7,a, b,5", ["CB7", "a", "b"], True),
    ],
)
def test_a_comma_stays_in_its_cell_only_where_that_is_plain(line, cells, is_ragged):
    read = read_reply(f"```csv\nhost,guest,ka\n{line}\n```", HOST_GUEST, as_meant=True)

    assert (list(read.rows[0].values()), bool(read.ragged)) == (cells, is_ragged)
