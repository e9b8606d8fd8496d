"""`gold import` and `monitor`, on the histories that imports and curators leave in a wiki."""

import json
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from xml.sax.saxutils import escape

import pytest

import chemprompt
from chembase.errors import ProviderError
from chemwiki.live.revisions import read_history
from tests.wiki_imports import (
    IN_THE_TABLE,
    JOB,
    ai_import,
    correct,
    hide,
    load_export,
    page_text,
    table_text,
)

pytestmark = pytest.mark.usefixtures("blank_figures")

TOPIC = "Photocatalytic_CO2_conversion"
PROMPT = "MediaWiki:Prompt import Photocatalytic CO2 conversion"
SERVER, HIDDEN = "127.0.0.1", None
MODEL = {"catalyst": "Molecule:1", "cat conc": "5", "irr time": "4"}
RIGHT, OTHER = MODEL | {"cat conc": "50"}, MODEL | {"irr time": "9"}


class History:
    """Writes an export. Each edit is a second later than the last, unless it says `on`."""

    def __init__(self):
        self.pages, self.ids, self.time = {}, count(1), datetime(2025, 1, 1, tzinfo=UTC)

    def edit(self, title, text, user="Ada", comment="", on=None):
        self.time = datetime.fromisoformat(on) if on else self.time + timedelta(seconds=1)
        self.pages.setdefault(title, []).append((next(self.ids), self.time, user, comment, text))

    def table(self, row, user="Ada", comment=IN_THE_TABLE, title="P/inv0", on=None):
        self.edit(title, row and table_text([row]), user, comment, on)

    def imports(self, row, title="P", on=None, **page):
        self.table(row, SERVER, JOB, f"{title}/inv0", on)
        self.edit(title, page_text(f"10.1/{title}", **page), SERVER, JOB)

    def save(self, history=True):
        def tag(name, content):
            return (
                f'<{name} deleted="deleted"/>' if content is None else f"<{name}>{content}</{name}>"
            )

        xml = ""
        for title, edits in self.pages.items():
            revisions, parent = [], ""
            for number, time, user, comment, text in edits:
                revisions.append(
                    f"<revision><id>{number}</id>{parent}<timestamp>{time.isoformat()}</timestamp>"
                    + tag("contributor", user and tag("ip" if user == SERVER else "username", user))
                    + f"{tag('comment', comment)}{tag('text', text and escape(text))}</revision>"
                )
                parent = f"<parentid>{number}</parentid>"
            xml += (
                f"<page><title>{title}</title>{''.join(revisions[0 if history else -1 :])}</page>"
            )
        Path("all.xml").write_text(f"<mediawiki>{xml}</mediawiki>")
        return {"publications": "all.xml", "investigations": "all.xml"}


def gold():
    return {p.stem: json.loads(p.read_text()) for p in Path("datasets", TOPIC, "gold").glob("*")}


def counts(report):
    return {p.id: (p.true_positives, p.gold_cells, p.extracted_cells) for p in report.publications}


def imports(row, **page):
    return lambda history: history.imports(row, **page)


def table(row, *author, **keys):
    return lambda history: history.table(row, *author, **keys)


def page(*author, **keys):
    return lambda history: history.edit("P", page_text("10.1/P", **keys), *author)


def replaced(row):
    return row | {"catalyst": "Molecule:2"}


