"""The docs' links lead somewhere, their commands parse, and those that can run here do.

A command runs in a folder that holds `My_topic` and the files that the docs speak of, and a server
on loopback answers for OpenAI's models and the embedded one. A command that needs anything else,
such as a cluster or another provider, is only parsed, and its block then counts as skipped.
"""

import os
import re
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from chemprompt.cli.arguments import parse_arguments, read_settings
from chemprompt.cli.commands import HELP_FILE, SUMMARIES, load_command
from optimizers.settings.extensions import CODE_KEYS
from programs.gateway.options import is_hosted
from scripts.command_reference import PAGE, help_texts, reference
from tests import my_topic
from tests.manual import PAGES, ROOT, blocks
from tests.model_server import ModelServer
from tests.network import only_reaching
from tests.study import row
from tests.wiki_imports import ai_import, correct

WITH_COMMANDS = [block for block in blocks("sh") if block.commands()]
HAS_ITS_OWN_TEST = ROOT / "docs" / "walkthrough.md"
STAND_INS = {
    r"<Topic>|Photocatalytic_CO2_conversion|Cyclic_Voltammetry": my_topic.NAME,
    r"(?:runs/\w+/)?<(?:run|stopped)>": "runs/My_topic/stored",
    "<URL>": my_topic.WIKI_URL,
    "<folder>": "saved",
    "<id>": "10.1000_binding.00",
    "<your_name>": "curator",
    "<your_address>": "you@your.org",
}
WRITTEN = {"out", "cache", "to", "mended"}
"""Keys whose path need not exist."""
MAY_SAY_NO = {"lint", "doctor", "check", "score"}
"""A page may well show one of these checks failing."""


def test_the_command_reference_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == reference()
    assert HELP_FILE.read_text(encoding="utf-8") == help_texts()


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    def is_broken(file, anchor):
        target = page.parent / file if file else page
        return not target.exists() or (anchor and anchor not in anchors(target))

    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8"))

    assert [link for link in links if is_broken(*link)] == []


def test_the_scripts_and_targets_that_the_docs_name_exist():
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    modules = re.findall(r"python -m ((?:benchmarks|scripts|optimizers)\.[\w.]+\w)", text)
    files = [module.replace(".", "/") + ".py" for module in modules]
    files += re.findall(r"\b(?:benchmarks|scripts|tests)/[\w/]+\.py", text)
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M)

    assert [file for file in files if not (ROOT / file).exists()] == []
    assert set(re.findall(r"(?:^|`)make ([\w-]+)(?=`|$|  )", text, re.M)) <= set(targets)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """What the tests here share: a server, and a folder whose path the stored run names."""
    with closing(ModelServer(my_topic.respond)) as server:
        yield server, tmp_path_factory.mktemp("docs")


@pytest.fixture
def workspace(desk, blank_figures, monkeypatch):
    """A fresh copy of the reader's folder. The reply store is shared, to save time."""
    from programs.gateway.hosted.backend import HostedBackend

    def embedded(options):
        return HostedBackend(replace(options, name="openai/gpt-4o-mini", api="chat", send="text"))

    server, root = desk
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key-12345")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("XDG_CACHE_HOME", str(root / "cache"))
    monkeypatch.setattr("programs.gateway.local.backend.LocalBackend", embedded)
    work, fresh = root / "work", root / "fresh"
    shutil.rmtree(work, ignore_errors=True)
    if not fresh.exists():
        work.mkdir()
        monkeypatch.chdir(work)
        with only_reaching(server.url):
            my_topic.furnish()
        work.rename(fresh)
    shutil.copytree(fresh, work, symlinks=True)
    monkeypatch.chdir(work)
    return server


def with_stand_ins(words):
    for theirs, mine in STAND_INS.items():
        words = [re.sub(theirs, mine, word) for word in words]
    return words


