"""A gold set cannot reach outside the data folder unless its user allows it."""

import json
from pathlib import Path

import pytest

from chembase.errors import InputError
from goldsets.goldset import load_gold_set, require_papers, topic_folders
from optimizers.runs.plan import make_plan
from optimizers.settings import SearchSettings
from tests.curator import Topic

PRIVATE = "A private note. CB7 binds alanine with Ka = 1200 M-1."
ROWS = [{"host": "CB7", "guest": "alanine", "ka": "1.2"}]


@pytest.fixture
def topic(tmp_path, cli):
    return Topic(tmp_path / "data", cli)


@pytest.fixture
def private(home):
    home.mkdir(exist_ok=True)
    for name in ("note.txt", "key"):
        (home / name).write_text(PRIVATE)
    return home / "note.txt"


def files(topic, **keys):
    [publication] = load_gold_set(topic.name, topic.data, **keys).publications
    require_papers([publication], supplements=True)
    return publication.files(supplements=True)


@pytest.mark.parametrize("key", ["pdf", "text", "si", "attachments"])
@pytest.mark.parametrize(
    "name",
    [
        "{private}",
        "../../home/note.txt",
        "texts\\..\\..\\..\\home\\note.txt",
        "~/note.txt",
        "texts/link.txt",
        "linked/note.txt",
        "pdfs/key",
        "pdfs/../home/key",
    ],
)
def test_a_way_out_needs_the_setting(topic, private, key, name):
    (topic.folder / "texts/link.txt").symlink_to(private)
    (topic.folder / ("pdfs" if "key" in name else "linked")).symlink_to(private.parent)
    gold_file = topic.add("a", ROWS, "A paper.", **{key: name.format(private=private)})
    with pytest.raises(InputError, match="allow_outside=true") as raised:
        files(topic)
    assert str(gold_file) in raised.value.cause
    assert files(topic, allow_outside=True)[-1].text == PRIVATE


def test_a_doi_is_no_way_out(topic):
    topic.add("a", ROWS, doi="..\\..\\..\\home\\note")
    with pytest.raises(InputError, match="allow_outside=true"):
        files(topic)


@pytest.mark.parametrize("linked", ["data", "data/Binding", "data/Binding/pdfs"])
def test_a_linked_folder_works(topic, tmp_path, linked):
    (topic.folder / "pdfs").mkdir()
    (topic.folder / "pdfs/a.txt").write_text("A paper.")
    topic.add("a", ROWS, text="pdfs/a.txt")
    Path(linked).rename("elsewhere")
    Path(linked).symlink_to(tmp_path / "elsewhere")
    assert files(topic)[0].text == "A paper."


def test_any_way_within_the_data_folder_works(topic):
    (topic.data / "common.txt").write_text("A paper.")
    (topic.folder / "texts/a.txt").symlink_to(topic.data / "common.txt")
    topic.add("a", ROWS, text="texts/a.txt", si=["../common.txt", str(topic.data / "common.txt")])
    assert [file.text for file in files(topic)] == ["A paper."] * 3


def test_such_gold_opens_whole_and_nothing_of_the_file_gets_out(cli, topic, private, server):
    topic.add("a", ROWS, text=str(private))
    (topic.folder / "texts/new.txt").symlink_to(private)
    Path("saved").mkdir()
    Path("saved/a.json").write_text(json.dumps(ROWS))
    hosted = ["model=openai/gpt-4o", f"api_base={server.url}"]
    place = {"topic": topic.name, "data": topic.data}
    for words, status in (
        (["score", "extracted=saved"], 0),
        (["status"], 0),
        (["gold", "check"], 1),
        (["gold", "fetch"], 1),
        (["gold", "draft", "min_count=2", *hosted], 1),
        (["gold", "audit", *hosted], 2),
        (["evaluate", "split=all", *hosted], 2),
        (["doctor", *hosted], 1),
    ):
        done = cli(*words, "--json", **place)
        assert done.status == status and "allow_outside=true" in done.out + done.err, words
        assert "binds alanine" not in done.out
    assert not server.requests
    assert cli("score", "--json", extracted="saved", **place).json["f1"] == 1
    assert cli("evaluate", *hosted, split="all", allow_outside=True, **place).status == 0
    assert PRIVATE in server.requests[0].text
    assert "allow_outside=true --no-ask" in " ".join(
        topic.gold("check", allow_outside=True).out.split()
    )


def test_a_supplement_outside_matters_only_where_it_is_sent(study, private):
    study.gold(0).write_text(json.dumps(json.loads(study.gold(0).read_text()) | {"si": "~/key"}))
    make_plan(SearchSettings(**study.settings()))
    with pytest.raises(InputError, match=r"p00\.json.*allow_outside=true"):
        make_plan(SearchSettings(**study.settings(si=True)))


def test_the_setting_is_stored_with_a_run_but_is_in_no_fingerprint(study):
    a, b = (make_plan(SearchSettings(**study.settings(allow_outside=v))) for v in (False, True))
    assert a.fingerprints == b.fingerprints and b.stored_settings["allow_outside"] is True
    assert a.settings.model_dump() == b.settings.model_dump()


def test_a_draft_takes_a_copy_of_a_paper_from_outside(topic, private):
    Path("saved").mkdir()
    Path("saved/note.json").write_text(json.dumps(ROWS))
    assert topic.gold("draft", paper=private, extracted="saved").status == 0
    assert files(topic, drafts=True)[0].path == topic.folder / "texts/note.txt"
    assert topic.gold("undo").status == 0 and not any((topic.folder / "texts").iterdir())


@pytest.mark.parametrize("name", ["linked/new.txt", "../new.json", "texts/new.txt"])
def test_a_strangers_journal_neither_writes_nor_reads_outside(topic, private, name):
    (topic.folder / "linked").symlink_to(private.parent)
    before = topic.folder / "journal/0001/before" / name
    before.parent.mkdir(parents=True, exist_ok=True)
    before.symlink_to(private) if name.startswith("texts") else before.write_text("planted")
    change = {"number": 1, "action": "apply", "by": "a", "files": {name: None}}
    topic.write("journal/0001/change.json", change)
    done = topic.gold("undo")
    assert done.status == 2 and "outside" in done.err and not (topic.folder / name).exists()


@pytest.mark.parametrize("name", ["../Other", "/Other", "a\\..\\..\\Other", "C:Other", ".."])
def test_a_topics_name_is_no_path(cli, tmp_path, name):
    Topic(tmp_path, cli).folder.rename("Other")
    assert name not in topic_folders(Path("data"), in_wiki=[name])
    done = cli("status", topic=name, data="data")
    assert done.status == 2 and "not the name of a topic" in done.err


def test_an_import_writes_within_the_data_folder(cli, tmp_path):
    Path("rows.csv").write_text("doi,ka\n10.1000/../../..\\..\\x,1\n")
    assert cli("gold", "import", "rows.csv", topic="../../Up", data="a/b/data").status == 0
    assert all(path.is_relative_to("a/b/data") for path in Path().rglob("*.json"))
    [folder] = Path("a/b/data").iterdir()
    [publication] = load_gold_set(folder.name, folder.parent).publications
    assert publication.paper.path.parent == folder / "pdfs"
