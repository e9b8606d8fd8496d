"""Runs all the checks of `doctor`."""

from collections.abc import Iterator

from chembase.errors import ChempromptError
from chembase.viewable import Viewable
from chemprompt.curation.doctor import diagnosis
from chemprompt.curation.doctor.diagnosis import Checkup
from chemprompt.curation.doctor.prompts import check_prompts
from chemprompt.curation.reviews import ReviewKeys
from chemprompt.curation.workspace import Workspace
from goldsets.goldset import DEMO_TOPIC
from optimizers.settings import ModelSettings, setting


class DoctorSettings(ReviewKeys, ModelSettings):
    """The keys of `doctor`."""

    topic: str = setting("", "The topic to check. Without one, only the model and the wiki are.")
    probe: bool = setting(False, "Also send the model one short call, which may cost money.")


class Health(Viewable):
    """All that `doctor` found. It is `ok` if none of that is an error."""

    main_table = "findings"

    ok: bool
    findings: list[Checkup]


def diagnose(settings: DoctorSettings) -> Health:
    findings = list(_findings(settings))
    return Health(ok=all(each.severity != "error" for each in findings), findings=findings)


def _findings(settings: DoctorSettings) -> Iterator[Checkup]:
    """One that fails does not keep the others from running."""
    names = (settings.model, settings.critic_model, settings.cheap_model)
    for options in map(settings.model_options, dict.fromkeys(filter(None, names))):
        yield from diagnosis.check_model(options, settings.store, probe=settings.probe)
    if settings.wiki:
        wiki = list(diagnosis.check_wiki(settings.wiki, settings.topic))
    else:
        wiki = [diagnosis.fine("wiki", "None is given. With wiki= it is checked.")]
    yield from wiki
    if not settings.topic:
        yield diagnosis.fine("profile", "No topic is given. With topic= its gold is checked.")
        return
    if wiki[0].severity == "error":
        settings = settings.model_copy(update={"wiki": None})
    subject: diagnosis.Subject = "profile"
    try:
        workspace = Workspace.open(settings, may_be_empty=True, drafts=False)
        yield from diagnosis.check_profile(workspace)
        subject = "papers"
        yield from diagnosis.check_papers(workspace, settings.split_seed)
        subject = "wiki"
        if settings.wiki:
            yield from check_prompts(workspace.gold, settings.wiki)
        yield from diagnosis.check_import(workspace, settings.wiki)
        subject = "review"
        if workspace.profile.topic != DEMO_TOPIC:  # Its gold is invented, and part of the package.
            yield from diagnosis.check_review(workspace, settings.review_days)
    except ChempromptError as error:
        yield diagnosis.failed(subject, error)