TICKED, REJECTED = {"include": "true"}, {"include": "false", "details": "not in the paper"}
MOVED = "Ada moved page [[P/a]] to [[P/inv0]]"
SCRIPT = "Added to the wiki via WikiImport-Script."
# The events, the gold's row or None for a draft, and the model's right cells of 3 or None.
CASES = {
    "untouched": ([imports(MODEL)], None, None),
    "corrected": ([imports(MODEL), table(RIGHT)], RIGHT, 2),
    "through the form": ([imports(MODEL), table(RIGHT, "Ada", "")], RIGHT, 2),
    "only ticked": ([imports(MODEL), table(MODEL | {"include": "true"})], MODEL, 3),
    "only the prose": ([imports(MODEL), page("Ada", prose="Better.")], None, None),
    "only moved": ([imports(MODEL), table(MODEL, "Ada", MOVED)], None, None),
    "undone": ([imports(MODEL), table(RIGHT, "Eve", ""), table(MODEL, "Ada", "Undo")], None, None),
    "undone in the table": ([imports(MODEL), table(RIGHT), table(MODEL)], None, None),
    "form saved": ([imports(MODEL), table(MODEL | {"include": "No"}, "Ada", "")], None, None),
    "rejected": ([imports(MODEL), table(MODEL | REJECTED)], None, None),
    "published, rejected": (
        [page(imported=False), table(MODEL, "Ada", "From chemprompt"), table(MODEL | REJECTED)],
        None,
        None,
    ),
    "text replaced": ([imports(MODEL), table(RIGHT, "Ada", "Text replacement - 5")], None, None),
    "second rejected": (
        [imports(MODEL), table(RIGHT), imports(OTHER, prose="New."), table(OTHER | REJECTED)],
        RIGHT,
        2,
    ),
    "notice deleted": ([imports(MODEL), page("Ada", imported=False)], None, None),
    "imported twice": ([imports(MODEL), imports(OTHER, prose="New.")], None, None),
    "imported over": ([imports(MODEL), table(RIGHT), imports(OTHER, prose="New.")], RIGHT, 2),
    "same page again": ([imports(MODEL), table(RIGHT), table(OTHER, SERVER, JOB)], RIGHT, 2),
    "second corrected": ([imports(MODEL), imports(OTHER, prose="New."), table(RIGHT)], RIGHT, 1),
    "molecule job alone": ([imports(MODEL), table(replaced(MODEL), "Ada", JOB)], None, None),
    "molecule job later": (
        [imports(MODEL), table(RIGHT), table(replaced(RIGHT), SERVER, JOB), page(SERVER, JOB)],
        replaced(RIGHT),
        2,
    ),
    "wrong molecule": ([imports(MODEL), table(replaced(MODEL))], replaced(MODEL), 2),
    "by hand": ([page(imported=False), table(RIGHT, "Ada", "")], RIGHT, None),
    "spreadsheet": ([page(imported=False), table(MODEL, SERVER, JOB), table(RIGHT)], RIGHT, None),
    "spreadsheet alone": ([page(imported=False), table(RIGHT, SERVER, JOB)], RIGHT, None),
    "script": ([page(SERVER, SCRIPT, imported=False), table(MODEL, SERVER, SCRIPT)], None, None),
    "published": ([page(imported=False), table(MODEL, "Ada", "From chemprompt")], None, None),
    "hidden import": ([imports(HIDDEN), table(RIGHT)], RIGHT, None),
    "hidden import, moved": ([imports(HIDDEN), table(MODEL, "Ada", MOVED)], None, None),
    "hidden user": ([imports(MODEL), table(RIGHT, HIDDEN, "")], RIGHT, 2),
    "hidden summary": ([imports(MODEL), table(RIGHT, "Ada", HIDDEN)], RIGHT, 2),
    "hidden both": ([imports(MODEL), table(RIGHT, HIDDEN, HIDDEN)], None, None),
}


@pytest.fixture
def no_figure(monkeypatch):
    monkeypatch.setattr("chemprompt.reports.drawing.monitor.draw_monitor", lambda *_: ["none"])


@pytest.mark.parametrize("name", CASES)
def test_only_what_a_person_has_touched_is_gold_or_evidence(cli, no_figure, name):
    (events, row, right), history = CASES[name], History()
    for event in events:
        event(history)
    [told] = cli("gold", "import", "--json", **history.save()).json["publications"]
    [file] = gold().values()
    assert (file.get("confirmed", True), not told["draft"]) == (bool(row), bool(row))
    assert not row or file["experiments"] == [row]
    report = chemprompt.monitor(TOPIC, **history.save())
    assert counts(report) == ({"10.1_P": (right, 3, 3)} if right else {})
    assert (report.f1 is None) == (not right)


