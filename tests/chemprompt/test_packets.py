"""Commands whose requests and replies are files."""

import json
import shutil
import signal
import threading
import time
from pathlib import Path

import pytest

import chemprompt
from chemprompt.evaluation.evaluating import EvaluateSettings
from tests import my_topic, packets
from tests.packets import FOLDER, MODEL, answer, open_requests, reply_of, save, until_done

NAME = "Model 5 (via packets)"
OPINION = json.dumps({"1": {"quote": "CB[7] binds", "value": "CB[7]", "confidence": 0.9}})


@pytest.fixture
def keys(study):
    study.helps = ""
    usual = {"topic": study.topic, "data": study.data, "split": "validation"}
    return usual | {"model": MODEL, "answered_by": "Model 5"}


@pytest.fixture
def respond(study):
    return lambda request: OPINION if "Items:\n" in request.text else study.respond(request)


def without(keys, *names):
    return {name: value for name, value in keys.items() if name not in names}


def files(folder=FOLDER):
    return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


def sizes(waves):
    return [len(wave) for wave in waves]


def test_a_wave_is_written_and_the_command_goes_on_once_it_is_answered(cli, keys, respond):
    first = cli("evaluate", "--json", **keys)

    assert first.status == 4
    assert [r["request"] for r in first.json["requests"]] == [
        str(path.resolve()) for path in open_requests()
    ]
    [page] = {path.parent for path in open_requests()}
    assert "8 requests wait" in first.err
    assert f"{page.resolve()} (8)" in first.err

    reply_of(answer(respond)[0]).unlink()
    assert len(cli("evaluate", "--json", **keys).json["requests"]) == 1

    answer(respond)
    done = cli("evaluate", "--json", **without(keys, "answered_by")).json
    assert (done["f1"], done["model"], done["calls"], done["unscored"]) == (1, NAME, 8, {})


@pytest.mark.parametrize("how", [{}, {"api": "chat", "structured": True}, {"vision": 1}])
def test_a_request_is_what_a_hosted_model_gets(study, keys, how):
    Path("a b?.pdf").write_bytes(my_topic.pdf(1))
    usual = {"topic": study.topic, "data": study.data} | how
    chemprompt.extract("a b?.pdf", **usual, model="openai/gpt-4o", api_base=study.server.url)

    with pytest.raises(chemprompt.RepliesPending) as raised:
        chemprompt.extract("a b?.pdf", **usual, model=MODEL)

    [sent], [waiting] = study.server.requests, raised.value.requests
    written = packets.received(Path(waiting.request))
    marks = "".join(f"[Attached: {Path(file).name}]\n\n" for file in waiting.attachments)
    assert [m["role"] for m in written.messages] == [m["role"] for m in sent.messages]
    assert written.text.replace(marks, "") == sent.text != written.text
    pdf, *images = (Path(file).read_bytes() for file in waiting.attachments)
    assert [pdf] == sent.pdfs
    assert [image[1:4] for image in images] == [b"PNG"] * how.get("vision", 0)
    if how.get("structured"):
        schema = Path(waiting.request).read_text("utf-8").rpartition("=====")[2]
        assert json.loads(schema) == sent.body["response_format"]["json_schema"]["schema"]


def test_the_replies_alone_replay_elsewhere_and_nothing_is_written(study, keys, respond):
    first, _ = until_done(lambda: chemprompt.evaluate(**keys), respond)
    kept, data = Path("kept"), shutil.copytree(study.data, "moved")
    shutil.copytree(FOLDER, kept, ignore=shutil.ignore_patterns("*.request.txt", ".*"))
    before = files(kept)

    again = chemprompt.evaluate(study.topic, data=data, split="validation", model="packets/kept")

    assert (again.f1, again.model) == (first.f1, NAME)
    assert files(kept) == before


def test_an_edited_reply_counts_and_no_other_folder_gets_it(keys, respond):
    _, [wave] = until_done(lambda: chemprompt.evaluate(**keys), respond)
    save(reply_of(wave[0]), "I found nothing.")

    assert chemprompt.evaluate(**keys).recall == 7 / 8
    with pytest.raises(chemprompt.RepliesPending, match="8 requests"):
        chemprompt.evaluate(**keys | {"model": "packets/other"})


def test_a_half_written_reply_is_named_and_never_scored(cli, keys, respond):
    cli("evaluate", **keys)
    reply = reply_of(answer(respond)[0])
    half = reply.read_text()[:-8]
    save(reply, half)

    refused = cli("evaluate", **keys)

    assert refused.status == 4
    assert f"{reply.resolve()}: a block that opens with ``` is never closed" in refused.err
    assert "[end of reply]" in refused.err
    save(reply, f"{half}\n[end of reply]")
    assert chemprompt.evaluate(**keys).f1 < 1


def test_a_reply_is_found_under_the_name_that_notepad_gives_it(cli, keys, respond):
    cli("evaluate", **keys)
    reply = reply_of(answer(respond)[0])
    reply.rename(f"{reply}.txt")

    assert chemprompt.evaluate(**keys).f1 == 1


def test_a_folder_keeps_to_one_model(cli, keys, respond):
    assert cli("evaluate", **keys | {"answered_by": "A typo"}).status == 4
    until_done(lambda: chemprompt.evaluate(**keys), respond)

    with pytest.raises(chemprompt.InputError, match="replies of Model 5, not of Model 6"):
        chemprompt.evaluate(**keys | {"answered_by": "Model 6"})


def test_without_a_name_it_works_with_a_warning(keys, respond):
    result, _ = until_done(lambda: chemprompt.evaluate(**without(keys, "answered_by")), respond)

    assert result.model == "unnamed (via packets)"
    assert any("answered_by=" in warning for warning in result.warnings)


