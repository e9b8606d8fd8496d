"""The page that `extract` runs."""

from chembase.errors import CheckFailed, InputError
from chemprompt.evaluation.winner import Winner
from chemprompt.reports.summaries.folds import harm_sentence, may_harm
from chemprompt.reports.tables import counted
from chemwiki.lint import lint_errors, mend
from optimizers.evaluation.setup import load_seed
from optimizers.settings import ModelSettings, UserPath, setting
from programs.page import Page
from topics.profile import Profile, loose_name


class PageSettings(ModelSettings):
    """The keys that choose the page to extract with."""

    prompt_file: UserPath | None = setting(
        None, "The page to run. By default the one generated from the profile."
    )
    prompt_page: str | None = setting(
        None, "Instead: run this page of `wiki`. `true` is the topic's."
    )
    run: UserPath | None = setting(
        None, "Instead: use this run's winner. Its settings are the defaults."
    )


def choose_page(settings: PageSettings, profile: Profile) -> tuple[Page, list[str]]:
    """With any warnings about it."""
    page, warnings = _named(settings, profile)
    page, mendings = _sound(page)
    return page, [*warnings, *mendings]


def _named(settings: PageSettings, profile: Profile) -> tuple[Page, list[str]]:
    if settings.run is None:
        return load_seed(settings.prompt_file, settings.prompt_page, settings.wiki, profile), []
    if settings.prompt_file or settings.prompt_page:
        raise InputError("run= already names the page.", fix="Leave out it or the other page.")
    winner, warnings = Winner.of(settings.run), []
    result = winner.result
    if loose_name(result.topic) != loose_name(profile.topic):
        raise InputError(f"{settings.run}: this is a run of {result.topic}, not {profile.topic}.")
    if result.winner != result.seed and result.verdict != "better":
        warnings.append(
            f"The winner of {settings.run} was not shown to be better than its baseline."
        )
    if result.winner != result.seed and may_harm(result):
        warnings.append(f"{settings.run}: {harm_sentence(result)}")
    if winner.manifest.profile.fingerprint != profile.fingerprint:
        warnings.append(f"The profile has changed since {settings.run}. Today's is used.")
    return Page.read(winner.page, profile), warnings


def _sound(page: Page) -> tuple[Page, list[str]]:
    """A page that asks for another unit would have its numbers taken for stored ones."""
    if not (errors := lint_errors(page.render(), page.profile)):
        return page, []
    mended = Page.read(mend(page.render(), page.profile), page.profile)
    if remaining := lint_errors(mended.render(), page.profile):
        raise CheckFailed(
            "\n  ".join(["The page has errors that would spoil the values:", *map(str, remaining)])
        )
    return mended, [
        f"The page has {counted(len(errors), 'error')} that would spoil the values, so a mended "
        f"copy is used: prompts/{mended.id}.wiki. `chemprompt lint` lists them. {errors[0]}"
    ]
