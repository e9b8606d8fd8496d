"""Lints every prompt page that a topic's papers are imported with."""

from collections.abc import Iterator

from chembase.secrets import redacted
from chembase.shell import command
from chemprompt.curation.doctor.diagnosis import Checkup, doubtful, fine
from chemprompt.reports.tables import counted
from chemwiki.lint import asks_for_another_table, lint_errors
from chemwiki.prompt_page import prompt_title
from chemwiki.schema.categories import prompts_by_category
from chemwiki.source import read_page
from goldsets.editing.documents import gold_paths
from goldsets.gold import read_gold_file
from goldsets.goldset import GoldSet


def check_prompts(gold: GoldSet, wiki: str) -> Iterator[Checkup]:
    profile, files = gold.profile, map(read_gold_file, gold_paths(gold.folder).values())
    sent = prompts_by_category(wiki, profile.topic, filter(None, (file.topic for file in files)))
    for title in dict.fromkeys(sent.values()):
        if (page := read_page(wiki, title)) is None:
            continue
        papers = f"Papers in {', '.join(name for name in sent if sent[name] == title)} get {title}"
        if title != prompt_title(profile.topic) and asks_for_another_table(page, profile):
            fix = "Give them a page of their own, with `chemprompt export` or `publish`."
            yield doubtful("wiki", f"{papers}, which asks for another topic's table.", fix)
        elif errors := lint_errors(page, profile):
            name = title.partition(":")[2].replace(" ", "_")
            keys = {"topic": profile.topic, "data": gold.folder.parent, "wiki": redacted(wiki)}
            count = counted(len(errors), "lint error")
            message = f"{papers}, which has {count}. {errors[0].message}"
            yield doubtful("wiki", message, command("lint", **keys, prompt_page=name))
        else:
            yield fine("wiki", f"{papers}, which has no lint error.")
