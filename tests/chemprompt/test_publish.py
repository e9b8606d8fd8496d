"""Against a real MediaWiki."""

from pathlib import Path

import pytest

import chemprompt
from chemwiki.live.api import PASSWORD_VARIABLE, USER_VARIABLE
from optimizers.runs.folder import RunFolder
from tests.mediawiki import COLLEAGUE, EDITOR

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]

SHORT = {"optimizer": "optuna", "max_calls": 32}
TITLE = "MediaWiki:Prompt import Binding"
SEED = "[SYSTEM-LIKE INSTRUCTIONS]\nRead λ & <b>µ</b> with care.\n[TASK]\nGive the table."


@pytest.fixture
def run(study, mediawiki):
    """A run that has improved on the live page."""
    mediawiki.save(TITLE, SEED)
    settings = study.settings(wiki=mediawiki.url, prompt_page="Prompt_import_Binding", **SHORT)
    result = chemprompt.run(**settings)
    assert result.verdict == "better"
    return RunFolder(Path(result.run_dir))


def test_a_seed_is_read_and_the_winner_published_read_back_and_rolled_back(run, mediawiki, cli):
    result, keys = run.read_result(), {"run": run.path, "wiki": mediawiki.url}
    assert run.candidate(result.seed).read_text() == SEED

    preview = cli("publish", **keys)
    assert (preview.status, mediawiki.text(TITLE)) == (0, SEED)
    assert preview.out.index("+[REPLY FORMAT]") < preview.out.index("add --write")

    published = cli("publish", "--write", "--json", **keys).json
    live = mediawiki.client.read(TITLE)
    assert live.text + "\n" == run.prompt.read_text()
    assert (published["written"], published["revision"], live.user) == (True, live.id, "Curator")
    assert live.summary == published["summary"]
    f1 = f"F1 {result.test.seed.f1:.3f} → {result.test.winner.f1:.3f}"
    for evidence in ("better on 8 unseen papers", f1, "95% interval", "gpt-4o", run.path.name):
        assert evidence in live.summary
    assert "already holds this page" in cli("publish", "--write", **keys).out

    assert cli("publish", "--rollback", **keys).status == 0
    assert mediawiki.client.read(TITLE) == live
    assert cli("publish", "--rollback", "--write", **keys).status == 0
    assert mediawiki.text(TITLE) == SEED
    again = cli("publish", "--rollback", "--write", topic="Binding", wiki=mediawiki.url)
    assert (again.status, mediawiki.text(TITLE)) == (1, SEED)


def test_nothing_is_written_after_a_conflict_a_wrong_password_or_a_missing_right(
    run, mediawiki, cli, monkeypatch
):
    def publish(*flags, **more):
        return cli("publish", "--write", *flags, run=run.path, wiki=mediawiki.url, **more)

    wrong = "w" * 32
    with monkeypatch.context() as changed:
        changed.setenv(PASSWORD_VARIABLE, wrong)
        refused = publish("--json")
        assert (refused.status, "login as Curator@publisher failed" in refused.err) == (2, True)
        assert wrong not in refused.out + refused.err
        changed.delenv(PASSWORD_VARIABLE)
        assert "Special:BotPasswords" in publish().err
    with monkeypatch.context() as changed:
        changed.setenv(USER_VARIABLE, EDITOR)
        refused = publish()
        assert (refused.status, "lacks the right" in refused.err) == (2, True)
    assert mediawiki.text(TITLE) == SEED

    theirs = mediawiki.save(TITLE, SEED + " Be brief.")
    refused = publish(force="true")
    assert (refused.status, mediawiki.text(TITLE)) == (1, theirs.text)
    assert f"Colleague saved revision {theirs.id}" in refused.err
    assert publish(overwrite=theirs.id - 1).status == 1
    assert publish(overwrite=theirs.id).status == 0
    assert "against another page" in mediawiki.client.read(TITLE).summary

    later = mediawiki.save(TITLE, "A colleague's page.")
    assert (publish("--rollback").status, mediawiki.text(TITLE)) == (1, later.text)
    stored = b"".join(path.read_bytes() for path in run.path.rglob("*") if path.is_file())
    assert mediawiki.password.encode() not in stored


def test_run_writes_only_with_write_and_checks_the_right_before_it_spends(
    study, mediawiki, cli, monkeypatch
):
    settings = study.settings(wiki=mediawiki.url, **SHORT)
    with monkeypatch.context() as changed:
        changed.setenv(USER_VARIABLE, EDITOR)
        refused = cli("run", "--write", **settings)
        assert (refused.status, study.server.requests) == (2, [])
        assert "editinterface" in refused.err

    dry = cli("run", "--write", "--force", "--dry-run", **settings | {"optimizer": "baseline"})
    assert (dry.status, mediawiki.text(TITLE)) == (0, None)
    assert "plan=true" in dry.err.splitlines()[0] and study.server.requests

    assert f"wiki={mediawiki.url}" in cli("run", **settings).out.partition("chemprompt publish")[2]
    assert mediawiki.text(TITLE) is None

    done = cli("run", "--write", "--json", **settings).json
    assert mediawiki.text(TITLE) + "\n" == Path(done["run_dir"], "prompt.wiki").read_text()
    assert done["exported"].endswith("title=MediaWiki:Prompt_import_Binding")

    # The page did not exist before, and an empty one would be sent as the prompt.
    undo = {"topic": "Binding", "wiki": mediawiki.url}
    assert "could not delete" in cli("publish", "--rollback", "--write", **undo).err
    monkeypatch.setenv(USER_VARIABLE, COLLEAGUE)
    assert cli("publish", "--rollback", "--write", **undo).status == 0
    assert mediawiki.text(TITLE) is None


def test_a_page_is_not_published_with_an_error_or_if_saving_would_change_it(study, mediawiki, cli):
    def publish(seed):
        Path("seed.wiki").write_text(seed)
        run = chemprompt.run(**study.settings(optimizer="baseline", prompt_file="seed.wiki"))
        return cli("publish", "--write", "--force", run=run.run_dir, wiki=mediawiki.url)

    assert "ka is asked for in mM-1" in publish("Give ka in mM-1.").err
    assert "was scored, in line 2 at '~~~~'" in publish("Give the table.\n~~~~").err
    assert mediawiki.text(TITLE) is None


def test_a_page_that_the_run_never_met_is_replaced_only_by_force(study, mediawiki, cli):
    mediawiki.save(TITLE, SEED)
    keys = {"run": chemprompt.run(**study.settings(**SHORT)).run_dir, "wiki": mediawiki.url}

    assert "was not the run's baseline" in cli("publish", "--write", **keys).err
    assert mediawiki.text(TITLE) == SEED
    assert cli("publish", "--write", "--force", **keys).status == 0
    assert [path.read_text() for path in Path(keys["run"], "replaced").iterdir()] == [SEED]


def test_a_folder_and_a_url_are_not_taken_for_each_other(study, cli):
    assert "URL of the live wiki" in cli("run", "--write", **study.settings()).err
    assert "`publish`" in cli("export", run="any", wiki=study.server.url).err
    assert "goes with wiki=" in cli("run", **study.settings(prompt_page="true")).err
    assert study.server.requests == []
    assert not Path("http:").exists()
