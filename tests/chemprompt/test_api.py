"""The commands as functions: their examples, and their results in pandas and in a notebook."""

import doctest
import inspect
import pickle
import pkgutil
import shutil
from pathlib import Path
from unittest.mock import MagicMock

import pytest

import chemprompt
from chemprompt import api, gold
from chemprompt.cli.commands import SUMMARIES, load_command
from tests.manual import ROOT

pytestmark = [pytest.mark.shortcut, pytest.mark.usefixtures("pdfs_read_once")]

FUNCTIONS = {
    f"{prefix}{name}": function
    for prefix, module in (("", api), ("gold.", gold))
    for name, function in inspect.getmembers(module, inspect.isfunction)
    if function.__module__ == module.__name__ and not name.startswith("_")
}


def test_every_command_is_a_public_function_that_no_module_hides():
    names = {name.replace(".", " ").rstrip("_") for name in FUNCTIONS}
    modules = {module.name for module in pkgutil.iter_modules(chemprompt.__path__)}

    assert set(SUMMARIES) - names == {"review"}  # A screen, which serves until it is stopped.
    assert {name.partition(".")[0] for name in FUNCTIONS} <= set(chemprompt.__all__)
    assert modules & set(chemprompt.__all__) == {"gold"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_an_example_gives_what_it_shows_or_at_least_has_real_keys(name, monkeypatch):
    """One that shows a result is run. The others need a model, a wiki or the user's files."""
    function, called = FUNCTIONS[name], []
    example = doctest.DocTestParser().get_doctest(
        function.__doc__, {"chemprompt": chemprompt}, name, None, None
    )

    def check_keys(command, keys, **options):
        called.append(command)
        assert keys.keys() <= load_command(command).settings.model_fields.keys()
        return MagicMock()

    if shows_a_result := any(step.want for step in example.examples):
        shutil.copytree(ROOT / "datasets" / "Demo_host_guest", Path("datasets", "Demo_host_guest"))
    else:
        monkeypatch.setattr(inspect.getmodule(function), "call_command", check_keys)
    told = []

    failed, tried = doctest.DocTestRunner(verbose=False).run(example, out=told.append)

    assert not failed, "".join(told)
    assert tried and (shows_a_result or called)


def test_a_result_has_a_table_for_each_list_of_records(study):
    scores = chemprompt.evaluate(**study.settings(split="test"))

    papers, misses = scores.to_pandas(), scores.to_pandas("publications.misses")

    assert list(papers["f1"]) == [paper.f1 for paper in scores.publications]
    assert "misses" not in papers
    assert list(zip(misses["publications.id"], misses["got"], strict=True)) == [
        (paper.id, miss.got) for paper in scores.publications for miss in paper.misses
    ]
    assert len(misses) == 8
    assert list(scores.to_pandas("wiki_faults")) == ["column", "reason", "cells"]  # It is empty.
    with pytest.raises(chemprompt.InputError, match="Did you mean columns"):
        scores.to_pandas("colums")


@pytest.mark.usefixtures("blank_figures")
def test_a_run_is_one_row_and_an_extraction_one_row_an_experiment(study):
    result = chemprompt.run(**study.settings(optimizer="baseline"))
    extracted = chemprompt.extract(study.folder / "texts", run=result.run_dir, limit=2)

    [row] = result.to_pandas().to_dict("records")
    experiments = extracted.to_pandas()

    assert (row["optimizer"], row["test.seed.f1"]) == ("baseline", result.test.seed.f1)
    assert list(experiments["papers.id"]) == ["p00", "p01"]
    assert list(experiments["guest"]) == ["amine-00x", "amine-01x"]
    assert pickle.loads(pickle.dumps(result)) == result
    assert result.model_validate_json(result.model_dump_json()) == result


def test_a_notebook_shows_the_screen_and_its_warnings_as_text(study):
    study.server.respond = lambda request: study.respond(request).replace("amine", "<b>other")
    Path(study.folder, "gold", "p00.json").write_text(
        '{"text": "texts/p00.txt", "experiments": [{"guest": "amine-00x", "<i>": "1"}]}'
    )

    html = chemprompt.evaluate(**study.settings())._repr_html_()

    assert "<table>" in html
    assert "&lt;b&gt;other" in html and "<b>" not in html
    assert "&lt;i&gt;" in html.partition("Warning: ")[2] and "<i>" not in html


def test_a_check_returns_its_findings_unless_it_is_strict(study):
    (study.folder / "texts" / "p00.txt").unlink()
    keys = {"topic": study.topic, "data": study.data}

    findings = chemprompt.gold.check(**keys).to_pandas()

    assert "p00" in set(findings["publication"])
    assert not chemprompt.doctor(**keys, model="packets/answers", wiki="absent").ok
    with pytest.raises(chemprompt.CheckFailed):
        chemprompt.gold.check(**keys, strict=True)
