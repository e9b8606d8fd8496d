"""What is scored is what is deployed."""

import base64
import json
from pathlib import Path

import pytest

import chemprompt
from goldsets.goldset import DEMO_TOPIC, load_gold_set

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]


def wiki_input(page, pdf):
    """The wiki's request, from the page alone and with none of the product's code."""
    system, task = page.split("[SYSTEM-LIKE INSTRUCTIONS]", 1)[1].split("[TASK]", 1)
    data = "data:application/pdf;base64," + base64.b64encode(pdf.read_bytes()).decode()
    paper = {"type": "input_file", "filename": pdf.name, "file_data": data}
    return [
        {"role": "user", "content": [paper, {"type": "input_text", "text": task.strip()}]},
        {"role": "developer", "content": [{"type": "input_text", "text": system.strip()}]},
    ]


@pytest.fixture(params=[DEMO_TOPIC, "Host_guest_SAMPL"])
def pdf_set(request, pdfs_read_once):
    data = Path() if request.param == DEMO_TOPIC else request.getfixturevalue("shared") / "datasets"
    return data, load_gold_set(request.param, data)


@pytest.mark.shortcut(False)
def test_the_exported_file_gives_the_request_that_was_scored(server, pdf_set, tmp_path):
    data, gold = pdf_set
    by_content = {p.paper.path.read_bytes(): p for p in gold.publications}

    def better_with_rules(request):
        rows = by_content[request.pdfs[0]].rows[: None if "[RULES]" in request.text else 0]
        names = list(gold.profile.by_name)
        lines = [names, *([row.get(name, "").replace(",", " ") for name in names] for row in rows)]
        return "```csv\n" + "\n".join(map(",".join, lines)) + "\n```"

    server.respond = better_with_rules
    model = {"model": "openai/gpt-5.1", "api_base": server.url}
    result = chemprompt.run(
        gold.profile.topic, data=data, optimizer="optuna", limit=7, force=True, **model
    )
    exported = Path(chemprompt.export(result.run_dir, tmp_path / "wiki", force=True).path)

    assert result.winner != result.seed
    assert result.test.winner.f1 == 1
    assert exported.name == f"Prompt_import_{gold.profile.topic}.wiki"
    scored = [request.body for request in server.requests[result.search.calls :]]
    for body in scored:
        for key in ("prompt_cache_key", "store"):  # Neither changes the reply.
            body.pop(key, None)
    tested = [p for p in gold.publications if p.id in result.splits["test"]]
    assert len(scored) == 2 * len(tested) > 0
    for publication in tested:
        messages = wiki_input(exported.read_bytes().decode(), publication.paper.path)
        assert {"model": "gpt-5.1", "reasoning": {"effort": "none"}, "input": messages} in scored


def test_a_users_page_is_measured_verbatim(study, tmp_path):
    page = "Lost.\n[SYSTEM-LIKE INSTRUCTIONS]\n\tTabs\tstay.\n    So does this.\n[TASK]\n Go. \n"
    (tmp_path / "mine.wiki").write_text(page)

    result = chemprompt.run(**study.settings(optimizer="baseline", prompt_file="mine.wiki"))

    user, developer = study.server.requests[0].messages
    assert user["content"][1]["text"] == "Go."
    assert developer["content"] == [
        {"type": "input_text", "text": "Tabs\tstay.\n    So does this."}
    ]
    assert Path(result.run_dir, "prompt.wiki").read_text() == page


def test_export_shows_the_diff_and_keeps_the_page_that_it_replaces(study, cli):
    folder = Path(chemprompt.run(**study.settings()).run_dir)
    page = Path("wiki/MediaWiki/Prompt_import_Binding.wiki")
    page.parent.mkdir(parents=True)
    page.write_text("An older page.\n")

    finished = cli("export", run=folder, wiki="wiki")

    assert finished.status == 0
    assert "-An older page." in finished.out
    assert "+[WORKED EXAMPLES]" in finished.out
    assert "was not the run's baseline" in finished.err
    assert page.read_bytes() == (folder / "prompt.wiki").read_bytes()
    assert [path.read_text() for path in (folder / "replaced").iterdir()] == ["An older page.\n"]


def test_without_evidence_export_explains_and_needs_force(study, cli):
    folder = chemprompt.run(**study.settings(limit=9, force=True)).run_dir

    refused = cli("export", run=folder, wiki="wiki")

    assert refused.status == 1
    assert "a verdict needs 6 papers" in refused.err
    assert "force=true" in refused.err
    assert not Path("wiki").exists()
    assert cli("export", "--json", run=folder, wiki="wiki", force="true").json["written"]


def test_a_page_that_was_edited_after_the_run_is_not_exported(study):
    folder = Path(chemprompt.run(**study.settings()).run_dir)
    (folder / "prompt.wiki").write_text("Something else.")

    with pytest.raises(chemprompt.CheckFailed, match="changed after it had been scored"):
        chemprompt.export(folder, "wiki")


@pytest.mark.parametrize(("optimizer", "status"), [("optuna", 0), ("baseline", 1)])
def test_export_prompt_exports_only_a_better_page(study, cli, optimizer, status):
    settings = study.settings(optimizer=optimizer, wiki="wiki")

    finished = cli("run", "--export-prompt", "--json", **settings)

    assert finished.status == status
    assert Path("wiki/MediaWiki/Prompt_import_Binding.wiki").exists() == (status == 0)
    assert json.loads(Path(finished.json["run_dir"], "result.json").read_text()) == finished.json


def test_a_column_that_only_the_wiki_knows_is_not_lost_silently(study, cli):
    (study.folder / "profile.json").unlink()
    Path("seed.wiki").write_text("[TASK]\nThe header is:\nhost,guest,ka,solvent")
    template = Path("wiki/Template/Binding.wiki")
    template.parent.mkdir(parents=True)
    template.write_text("{{#subobject:|A={{{host|}}}|B={{{guest|}}}|C={{{ka|}}}|D={{{solvent|}}}}}")
    blind = study.settings(prompt_file="seed.wiki", optimizer="optuna")
    page = Path("wiki/MediaWiki/Prompt_import_Binding.wiki")

    linted = cli("lint", topic=study.topic, data=study.data, prompt_file="seed.wiki")
    searched = cli("run", "--json", **blind)
    refused = cli("export", run=searched.json["run_dir"], wiki="wiki")

    for warned in (linted, searched):
        assert "asks for solvent, which no gold file has" in " ".join(warned.err.split())
    assert (searched.json["verdict"], refused.status, page.exists()) == ("better", 1, False)
    assert "no longer asks for solvent" in " ".join(refused.err.split())
    assert cli("export", run=searched.json["run_dir"], wiki="wiki", force="true").status == 0

    chemprompt.export(chemprompt.run(**blind, wiki="wiki").run_dir, "wiki")
    assert "host,guest,ka,solvent" in page.read_text()