@pytest.mark.parametrize(
    ("name", "is_gold"),
    [
        *[(name, True) for name in ("corrected", "through the form", "by hand")],
        *[(name, False) for name in ("untouched", "only moved", "notice deleted")],
        *[(name, False) for name in ("imported over", "molecule job later")],
    ],
)
def test_an_export_without_history_is_safe(cli, no_figure, name, is_gold):
    history = History()
    for event in CASES[name][0]:
        event(history)
    done = cli("gold", "import", **history.save(history=False))
    assert gold()["10.1_P"].get("confirmed", True) == is_gold
    assert ("history" in done.out) != is_gold
    assert chemprompt.monitor(TOPIC, **history.save(history=False)).f1 is None


def test_rows_that_nobody_ticked_or_changed_are_named(cli, no_figure):
    history = History()
    history.edit("P/inv0", table_text([MODEL, OTHER, RIGHT]), SERVER, JOB)
    history.edit("P", page_text("10.1/P"), SERVER, JOB)
    rows = [MODEL | TICKED, OTHER, RIGHT | REJECTED]
    history.edit("P/inv0", table_text(rows), "Ada", IN_THE_TABLE)
    [told] = cli("gold", "import", "--json", **history.save()).json["publications"]
    [left_out] = chemprompt.monitor(TOPIC, **history.save()).left_out
    assert told["draft"] == f"inv0: {left_out.why}" and left_out.why.endswith("rows 2, 3")
    blind = cli("gold", "import", "--json", **history.save(history=False)).json
    assert "nobody has ticked rows 2, 3" in blind["warnings"][0]


def test_a_corrected_table_is_gold_and_its_unticked_rows_are_named(cli, no_figure):
    history = History()
    history.edit("P/inv0", table_text([MODEL, OTHER]), SERVER, JOB)
    history.edit("P", page_text("10.1/P"), SERVER, JOB)
    history.edit("P/inv0", table_text([RIGHT, OTHER]), "Ada", IN_THE_TABLE)
    told = cli("gold", "import", "--json", **history.save()).json
    assert not told["publications"][0]["draft"]
    assert any("neither ticked nor changed row 2" in warning for warning in told["warnings"])
    assert counts(chemprompt.monitor(TOPIC, **history.save())) == {"10.1_P": (5, 6, 6)}


def test_numbers_that_were_asked_for_in_a_wrong_unit_and_kept_are_named(cli, no_figure):
    column, history = "Turnover_frequency__CO", History()
    prompt = f"[TASK]\n```csv\ncatalyst,cat conc,irr time,{column} [%s]\n```"

    def warned(**keys):
        told = cli("gold", "import", "--json", "--dry-run", **history.save(), **keys).json
        found = [text for text in told["warnings"] if "another unit" in text]
        assert set(found) <= set(chemprompt.monitor(TOPIC, **history.save(), **keys).warnings)
        return found

    def imported(title, last):
        history.imports(MODEL | {column: "60"}, title)
        history.table(MODEL | TICKED | {column: last}, title=f"{title}/inv0")

    history.edit(PROMPT, prompt % "h^-1")
    imported("Kept", "60")
    imported("Corrected", "1")
    history.edit(PROMPT, prompt % "min^-1")
    imported("Later", "60")
    [warning] = warned()
    assert f"2025-01-01, asks for {column} in" in warning and warning.endswith("in Kept/inv0.")
    del history.pages[PROMPT]
    history.edit(PROMPT, prompt % "h^-1")
    [warning] = warned()
    assert "as it is today" in warning and warning.endswith("in Kept/inv0; Later/inv0.")


def test_a_draft_becomes_gold_and_gold_never_quietly_a_draft(cli):
    def again(*flags, whole=True):
        done = cli("gold", "import", "--json", *flags, **history.save(whole))
        file = gold()["10.1_P"]
        return done.json["publications"][0]["status"], file.get("confirmed", True), "prose" in file

    history = History()
    history.imports(MODEL)
    assert [again(), again()] == [("new", False, False), ("unchanged", False, False)]
    history.table(RIGHT)
    assert again() == ("replaced", True, False)
    history.edit("P", page_text("10.1/P", prose="A curator's words."))
    assert again("--update") == ("replaced", True, True)
    history.imports(OTHER, prose="New.")
    assert again("--update", whole=False) == ("kept", True, True)
    assert again("--force", whole=False) == ("replaced", False, False)


