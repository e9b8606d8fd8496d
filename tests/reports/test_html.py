import json

import pytest

from metrics.doubts.withheld import Withheld
from optimizers.runs.folder import RunFolder
from scripts.screenshot_report import find_chromium
from tests.reports.awkward import COLUMN, GUEST, RULE

pytestmark = pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed")


def test_a_runs_report_shows_its_evidence_and_hostile_text_stays_text(cli, run, visit):
    assert cli("report", run).status == 0
    page = visit(run / "report.html")
    lines = page.locator("tr[data-column]:visible")

    assert page.title() == "Binding · chemprompt"
    assert page.locator("script").count() == 1
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 2
    assert page.locator(".verdict h2").inner_text() == "Verdict: better"
    effect = page.locator(".diff .effect")
    assert "score +0.125 (+0.050 to +0.200)" in effect.inner_text()
    assert effect.locator("xpath=following-sibling::tr[1]/td[3]").inner_text() == f"- {RULE}"
    page.click(".more summary")
    assert "rejected" in page.locator(".edits tr", has_text="Guess freely.").inner_text()
    assert page.get_by_text("ka is off by 1000 in p09.").is_visible()

    page.select_option("[name=show]", "wrong")
    assert page.locator(".filters output").inner_text() == "2 cells in 2 papers"
    page.select_option("[name=column]", "guest")
    assert lines.locator(".value").all_inner_texts() == ["amine-05x", GUEST, GUEST]
    assert "not found in the paper" in lines.locator("td").last.inner_text()
    page.select_option("[name=column]", COLUMN)
    assert "omitted cell: the cell was left empty" in lines.inner_text()

    page.select_option("[name=column]", "")
    page.select_option("[name=show]", "mended")
    assert lines.count() == 8
    page.fill("[name=text]", "P08")
    assert lines.locator(".value").all_inner_texts() == ["2096", "", "2096"]
    lines.locator("button").last.click()
    passage = "Page 1. CB[7] binds amine-08x with Ka = 2096 M-1."
    assert lines.locator("td").last.locator("blockquote").inner_text() == passage


def test_a_gain_from_leaving_out_is_told_at_the_top_and_reads_on_a_phone(cli, run, visit):
    folder = RunFolder(run)
    result = folder.read_result()
    value = {"publication": "p02", "column": "ka", "value": "5", "page": 1, "cells": 1}
    values = [value | {"passage": "It was found to be 5. " * 6}] * 13
    withheld = Withheld(values=values, f1_gain=result.test.f1_difference)
    test = result.test.model_copy(update={"withheld": withheld})
    folder.write_result(result.model_copy(update={"test": test}))
    cli("report", run)
    page = visit(run / "report.html", width=375)
    passage = page.get_by_text("It was found to be 5.").first

    assert "Leaving out values that the papers print" in page.locator(".verdict").inner_text()
    assert not passage.is_visible()
    page.get_by_text("All 13 rows").click()
    assert passage.bounding_box()["width"] > 260
    assert page.locator(".fold").count() > 0
    assert page.locator(".diff .ins td:last-child").first.bounding_box()["width"] > 260


def test_a_suites_report_holds_every_run_and_its_routing(cli, study, tmp_path, visit):
    arms = [
        {"name": "strong"},
        {"name": "cascade", "settings": {"cheap_model": "openai/gpt-4o-mini"}},
    ]
    (tmp_path / "two.json").write_text(json.dumps({"version": 1, "arms": arms}))
    result = cli("ablate", "two.json", "--json", **study.settings(optimizer="baseline")).json
    page = visit(tmp_path / result["suite_dir"] / "report.html")

    assert page.locator("img:visible").count() == 3
    assert not page.locator(".routing").is_visible()
    assert "has the highest F1" in page.locator(".conclusion p").inner_text()
    page.get_by_role("link", name="cascade").click()
    assert page.locator("h1:visible").last.inner_text() == "cascade, seed 0"
    decisions = page.locator(".routing:visible tbody td:nth-child(2)").all_inner_texts()
    assert sorted(decisions) == ["accepted"] * 5 + ["audited"] * 3
    assert result["arms"][1]["routing"] == {"accepted": 5, "audited": 3}
