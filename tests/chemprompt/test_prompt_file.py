"""A page that came from no search, on its way to the wiki."""

import shlex
import shutil
from pathlib import Path

import pytest

import chemprompt
from chemprompt import CheckFailed
from tests import my_topic

TITLE = "MediaWiki:Prompt import Binding"
GENERAL = "Publication import prompt"
OLD, NEW = "[TASK]\nGive the table.\n", "[TASK]\nGive the table. Do not forget ka.\n"


def commands_in(screen):
    lines = [line for line in screen.splitlines() if line.strip().startswith("chemprompt ")]
    return [shlex.split(line)[1:] for line in lines]


def test_the_real_pages_turnover_frequency_ships_in_the_two_commands_that_lint_prints(shared, cli):
    shutil.copytree(shared / "wikischema", "clone")
    page = Path("clone/MediaWiki/Prompt_import_Photocatalytic_CO2_conversion.wiki")
    keys = {"topic": "Photocatalytic_CO2_conversion", "wiki": "clone", "prompt_page": "true"}
    assert "h^-1" in page.read_text()

    mending, shipping = commands_in(cli("lint", **keys).out)

    assert (cli(*mending).status, cli(*shipping).status) == (1, 0)
    assert page.read_bytes() == Path("mended.wiki").read_bytes()
    assert cli("lint", **keys).status == 0


def test_the_general_prompt_is_linted_by_doctor_and_its_mend_replaces_it_alone(shared, cli):
    shutil.copytree(shared / "wikischema", "clone")
    own, general = sorted(Path("clone/MediaWiki").iterdir())
    before, keys = own.read_bytes(), {"topic": "Photocatalytic_CO2_conversion", "wiki": "clone"}
    Path("clone/Category").mkdir()
    Path("clone/Category/Homogeneous.wiki").write_text(f"[[Category:{keys['topic']}]]")

    found = cli("doctor", "--json", **keys, model="packets/none").json["findings"]
    _, linting = [shlex.split(f["fix"])[1:] for f in found if "60 times" in f["message"]]
    mending, shipping = commands_in(cli(*linting).out)

    assert (cli(*mending).status, cli(*shipping).status) == (1, 0)
    assert (own.read_bytes(), general.read_bytes()) == (before, Path("mended.wiki").read_bytes())


def test_the_wikis_property_ph_value_hides_no_order_on_other_values(shared):
    Path("page.wiki").write_text("TOF values must be reported per hour.")

    report = chemprompt.lint(
        "Photocatalytic_CO2_conversion", wiki=str(shared / "wikischema"), prompt_file="page.wiki"
    )

    assert report.findings[0].rule == "wrong-unit"


def test_no_shipping_command_is_printed_that_would_be_refused(shared, cli):
    shutil.copytree(shared / "wikischema", "clone")
    keys = {"topic": "Host_Guest_interaction", "wiki": "clone"}
    draft = shared / "draft-prompts/Prompt_import_Host_Guest_interaction.wiki"

    for source in ({"prompt_file": draft}, {"prompt_page": GENERAL}):
        linted = cli("lint", **keys, **source, mended="mended.wiki")
        assert (linted.status, commands_in(linted.out)) == (1, [])
    with pytest.raises(CheckFailed, match="asks for another table"):
        chemprompt.export(**keys, prompt_file="mended.wiki", prompt_page=GENERAL)
    assert cli("export", **keys, prompt_file="mended.wiki", prompt_page="Sidebar").status == 2


def test_the_general_prompt_is_published_and_rolled_back_by_its_title(mediawiki, cli):
    wrong, title = my_topic.PROMPT.replace("in M-1", "in mM-1"), f"MediaWiki:{GENERAL}"
    my_topic.fill(mediawiki, my_topic.PROMPT)
    mediawiki.save(title, wrong)
    keys = {"topic": my_topic.NAME, "wiki": mediawiki.url, "prompt_page": GENERAL}

    [shipping] = commands_in(cli("lint", **keys, mended="mended.wiki").out)
    [undo] = commands_in(cli(*shipping).out)

    assert mediawiki.text(title) == my_topic.PROMPT
    assert (cli(*undo).status, mediawiki.text(title)) == (0, wrong)