def test_a_models_table_that_was_taken_for_gold_is_named_and_can_be_demoted(cli):
    history = History()
    history.edit("P", page_text("10.1/P", imported=False))
    history.table(MODEL)
    cli("gold", "import", **history.save())
    history = History()
    history.imports(MODEL)
    assert "--update" in cli("gold", "import", **history.save()).out
    cli("gold", "import", "--update", **history.save())
    assert gold()["10.1_P"]["confirmed"] is False
    labels = f"datasets/{TOPIC}/gold/10.1_P.json"
    cli("gold", "confirm", TOPIC, paper="10.1_P", labels=labels, reviewer="Ada")
    [file] = cli("gold", "import", "--update", "--json", **history.save()).json["publications"]
    assert (file["status"], file["draft"], gold()["10.1_P"]["confirmed"]) == (
        "unchanged",
        None,
        True,
    )


def test_the_tables_of_a_publication_count_together(cli, no_figure):
    history = History()
    history.table(OTHER, SERVER, JOB, "P/inv1")
    history.imports(MODEL)
    history.table(RIGHT)
    history.table({"pH": "7"}, "Ada", "", "P/Missed")
    report = chemprompt.monitor(TOPIC, **history.save())
    assert counts(report) == {"10.1_P": (2, 4, 3)}
    assert [each.what for each in report.left_out] == ["P/inv1"]
    cli("gold", "import", **history.save())
    assert gold()["10.1_P"]["confirmed"] is False and len(gold()["10.1_P"]["experiments"]) == 3


def test_a_curators_cell_that_the_wiki_does_not_store_is_not_left_out_in_silence(no_figure):
    row = {"host": "Molecule:7", "host conc": "2 to 5", "guest conc": "n/a"}
    topic, history = "Host_Guest_interaction", History()
    history.edit("P/inv0", table_text([row | {"host": "Molecule:5"}], topic), SERVER, JOB)
    history.edit("P", page_text("10.1/P", topic), SERVER, JOB)
    history.edit("P/inv0", table_text([row], topic), "Ada", IN_THE_TABLE)
    report = chemprompt.monitor(topic, **history.save())
    assert report.unstored_cells == {"host conc": 1}
    assert any(
        "not store 1 cell of the curators' tables, in host conc" in w for w in report.warnings
    )


def test_both_tables_are_read_as_the_wiki_stores_them(no_figure):
    first = {"host": "CB7", "guest": "Molecule:5", "host conc": "2000", "guest conc": "0.1 M"}
    last = {"host": "Molecule:7", "guest": "Molecule:5", "host conc": "2 mM", "guest conc": "1e5"}
    topic, history = "Host_Guest_interaction", History()
    history.edit("P/inv0", table_text([first], topic), SERVER, JOB)
    history.edit("P", page_text("10.1/P", topic), SERVER, JOB)
    history.edit("P/inv0", table_text([last], topic), "Ada", IN_THE_TABLE)
    report = chemprompt.monitor(topic, **history.save())
    assert counts(report) == {"10.1_P": (2, 3, 2)} and report.unresolved_cells == 1
    history.edit("Molecule:7", "{{Molecule|abbrev=CB7}}")
    report = chemprompt.monitor(topic, molecules="all.xml", **history.save())
    assert counts(report) == {"10.1_P": (3, 4, 3)}


