import json
import socket

import pytest

from chembase.errors import CheckFailed, InputError, ProviderError
from chemwiki.export import read_export
from chemwiki.live.api import PASSWORD_VARIABLE, EditConflict, Wiki, as_saved
from chemwiki.live.dois import DoiIndex
from chemwiki.live.failures import IllegalTitle
from tests.mediawiki import EDITOR, SOURCE

TITLE = "MediaWiki:Prompt import Demo"


@pytest.mark.parametrize("path", ["", "/", "/api.php", "/index.php?title=Main_Page"])
def test_any_address_of_the_wiki_finds_its_api(mediawiki, path):
    assert Wiki(mediawiki.url + path).api == f"{mediawiki.url}/api.php"


def test_an_edit_is_read_back_by_the_api_and_by_the_export(mediawiki, tmp_path):
    text = "λexc in µM | {{x}} <b>&amp;</b>"
    saved = Wiki(mediawiki.url).edit(TITLE, text, "why", None)
    assert (saved.text, saved.user, saved.summary, saved.parent) == (text, "Curator", "why", 0)
    [page] = read_export(mediawiki.export([TITLE], tmp_path / "export.xml"))
    assert (page.title, page.text) == (TITLE, text)


def test_the_test_wiki_expands_templates(mediawiki):
    mediawiki.save("Template:Row", "{{#if:{{{a|}}}|got {{{a}}}}}")
    mediawiki.save("Paper", "{{Row|a=1{{!}}2}}[[Category:Needs review]]")
    assert "got 1|2" in mediawiki.html("Paper")
    assert mediawiki.categories("Paper") == ["Needs review"]
    assert mediawiki.tree("Paper").findtext("template/part/name") == "a"


def test_an_edit_from_an_outdated_revision_is_a_conflict_even_if_it_would_merge(mediawiki):
    base = mediawiki.save(TITLE, "a\n\nb\n\nc\n\nd")
    mediawiki.save(TITLE, "A\n\nb\n\nc\n\nd")
    for outdated in (base, None):
        with pytest.raises(EditConflict):
            Wiki(mediawiki.url).edit(TITLE, "a\n\nb\n\nc\n\nD", "", outdated)
    assert mediawiki.text(TITLE) == "A\n\nb\n\nc\n\nd"


def test_the_wiki_itself_refuses_an_edit_that_slips_in_after_the_last_look(mediawiki, monkeypatch):
    base = mediawiki.save(TITLE, "first")
    mediawiki.save(TITLE, "a colleague's")
    wiki = Wiki(mediawiki.url)
    monkeypatch.setattr(wiki, "read", lambda title: base)
    with pytest.raises(EditConflict):
        wiki.edit(TITLE, "ours", "", base)
    assert mediawiki.text(TITLE) == "a colleague's"


def test_a_bot_password_without_the_grant_edits_only_ordinary_pages(mediawiki):
    wiki = Wiki(mediawiki.url)
    wiki.log_in(EDITOR, mediawiki.password)
    assert wiki.edit("Paper", "text", "", None).text == "text"
    with pytest.raises(InputError, match="editinterface"):
        wiki.edit(TITLE, "text", "", None)


def test_a_private_wiki_is_read_after_a_login(mediawiki, monkeypatch):
    mediawiki.save(TITLE, "secret page")
    mediawiki.make_private()
    assert Wiki(mediawiki.url).read(TITLE).text == "secret page"
    monkeypatch.delenv(PASSWORD_VARIABLE)
    with pytest.raises(InputError, match="needs a login"):
        Wiki(mediawiki.url).read(TITLE)


def test_a_namespace_is_read_across_several_answers(mediawiki, monkeypatch):
    monkeypatch.setattr("chemwiki.live.api._BATCH", 2)
    titles = [f"Molecule:{100000 + n}" for n in range(3)]
    for title in (*titles, "Other:1"):
        mediawiki.save(title, title)
    wiki = Wiki(mediawiki.url)
    assert [(p.title, p.text) for p in wiki.pages_in("Molecule")] == [(t, t) for t in titles]
    assert [page.title for page in wiki.pages_in("Other")] == ["Other:1"]


def test_an_answer_that_the_wiki_cuts_short_is_continued(mediawiki):
    pages = [(f"Molecule:{n}", str(n) * 4000) for n in range(2)]
    for page in pages:
        mediawiki.save(*page)
    mediawiki.configure("$wgAPIMaxResultSize = 6000;")
    assert [(p.title, p.text) for p in mediawiki.client.pages_in("Molecule")] == pages
    mediawiki.configure("$wgAPIMaxResultSize = 3000;")
    with pytest.raises(ProviderError, match="too large for one answer"):
        mediawiki.client.read("Molecule:0")


def test_what_saving_does_to_a_text_is_known_beforehand(mediawiki):
    wiki, text = mediawiki.client, "A\u030a in µM \r\nsecond\rthird\u00a0 \t\n\n"
    saved = mediawiki.save(TITLE, text)
    assert saved.text == as_saved(text) == "Å in µM \nsecond\nthird\u00a0"
    assert mediawiki.save(TITLE, text + "\n") == saved  # The wiki answers `nochange`.
    changed = wiki.would_save(TITLE, "a\fb {{subst:lc:C}} [[d (e)|]]")
    assert changed == "a\ufffdb c [[d (e)|d]]"


def test_a_login_that_has_expired_is_renewed(mediawiki):
    wiki = Wiki(mediawiki.url)
    wiki.log_in(EDITOR, mediawiki.password)
    mediawiki.reset()  # It forgets the session.
    assert wiki.edit("Paper", "text", "", None).user == "Curator"
    with pytest.raises(InputError, match="editinterface"):  # So it is still the editor.
        wiki.require_right_to_edit(TITLE)