def test_the_new_keys_change_no_account():
    assert not {"answered_by", "wait"} & EvaluateSettings(topic="T").model_dump().keys()


def test_a_changed_command_removes_its_old_requests_and_no_others(cli, keys, respond):
    cli("evaluate", **keys | {"split": "train"})
    others = set(open_requests())
    cli("evaluate", **keys)
    answered = min(set(open_requests()) - others)
    save(reply_of(answered), "I found nothing.")

    changed = cli("evaluate", "--json", **keys, structured=True)

    needed = {Path(r["request"]).relative_to(Path.cwd()) for r in changed.json["requests"]}
    assert set(open_requests()) == others | needed
    assert answered.exists()
    assert "no longer needed: 7 requests" in changed.err
    assert "Other commands have left 8 requests" in changed.err


@pytest.mark.parametrize("model", ["packets", "packets/", "packets/file"])
def test_a_bad_folder_is_refused(cli, keys, model):
    Path("file").touch()

    assert cli("evaluate", **keys | {"model": model}).status == 2


def test_a_folder_that_cannot_be_written_says_what_it_lacks(cli, keys):
    Path("file").touch()

    refused = cli("evaluate", **keys | {"model": "packets/file/answers"})

    assert refused.status == 2
    assert "lacks 8 of the replies" in refused.err


def test_wait_goes_on_through_every_wave_and_past_a_refused_reply(keys, respond):
    done = threading.Event()

    def work():
        while not open_requests():
            time.sleep(0.05)
        first = open_requests()[0]
        save(reply_of(first), "")
        # The other seven papers reach the critic only if the command is executed again.
        while len(list(FOLDER.glob("*/*.reply.txt"))) < 15 and not done.wait(0.05):
            answer(respond)
        save(reply_of(first), respond(packets.received(first)))
        while not done.wait(0.05):
            answer(respond)

    threading.Thread(target=work, daemon=True).start()
    try:
        result = chemprompt.evaluate(**keys, critic=0.5, wait=True)
    finally:
        done.set()

    assert (result.f1, result.calls) == (1, 16)


def test_ctrl_c_ends_the_wait(cli, keys, monkeypatch):
    monkeypatch.setattr(
        "chemprompt.cli.waiting._stamps", lambda _: signal.raise_signal(signal.SIGINT)
    )

    stopped = cli("evaluate", **keys, wait=True)

    assert (stopped.status, len(open_requests())) == (130, 8)
    assert "goes on by itself" in stopped.err


def test_compare_asks_for_both_pages_at_once(keys, respond):
    for name in "ab":
        Path(name).write_text(f"{my_topic.PROMPT}\nPage {name}.")

    result, [wave] = until_done(lambda: chemprompt.compare(**keys, a="a", b="b"), respond)

    assert (len(wave), len({path.parent for path in wave})) == (16, 2)
    assert result.models == (NAME, NAME)


def test_a_hosted_model_is_paid_once_while_its_critic_is_waited_for(study, keys, respond):
    hosted = {"model": "openai/gpt-4o", "api_base": study.server.url}

    _, waves = until_done(
        lambda: chemprompt.evaluate(**keys | hosted, critic=0.5, critic_model=MODEL), respond
    )

    assert (sizes(waves), len(study.server.requests)) == ([8], 8)


def test_routing_asks_both_models_for_its_audit_and_then_the_cheap_one(cli, keys, respond):
    cheap, waves = Path("cheap"), []
    while (ended := cli("evaluate", "--json", **keys, cheap_model="packets/cheap")).status == 4:
        waves.append((len(answer(respond, cheap)), len(answer(respond))))

    assert waves == [(3, 3), (5, 0)]
    routing = ended.json["routing"]
    assert (routing["cheap_model"], routing["strong_model"]) == ("unnamed (via packets)", NAME)


def test_extract_keeps_to_the_budget_and_reads_a_corrected_reply(cli, study, keys, respond):
    usual = without(keys, "split") | {"papers": study.folder / "texts", "limit": 5, "jobs": 2}
    for _ in range(3):  # However the replies trickle in.
        assert cli("extract", **usual, max_calls=3).status == 4
        first = open_requests()[0]
        save(reply_of(first), respond(packets.received(first)))
    assert cli("extract", **usual, max_calls=3).status == 1
    assert not open_requests()

    result, [wave] = until_done(lambda: chemprompt.extract(**usual), respond)
    assert (len(wave), {paper.model for paper in result.papers}) == (2, {NAME})

    save(reply_of(wave[0]), "I found nothing.")
    assert sorted(len(paper.rows) for paper in chemprompt.extract(**usual).papers)[:2] == [0, 1]


def test_an_audit_asks_everything_at_once_and_writes_no_half_review(cli, study, keys, respond):
    gold = json.loads(study.gold(1).read_text())
    rows = [gold["experiments"][0] | {"ka": str(n + 1)} for n in range(90)]
    study.gold(1).write_text(json.dumps(gold | {"experiments": rows}))

    assert cli("gold", "audit", **keys).status == 4
    assert len(answer(respond)) > 8
    assert not list(study.folder.glob("gold_review*"))

    assert cli("gold", "audit", "--json", **keys).json["model"] == NAME


def test_a_draft_names_the_model(cli, study, keys, respond):
    study.gold(3).unlink()
    usual = without(keys, "split") | {"paper": study.folder / "texts" / "p03.txt"}

    assert cli("gold", "draft", **usual).status == 4
    assert not study.gold(3).exists()
    answer(respond)

    [draft] = cli("gold", "draft", "--json", **usual).json["drafts"]
    assert NAME in Path(draft["path"]).read_text()


def test_doctor_writes_no_probe(cli):
    assert cli("doctor", model=MODEL, probe=True).status == 0
    assert not FOLDER.exists()