def settings_of(words):
    """Raises where the command line would. None for a command such as `--help`."""
    name = " ".join(words[:2]) if " ".join(words[:2]) in SUMMARIES else words[0]
    if {"--help", "--version"} & set(words):
        return None
    assert name in SUMMARIES
    command = load_command(name)
    values = parse_arguments([w for w in words[len(name.split()) :] if w != "--json"], command)
    # Parsing reads these, so it needs ones that exist.
    usual = {"config": "settings.yaml"} | dict.fromkeys(("run", "resume"), "runs/My_topic/stored")
    absent = {key for key in usual.keys() & values if not Path(values[key]).exists()}
    settings = read_settings(values | {key: usual[key] for key in absent}, command)
    return settings.model_copy(update={key: Path(values[key]) for key in absent})


def obstacles(settings):
    """The settings that keep a command from running here."""
    for key, value in vars(settings).items():
        if key not in settings.model_fields_set or value in (None, my_topic.WIKI_URL):
            continue
        if key == "models" or "://" in str(value):
            blocked = True
        elif isinstance(value, Path) or key == "wiki":
            path = Path(os.path.abspath(value))  # noqa: PTH100 - The folder has links.
            blocked = not path.is_relative_to(Path.cwd()) or not (key in WRITTEN or path.exists())
        elif key.endswith("model"):
            blocked = is_hosted(value) and not re.match(r"openai/|o\d", value)
        elif key in CODE_KEYS:
            blocked = ".py:" in str(value)  # tests/test_custom_code.py runs that file.
        elif key == "suite":
            blocked = value.endswith((".yaml", ".json")) and not Path(value).exists()
        else:
            blocked = key in ("cluster", "jobs", "tracker", "batch")
        if blocked or "<" in str(value):
            yield f"{key}={value}"


def test_every_command_parses(workspace, subtests):
    for block in WITH_COMMANDS:
        for words in block.commands():
            with subtests.test(f"{block} {' '.join(words)}"):
                settings_of(with_stand_ins(words))


@pytest.mark.parametrize("block", [b for b in WITH_COMMANDS if b.page != HAS_ITS_OWN_TEST], ids=str)
def test_commands_run(block, workspace, cli, request):
    commands, wiki = [with_stand_ins(words) for words in block.commands()], workspace.url
    if my_topic.WIKI_URL in str(commands):
        my_topic.fill(mediawiki := request.getfixturevalue("mediawiki"))
        wiki = mediawiki.url
        if any(words[:2] == ["gold", "import"] for words in commands):
            # A paper that the folder has, so that nothing is left to download.
            ai_import(mediawiki, "Paper 0", my_topic.doi(0), [row(0)], template=my_topic.NAME)
            correct(mediawiki, "Paper 0", [row(0)], template=my_topic.NAME)
    unmet = []
    for words in commands:
        settings = settings_of(words)
        if needs := settings and list(obstacles(settings)):
            unmet.append(f"`{words[0]}` needs {', '.join(needs)}")
            continue
        if words[0] == "review":  # It serves until it is stopped. tests/review runs it.
            continue
        if suite := words[0] == "ablate" and settings and settings.suite:
            # The recorded suite needs the whole demo, and any other would take minutes.
            words.append("data=bundled" if suite == "smoke" else "--dry-run")
        with only_reaching(workspace.url, wiki):
            finished = cli(*(word.replace(my_topic.WIKI_URL, wiki) for word in words))
        allowed = (0, 1) if MAY_SAY_NO & set(words[:2]) else (0,)
        assert finished.status in allowed, f"{' '.join(words)}\n{finished.err}"
    if unmet:
        pytest.skip(f"{block}: {len(unmet)} of {len(commands)} only parsed. {'. '.join(unmet)}")


@pytest.mark.parametrize("block", blocks("python"), ids=str)
def test_python_blocks_compile_and_those_that_use_the_api_run(block, workspace):
    code = compile(block.code, str(block), "exec")

    if re.search(r"^import chemprompt$", block.code, re.M):
        with only_reaching(workspace.url):
            exec(code, {})