def test_a_token_that_has_gone_bad_is_renewed(mediawiki, monkeypatch):
    wiki = Wiki(mediawiki.url)
    wiki.log_in()
    stale, fresh = ["stale+\\"], wiki._token
    monkeypatch.setattr(wiki, "_token", lambda kind: stale.pop() if stale else fresh(kind))
    assert wiki.edit(TITLE, "text", "", None).text == "text"


def test_an_edit_waits_while_the_wiki_lags_or_limits_the_rate(mediawiki, monkeypatch):
    settings = [
        "$wgHooks['PingLimiter'][] = function ( $u, $a, &$over ) { $over = true; return false; };",
        "",
    ]
    waits = []

    def sleep(seconds):
        waits.append(seconds)
        mediawiki.configure(settings.pop(0))

    monkeypatch.setattr("chemwiki.live.transport.sleep", sleep)
    mediawiki.configure("$wgHooks['ApiMaxLagInfo'][] = function ( &$it ) { $it['lag'] = 9; };")
    assert mediawiki.save(TITLE, "text").parent == 0
    assert waits == [5, 20]


CAPTCHA = (
    f"wfLoadExtension( 'ConfirmEdit', '{SOURCE}/extensions-core/ConfirmEdit/extension.json' );"
)
CAPTCHA += "$wgCaptchaTriggers['create'] = true; $wgRevokePermissions['*']['skipcaptcha'] = true;"


@pytest.mark.parametrize(
    ("setting", "error", "cause"),
    [
        ("$wgMaxArticleSize = 1;", CheckFailed, "size limit of 1 kibibyte"),
        ("$wgSpamRegex = [ '/word/' ];", CheckFailed, "spam"),
        (CAPTCHA, CheckFailed, "asks for a CAPTCHA"),
        ("$wgReadOnly = 'Back at noon.';", ProviderError, "Back at noon"),
    ],
    ids=["size", "filter", "captcha", "read-only"],
)
def test_an_edit_that_the_wiki_turns_down_says_why(mediawiki, setting, error, cause):
    mediawiki.configure(setting)
    with pytest.raises(error, match=cause):
        Wiki(mediawiki.url).edit("Paper", "word " * 300, "", None)


def test_a_write_whose_answer_is_lost_is_looked_for_and_not_sent_again(mediawiki):
    lose = "if ( isset( $_POST['token'] ) ) { http_response_code( 504 ); %s }"
    mediawiki.configure(lose % "exit;")
    with pytest.raises(ProviderError, match="may or may not"):
        mediawiki.save(TITLE, "text")
    mediawiki.configure(lose % "")
    saved = mediawiki.save(TITLE, "text")
    assert (saved.text, saved.parent) == ("text", 0)
    mediawiki.client.delete(saved, "why")
    assert mediawiki.text(TITLE) is None


def test_an_address_without_a_wiki_is_named(server):
    with pytest.raises(InputError, match="no MediaWiki answers there"):
        Wiki(server.url)
    with pytest.raises(InputError, match="not a wiki's URL"):
        Wiki("http://")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ProviderError, match="cannot be reached") as failure:
            Wiki(f"http://me:hunter2hunter2@127.0.0.1:{silent.getsockname()[1]}")
    assert "hunter2" not in str(failure.value)


def test_an_edit_that_the_wiki_merged_after_the_last_look_is_reported(mediawiki, monkeypatch):
    base = mediawiki.save(TITLE, "a\n\nb\n\nc\n\nd")
    mediawiki.save(TITLE, "A\n\nb\n\nc\n\nd")
    wiki = Wiki(mediawiki.url)
    monkeypatch.setattr(wiki, "read", lambda title: base)
    with pytest.raises(EditConflict, match="merged"):
        wiki.edit(TITLE, "a\n\nb\n\nc\n\nD", "", base)


def answering(action, answers):
    """Settings with which the wiki gives an action these answers, by the `offset=` of a query."""
    return f"""if ( ( $_POST['action'] ?? '' ) === '{action}' ) {{
        preg_match( '/offset=(\\d+)/', $_POST['query'] ?? '', $offset );
        exit( json_encode( json_decode( '{json.dumps(answers)}' )[ $offset[1] ?? 0 ] ) );
    }}"""


def test_an_illegal_title_is_no_missing_page_and_a_lost_race_is_a_conflict(mediawiki):
    for title in ("CB[7]", "a|b", "wikipedia:Water"):
        with pytest.raises(IllegalTitle):
            mediawiki.client.read(title)
    for code in ("edit-already-exists", "edit-gone-missing"):  # Only a true race gives these.
        mediawiki.configure(answering("edit", [{"error": {"code": code, "info": "Lost."}}]))
        with pytest.raises(EditConflict):
            mediawiki.save("Paper", "text")


def test_a_doi_is_found_in_any_case_and_through_every_page_of_a_query(mediawiki):
    """This MediaWiki has no `ask`, so its answers are scripted."""

    def found(doi, *answers):
        mediawiki.configure(answering("ask", answers) if answers else "")
        return DoiIndex(mediawiki.client).pages_with(doi)

    def page(title, following):
        return {"query": {"results": {title: {}}}, "query-continue-offset": following}

    mediawiki.save("Old", "{{DOI|doi=https://doi.org/10.1/Ab}}")
    assert (found("10.1/aB"), found("10.1/a")) == (["Old"], [])
    assert found("10.1/c", {"query": {"results": []}}) == []
    assert found("10.1/c", page("A", 1), page("B", 1)) == ["A", "B"]
    with pytest.raises(ProviderError, match="too complex"):
        found("10.1/c", {"error": {"query": ["It is too complex."]}})
