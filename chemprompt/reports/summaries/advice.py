"""What to do after a run."""

from pathlib import Path

from chembase.secrets import redacted
from chembase.shell import command, shell_words
from chemprompt.reports.summaries.folds import may_harm
from chemprompt.reports.tables import Block, Verbatim, counted
from chemwiki.live.api import is_url
from metrics.statistics.intervals import MIN_GROUPS
from optimizers.records import Aim, Comparison, RunResult
from optimizers.runs.folder import RunFolder


def next_step(result: RunResult, wiki: str | None) -> list[Block]:
    test, resume = result.test, command("run", resume=result.run_dir)
    if result.exported:
        return [f"The page is in {result.exported}. The records are in {result.run_dir}."]
    if test is None:
        return ["Go on from here. No reply is paid for twice:", Verbatim(resume)]
    if not test.final:
        return _rest_of_the_test(test, resume)
    if result.verdict == "better" and not may_harm(result):
        return _release(result, wiki)
    if result.verdict == "better" and result.winner != result.seed and not result.harm_check:
        return ["Finish the check for harm. No reply is paid for twice:", Verbatim(resume)]
    advice, line = _way_on(result, test, resume)
    return [f"{_meanwhile(result, wiki)} {advice}", Verbatim(line)]


def _release(result: RunResult, wiki: str | None) -> list[Block]:
    if wiki and is_url(wiki):
        return [
            "See what the winner would change on the wiki. With --write, this publishes it:",
            Verbatim(command("publish", run=result.run_dir, wiki=redacted(wiki))),
        ]
    return [
        "Write the winner into your wiki's wikischema folder:",
        Verbatim(command("export", run=result.run_dir, wiki=wiki or "wikischema")),
    ]


def _rest_of_the_test(test: Comparison, resume: str) -> list[Block]:
    out_of_money = any(reason.startswith("max_usd") for reason in test.unscored.values())
    missing = sorted(test.unscored.keys() - set(test.refused))
    return [
        f"The test left out {counted(len(missing), 'paper')}: {test.unscored[missing[0]]}",
        "Finish it. No reply is paid for twice:",
        Verbatim(_with_more_money(resume) if out_of_money else resume),
    ]


def _meanwhile(result: RunResult, wiki: str | None) -> str:
    """Which page to use while none is shown to be better."""
    if not result.seed_errors:
        return "Keep the baseline for now."
    errors = counted(result.seed_errors, "lint error")
    fault = f"The baseline has {errors}, so it spoils the wiki's data"
    if result.mended_seed:
        path = RunFolder(Path(result.run_dir)).candidate(result.mended_seed)
        ship = "publish" if wiki and is_url(wiki) else "export"
        where = redacted(wiki or "wikischema")
        line = command(ship, topic=result.topic, prompt_file=path, wiki=where)
        return f"{fault}. Replace it now with its mended copy: `{line}`."
    return f"{fault}. `chemprompt lint` shows what to mend."


def _way_on(result: RunResult, test: Comparison, resume: str) -> tuple[str, str]:
    """The likeliest way to a page that is shown to be better, and its command."""
    ways: dict[Aim, str] = {
        each.aim: f"{resume} {shell_words(**each.keys)}"
        for each in result.alternatives
        if each.detectable_gains
    }
    is_too_small = test.dois < MIN_GROUPS
    if result.optimizer == "baseline":
        folds = " folds=3" if is_too_small and "folds" in ways else ""
        return "Search for a better prompt:", f"{resume} optimizer=auto{folds}"
    if is_too_small or (result.verdict == "no_evidence" and test.difference > 0):
        if "folds" in ways:
            return "This test was too weak to tell. Test on every paper:", ways["folds"]
        if "repeats" in ways:
            return "This test was too weak to tell. More replies sharpen it:", ways["repeats"]
    elif result.verdict == "better" and "another search" in ways:
        return "Searching helps, though this last one did not. Try again:", ways["another search"]
    elif result.search.limit == "max_usd":
        return "More money widens the search:", _with_more_money(resume)
    elif result.search.limit and "wider search" in ways:
        return "A larger budget widens the search:", ways["wider search"]
    return (
        "More gold papers sharpen the test. To draft some for a curator to confirm, see:",
        command("gold", "draft", "--help"),
    )


def _with_more_money(resume: str) -> str:
    return f"{resume} max_usd=<the new total>"