def test_only_a_pure_mend_ships_without_evidence_and_an_error_never_does(mediawiki, cli):
    wrong = my_topic.PROMPT.replace("in M-1", "in mM-1")
    my_topic.fill(mediawiki, wrong)
    keys = {"topic": my_topic.NAME, "wiki": mediawiki.url}
    [shipping] = commands_in(cli("lint", **keys, prompt_page="true", mended="mended.wiki").out)
    mended = Path("mended.wiki").read_text()

    def publish(text, **more):
        Path("mine.wiki").write_text(text)
        return chemprompt.publish(prompt_file="mine.wiki", write=True, **keys, **more)

    with pytest.raises(CheckFailed, match="no pure mend"):
        publish(f"{mended}\n\nBe brief.")
    with pytest.raises(CheckFailed, match="1 error"):
        publish(f"{wrong}\n\nBe brief.", force=True)
    shipped, live = cli(*shipping), mediawiki.client.read(my_topic.PROMPT_TITLE)
    assert (shipped.status, live.text) == (0, mended) and "WikiImport.php" in shipped.err
    assert "mended 1 lint error (wrong-unit)" in live.summary and "not tested" in live.summary
    assert cli(*commands_in(shipped.out)[0]).status == 0
    assert mediawiki.text(my_topic.PROMPT_TITLE) == wrong
    assert publish(f"{mended}\n\nBe brief.", force=True).summary.startswith(
        "chemprompt: not tested"
    )


def test_a_comparison_is_evidence_for_its_very_pages_alone(study, mediawiki):
    study.helps = "Do not forget"
    mediawiki.save(TITLE, OLD)
    Path("new.wiki").write_text(NEW)
    keys = study.settings(wiki=mediawiki.url, prompt_page="true", split="test")

    plan = chemprompt.compare(b="new.wiki", plan=True, **keys)
    assert plan.usd > 0 and study.server.requests == [] and not Path("runs").exists()
    compared = chemprompt.compare(b="new.wiki", **keys)
    assert (compared.verdict, compared.calls) == ("better", plan.calls)
    backed = {"prompt_file": "new.wiki", "evidence": compared.folder, "data": study.data}

    page = Path("wiki/MediaWiki/Prompt_import_Binding.wiki")
    page.parent.mkdir(parents=True)
    page.with_name("Publication_import_prompt.wiki").write_text("The general prompt.")
    with pytest.raises(CheckFailed, match=f"{GENERAL}, was not the comparison's a") as refused:
        chemprompt.export(wiki="wiki", **backed)
    assert "prompt_page=Publication_import_prompt" in refused.value.fix and not page.exists()
    page.write_text("Another page.")
    with pytest.raises(CheckFailed, match="was not the comparison's a"):
        chemprompt.export(wiki="wiki", **backed)
    page.write_text(OLD)
    Path("new.wiki").write_text(f"{NEW}!")
    with pytest.raises(CheckFailed, match="is not the page that"):
        chemprompt.export(wiki="wiki", **backed)
    Path("new.wiki").write_text(NEW)
    assert chemprompt.export(wiki="wiki", **backed).written and page.read_text() == NEW

    summary = chemprompt.publish(wiki=mediawiki.url, **backed).summary
    assert "better on 8 papers" in summary and "(8 test) that its author may have seen." in summary
    Path("idle.wiki").write_text(f"{OLD}Thanks.")
    idle = chemprompt.compare(b="idle.wiki", **keys).folder
    with pytest.raises(CheckFailed, match=r"no evidence.*1 other page before"):
        chemprompt.publish(wiki=mediawiki.url, evidence=idle, data=study.data)
    Path(idle, "b.wiki").write_text(NEW)
    with pytest.raises(CheckFailed, match="changed after it had been scored"):
        chemprompt.publish(wiki=mediawiki.url, evidence=idle, data=study.data)