def test_live_f1_by_month_prompt_and_column_and_its_gate(cli):
    history = History()
    history.edit("MediaWiki:Publication import prompt", "General")
    history.edit(PROMPT, "Old")
    for number in range(7):
        history.imports(MODEL, f"A{number}")
        history.table(RIGHT if number else MODEL | TICKED, title=f"A{number}/inv0")
    history.edit(PROMPT, "New", on=(datetime.now(UTC) - timedelta(2)).isoformat())
    for title, category in (("B", None), ("C", "Homogeneous photocatalytic CO2 conversion")):
        history.imports(RIGHT, title, category=category)
        history.table(RIGHT | TICKED, title=f"{title}/inv0")
    done = cli("monitor", TOPIC, "--json", min_f1=0.9, **history.save())
    report = done.json
    assert (done.status, report["passed"], report["f1"]) == (1, False, pytest.approx(21 / 27))
    january, now = report["months"]
    assert (january["name"], january["dois"], now["f1"], now["interval"]) == ("2025-01", 7, 1, None)
    assert january["interval"][0] < january["f1"] == 15 / 21 < january["interval"][1]
    assert [(p["prompt"]["revision"], p["dois"]) for p in report["prompts"]] == [
        *((2, 7), (24, 1), (1, 1))
    ]
    assert (report["columns"][0]["name"], report["columns"][0]["f1"]) == ("cat conc", 3 / 9)
    assert Path(report["figures"][0]).is_file()
    recent = cli("monitor", TOPIC, min_f1=0.9, days=30, **history.save())
    assert recent.status == 0 and "flatter" in recent.out
    assert cli("monitor", TOPIC, min_f1=0.1, days=1, **history.save()).status == 1


def test_a_live_wiki_and_its_export_tell_the_same(cli, no_figure, mediawiki, tmp_path):
    prompt = mediawiki.save(PROMPT, "Extract.")
    for title in ("Corrected", "Hidden", "Untouched"):
        subtopic = "Homogeneous photocatalytic CO2 conversion" if title == "Hidden" else None
        saved = ai_import(mediawiki, title, f"10.1/{title}", [MODEL], category=subtopic)
        if title != "Untouched":
            last = correct(mediawiki, title, [RIGHT])
        if title == "Hidden":
            hide(mediawiki, saved, text=True, comment=True)
            hide(mediawiki, last, user=True)
    edits = read_history(mediawiki.client, "Hidden/inv0")
    assert [edits[0].text, edits[0].comment, edits[1].user] == [None] * 3
    assert not any(read_history(mediawiki.client, title) for title in ("A<b", "Hidden|A", "None"))
    titles = [PROMPT, *(t + s for t in ("Corrected", "Hidden", "Untouched") for s in ("", "/inv0"))]
    export = mediawiki.export(titles, tmp_path / "all.xml", history=True)
    for source in ({"wiki": mediawiki.url}, {"publications": export}):
        files = cli("gold", "import", "--json", **source).json["publications"]
        assert [file["id"] for file in files if file["draft"]] == ["10.1_Untouched"]
        assert gold()["10.1_Hidden"]["experiments"] == [RIGHT]
        report = chemprompt.monitor(TOPIC, **source)
        assert counts(report) == {"10.1_Corrected": (2, 3, 3)}
        assert report.publications[0].prompt.revision == prompt.id
        assert [each.what for each in report.left_out] == ["Hidden/inv0", "Untouched/inv0"]
    assert {file["status"] for file in files} == {"unchanged"}
    screen = cli("gold", "import", wiki=mediawiki.url).out
    assert f"chemprompt doctor topic={TOPIC} wiki={mediawiki.url}" in screen


def test_a_long_history_is_read_to_its_end(mediawiki, tmp_path):
    history = History()
    for number in range(1, 53):
        history.table({"pH": number})
    # MediaWiki's importer wants its own form of a timestamp.
    export = tmp_path / history.save()["publications"]
    export.write_text(export.read_text().replace("+00:00", "Z"))
    load_export(mediawiki, export)
    edits = read_history(mediawiki.client, "P/inv0")
    assert [edit.text for edit in edits] == [table_text([{"pH": n}]) for n in range(1, 53)]
    mediawiki.configure("$wgAPIMaxResultSize = 100;")
    with pytest.raises(ProviderError, match="too large"):
        read_history(mediawiki.client, "P/inv0")
