import json
from pathlib import Path

import pytest

import chemprompt
from chemwiki.lint import has_errors, lint_errors
from goldsets.goldset import load_gold_set
from goldsets.splits import split
from optimizers.evaluation.setup import load_page
from optimizers.runs.folder import RunFolder
from optimizers.runs.plan import Plan
from optimizers.settings import SearchSettings
from tests.builders import ELECTRO, PHOTO

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("blank_figures")]

GENERAL = "Publication_import_prompt"
FAULTY = "Lost.\n[TASK]\nGive ka in mM-1.\nThe header is:\nhost,ka"


def test_lint_reports_each_finding_with_its_line_and_fix_and_can_mend(cli):
    Path("page.wiki").write_bytes("\ufeffGo.\r\n\r\nGive Kd in M and ΔG in J/mol.".encode())
    keys = {"topic": "Host_Guest_interaction", "prompt_file": "page.wiki"}

    finished = cli("lint", "--json", **keys, mended="mended.wiki")

    assert finished.status == 1
    errors = [f for f in finished.json["findings"] if f["severity"] == "error"]
    assert [(f["column"], f["line"], f["fix"]) for f in errors] == [
        ("kd", 3, "Ask for it in mM."),
        ("deltaG", 3, "Ask for it in kJ/mol."),
    ]
    assert "Line 3: kd is asked for in M" in cli("lint", **keys).out
    assert cli("lint", **keys | {"prompt_file": "mended.wiki"}).status == 0
    assert cli("lint", **keys | {"prompt_file": "absent.wiki"}).status == 2


def test_a_faulty_seed_is_measured_verbatim_and_only_a_mended_winner_is_exported(study, cli):
    Path("seed.wiki").write_text(FAULTY)

    baseline = cli("run", "--json", **study.settings(prompt_file="seed.wiki", optimizer="baseline"))
    assert "error on line 3: ka is asked for in mM-1" in baseline.err
    assert all("mM-1" in request.text for request in study.server.requests)
    refused = cli("export", run=baseline.json["run_dir"], wiki="wiki", force="true")
    assert (refused.status, "Line 3: ka" in refused.err, Path("wiki").exists()) == (1, True, False)

    result = chemprompt.run(**study.settings(prompt_file="seed.wiki", max_calls=48))
    page = Path(chemprompt.export(result.run_dir, "wiki").path).read_text()
    assert "Lost." in page and "Give ka in M-1." in page and "Give ka in mM-1" not in page
    assert not has_errors(page, RunFolder(Path(result.run_dir)).read_manifest().profile)


def test_a_search_goes_on_where_an_error_needs_a_hand_edit_and_says_so(study):
    Path("seed.wiki").write_text(FAULTY.replace("mM-1.", "mM-1. A usual ka is 1.2."))

    result = chemprompt.run(**study.settings(prompt_file="seed.wiki", max_calls=48))

    assert result.winner != result.seed and result.mended_seed is None
    assert any("needs a hand edit" in warning for warning in result.warnings)
    with pytest.raises(chemprompt.CheckFailed, match="by hand"):
        chemprompt.export(result.run_dir, "wiki", force=True)


def test_export_holds_the_page_against_the_schema_that_the_folder_has_today(study, cli):
    run = chemprompt.run(**study.settings(optimizer="baseline")).run_dir
    for name, text in {
        "Template/Binding": "{{#subobject:|A={{{host|}}}|B={{{guest|}}}|Ka={{{ka|}}}}}",
        "Property/Ka": "[[Has type::Quantity]] [[Corresponds to::1 mM-1]]",
    }.items():
        Path("wiki", name).parent.mkdir(parents=True)
        Path("wiki", f"{name}.wiki").write_text(text)

    refused = cli("export", "--json", run=run, wiki="wiki", force="true")

    assert (refused.status, [f["column"] for f in refused.json["findings"]]) == (1, ["ka"])


def test_runs_under_different_profiles_or_gold_are_not_compared_silently(study, cli):
    def run():
        return chemprompt.run(**study.settings(optimizer="baseline")).run_dir

    first = run()
    assert "differ" not in str(cli("compare", "--json", a=first, b=first).json["warnings"])
    profile = study.folder / "profile.json"
    changes = {"version": "with rules", "rules": ["Be exact."]}
    profile.write_text(json.dumps(json.loads(profile.read_text()) | changes))
    study.add(40, "train")

    shown = " ".join(cli("compare", a=first, b=run()).out.split())

    assert "differ in their profile" in shown and "(version with rules)" in shown
    assert "differ in their gold" in shown


def test_a_candidate_with_an_error_is_never_sent(study):
    Path("variants.txt").write_text("Give ka in mM-1.\n---\nGive ka in L/mol. Header: host,ka")

    result = chemprompt.run(
        **study.settings(optimizer="optuna", variants="variants.txt", max_calls=48)
    )

    sent = [request.text for request in study.server.requests]
    assert any("ka in L/mol" in text for text in sent)
    assert any("variant 1 will not be tried" in warning for warning in result.warnings)
    assert not any("Give ka in mM-1" in text for text in sent)


def test_candidates_from_the_real_pages_keep_their_text_and_have_no_error(shared, tmp_path):
    for path in [*shared.glob("wikischema/MediaWiki/*"), *shared.glob("draft-prompts/*")]:
        topic = path.stem.removeprefix("Prompt_import_").replace(GENERAL, PHOTO.topic)
        gold = load_gold_set(topic, tmp_path)
        seed = load_page(path, gold.profile)
        plan = Plan(SearchSettings(topic=topic), gold, split([]), seed, [])

        grown = plan.start.edited(rules=("Be exact.",)).render()

        assert (plan.start.id == seed.id) == (topic == ELECTRO.topic)
        assert not has_errors(plan.start.render(), gold.profile)
        assert not has_errors(grown, gold.profile)
        lines = dict(enumerate(seed.render().splitlines(), 1))
        changed = {number for number, line in lines.items() if line.strip() not in grown}
        faulty = {error.line for error in lint_errors(seed.render(), gold.profile)}
        headers = {n for n, line in lines.items() if line.startswith(gold.profile.columns[0].name)}
        assert changed <= faulty | headers
