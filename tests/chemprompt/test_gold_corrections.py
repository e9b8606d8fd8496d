import json
from pathlib import Path

import pytest

from chembase.errors import InputError
from goldsets.editing import journal
from tests.curator import Topic


@pytest.fixture
def topic(tmp_path, cli):
    topic = Topic(tmp_path / "data", cli)
    topic.add("a", [{}, {"Host": "CB7", "ka": 5, "details": "kept"}], "Text.", note="kept")
    topic.add("b", [{"ka [mM-1]": "2"}], "Other text.")
    return topic


def entry(name="a", row=1, field="ka", value="5000", **more):
    return {"doi": f"10.1000/{name}", "row": row, "field": field, "value": value} | more


def apply(topic, *entries, flags=()):
    topic.write("gold_corrections.json", entries)
    return topic.gold("apply", "--json", *flags)


def test_apply_changes_the_cell_alone_and_undo_gives_the_same_bytes(topic):
    path = topic.folder / "gold/a.json"
    path.write_bytes(path.read_text().encode("utf-16"))
    before, entries = topic.snapshot(), (entry(_gold="5.0"), entry("b", 0, value=7, _gold="2"))
    assert len(apply(topic, *entries, flags=["--dry-run"]).json["applied"]) == 2
    assert topic.snapshot() == before and not (topic.folder / "journal").exists()
    assert apply(topic, *entries).status == 0
    assert topic.rows("a") == [{}, {"Host": "CB7", "ka": "5000", "details": "kept"}]
    assert topic.rows("b") == [{"ka": "7"}] and topic.read("gold/a.json")["note"] == "kept"
    again = apply(topic, *entries)
    assert (again.status, again.json["already_applied"], again.json["change"]) == (0, 2, None)
    assert topic.gold("undo").status == 0 and topic.snapshot() == before
    assert topic.gold("undo").status == 2


@pytest.mark.parametrize(
    ("entries", "reason"),
    [
        ([entry(_gold="6")], 'the cell now holds "5"'),
        ([entry(_gold=None)], 'the cell now holds "5"'),
        ([entry(_gold="5"), entry(_gold="6")], 'the cell now holds "5"'),
        ([entry(id="b")], "whose DOI is not"),
        ([entry(row=2)], "has 2 rows"),
        ([entry(row=-1)], "has 2 rows"),
        ([entry(field="kaa")], "Did you mean ka?"),
        ([entry("c")], "No gold file"),
        ([entry(value=None)], "null"),
        ([entry(), entry(value="1")], "another value"),
    ],
)
def test_an_entry_that_does_not_fit_is_refused(topic, entries, reason):
    before = topic.snapshot()["a.json"]
    done = apply(topic, *entries, entry("b", 0))
    assert done.status == 1 and reason in done.json["refused"][0]["reason"]
    assert topic.snapshot()["a.json"] == before and topic.rows("b") == [{"ka": "5000"}]


def test_a_value_may_not_change_how_its_neighbours_are_read(topic):
    topic.add("c", [{"ka": "0,5"}, {"ka": "1,200"}])
    assert "other numbers" in apply(topic, entry("c", 0, value="0.7")).json["refused"][0]["reason"]


def test_a_shared_doi_needs_an_id(topic):
    topic.add("c", [{}, {"ka": "5"}], doi="10.1000/a")
    assert apply(topic, entry()).status == 1
    assert apply(topic, entry(id="c")).json["applied"][0]["publication"] == "c"


def test_the_template_is_never_applied(topic):
    before, template = topic.snapshot(), topic.write("gold_corrections.template.json", [entry()])
    assert topic.gold("apply").status == topic.gold("apply", corrections=template).status == 2
    assert topic.snapshot() == before


def test_a_failed_write_leaves_every_file_as_it_was(topic, monkeypatch):
    before, write = topic.snapshot(), journal.write_atomically

    def full_disk(path, fill):
        if path == topic.folder / "gold/b.json":
            raise InputError("the disk is full")
        write(path, fill)

    monkeypatch.setattr(journal, "write_atomically", full_disk)
    assert apply(topic, entry(), entry("b", 0)).status == 2
    assert topic.snapshot() == before and not list((topic.folder / "journal").iterdir())


def test_undo_keeps_a_later_edit_or_refuses(topic):
    apply(topic, entry())
    apply(topic, entry(field="host", value="CB8"))
    assert topic.gold("undo", change=1).status == 0
    assert topic.rows("a")[1] == {"Host": "CB8", "ka": "5", "details": "kept"}
    topic.add("a", [{}, {"host": "CB6"}])
    assert topic.gold("undo").status == 1 and topic.rows("a")[1] == {"host": "CB6"}
    assert "(undone)" in topic.gold("undo", "--list").out


def test_confirm_needs_labels_and_a_name_and_records_both(topic):
    topic.add("d", [{"host": "CB7", "ka": "1"}], "Text of d.", confirmed=False)
    Path("labels.csv").write_text("host;ka [mM-1]\nCB7;2\n")
    Path("typo.csv").write_text("host,kaa\nCB7,2\n")
    Path("other.json").write_text(json.dumps(topic.read("gold/a.json")))
    before, given = topic.snapshot(), {"paper": "d", "labels": "labels.csv", "reviewer": "A. B."}
    faulty = [{k: v for k, v in given.items() if k != key} for key in given]
    faulty += [
        given | each
        for each in ({"reviewer": " "}, {"labels": "typo.csv"}, {"labels": "other.json"})
    ]
    assert {topic.gold("confirm", **each).status for each in faulty} == {2}
    assert topic.snapshot() == before
    assert topic.gold("confirm", "--json", **given).json["cells_changed"] == 1
    file, change = topic.read("gold/d.json"), topic.read("journal/0001/change.json")
    assert file["confirmed"] and file["reviews"][0]["reviewer"] == change["by"] == "A. B."
    assert file["experiments"] == change["labels"]["d"] == [{"host": "CB7", "ka": "2000"}]


def test_undo_does_not_follow_a_row_that_has_moved(topic):
    topic.add("c", [{"guest": "A", "ka": "5"}, {"guest": "B", "ka": "50"}], "Text.")
    apply(topic, entry("c", 0, value="50"))
    labels = topic.write("labels.json", topic.rows("c")[::-1])
    assert topic.gold("confirm", paper="c", labels=labels, reviewer="a curator").status == 0
    before = topic.snapshot()
    assert topic.gold("undo", change=1).status != 0 and topic.snapshot() == before


@pytest.mark.parametrize(
    ("name", "labels", "reviewer"),
    [
        ("labels.json", "[]", "a curator"),
        ("labels.csv", "paper,ka\nb,5\n", "a curator"),
        ("labels.csv", "ka,,host\n5,7,CB7\n", "a curator"),
        ("labels.csv", "host,ka\nCB7,5\n", "<your name>"),
    ],
)
def test_confirm_refuses_what_was_surely_not_meant(topic, name, labels, reviewer):
    Path(name).write_text(labels)
    before = topic.snapshot()
    assert topic.gold("confirm", paper="a", labels=name, reviewer=reviewer).status == 2
    assert topic.snapshot() == before


def test_apply_warns_of_nonsense_and_its_hint_means_this_copy(topic):
    topic.write("gold_corrections.json", [entry(value="5 bananas")])
    done = topic.gold("apply")
    assert "5 bananas" in done.err
    assert f"data={topic.data}" in "".join(done.out.split("\n"))
