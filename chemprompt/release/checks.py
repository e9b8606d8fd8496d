"""What `export` and `publish` both check before a prompt page goes to the wiki."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from chembase.errors import CheckFailed, InputError
from chembase.files import read_text, write_text
from chemprompt.evaluation.winner import Winner
from chemprompt.release import evidence
from chemprompt.release.evidence import Compared, Justification
from chemprompt.reports.tables import counted
from chemwiki.lint import Finding, asked_columns, asks_for_another_table, lint_errors, mend
from chemwiki.live.api import as_saved
from chemwiki.prompt_page import (
    GENERAL_TITLE,
    is_prompt_title,
    page_name,
    prompt_title,
    require_a_page,
    split_page,
    topic_of_file,
)
from chemwiki.schema.derive import Schema
from goldsets.goldset import GoldSet, load_gold_set
from optimizers.evaluation.setup import unknown_template_warnings
from optimizers.settings import Settings, UserPath, setting
from programs.page import page_id
from topics.profile import Profile, loose_name
from topics.resolve import as_stored_by


class ReleaseSettings(Settings):
    """The keys that name the page to ship."""

    run: UserPath | None = setting(None, "A run's folder, whose winner is the page.")
    prompt_file: UserPath | None = setting(None, "Instead: a mended or hand-edited page.")
    evidence: UserPath | None = setting(
        None, "The folder that `compare` left with this page as `b`. A pure mend needs none."
    )
    prompt_page: str | None = setting(
        None, "The title of the prompt page to replace. By default the topic's own."
    )
    topic: str | None = setting(None, "The page's topic, unless `run` or `evidence` tells it.")
    data: UserPath = setting(Path("datasets"), "The folder that holds `<Topic>/`, if there is one.")

    def title(self, topic: str) -> str:
        """That of the page to replace."""
        given, own = self.prompt_page, prompt_title(topic)
        # A config file that served the run names its seed, and no page to replace.
        seed = self.run and given and Winner.of(self.run).manifest.settings.get("prompt_page")
        title = page_name(given, topic) if given and given != seed else own
        if not is_prompt_title(title):
            raise InputError(
                f"prompt_page={given}: the import never sends {title}.",
                fix='Name "Publication import prompt" or "Prompt import <Category>".',
            )
        return title


@dataclass(frozen=True)
class Candidate:
    """A prompt page that is to go to the wiki."""

    topic: str
    page: str
    file: Path
    profile: Profile
    """With the columns and units that the wiki has today."""
    evidence: Justification | None
    """That of a run or a comparison."""
    gold: GoldSet | None = None
    """The topic as `lint` reads it, for a page that came from no run."""

    @classmethod
    def of(cls, settings: ReleaseSettings, wiki: str | None) -> Self:
        """`wiki` has the schema. It is None for a folder that does not exist yet."""
        compared = evidence.read_comparison(settings.evidence) if settings.evidence else None
        if settings.run:
            winner, other = Winner.of(settings.run), settings.prompt_file
            # A config file that served the run names its seed.
            is_seed = other and str(other.absolute()) == winner.manifest.settings.get("prompt_file")
            if other and not is_seed:
                raise InputError("run= already names the page.", fix="Leave out it or the other.")
            return cls._of_run(winner, wiki)._backed_by(compared)
        file = settings.prompt_file or (compared and compared.path / "b.wiki")
        if not file:
            raise InputError("run= or prompt_file= is required.", fix="Either names the page.")
        page = read_text(file)
        require_a_page(page, file)
        if not (split_page(page).system or split_page(page).task):
            raise InputError(f"{file}: the page is empty.")
        topic = settings.topic or (compared.record.topic if compared else topic_of_file(file))
        if not topic:
            raise InputError(f"topic= is required: {file} does not tell whose page it is.")
        gold = load_gold_set(topic, settings.data, wiki=wiki, names=False)
        return cls(gold.profile.topic, page, file, gold.profile, None, gold)._backed_by(compared)

    def _backed_by(self, compared: Compared | None) -> Self:
        """A comparison takes the place of a run's own test, unless that found the page worse."""
        if compared is None:
            return self
        _require_it_is_about(compared, self.topic, self.page, self.file)
        critical = {column.name for column in self.profile.columns if column.critical}
        found = evidence.of_comparison(compared, page_id(self.page), critical)
        if own := self.evidence:
            found = replace(
                found,
                suffices=found.suffices and own.verdict != "worse",
                sentence=f"{found.sentence} The run's own test had the verdict {own.verdict}.",
                spare_columns=own.spare_columns,
            )
        return replace(self, evidence=found)

    @classmethod
    def _of_run(cls, winner: Winner, wiki: str | None) -> Self:
        profile = winner.manifest.profile
        if wiki and (layer := Schema.read(wiki).layer(profile.topic, profile.form)):
            profile = as_stored_by(layer, profile)
        return cls(
            winner.result.topic, winner.page, winner.folder.prompt, profile, evidence.of_run(winner)
        )

    def replacing(self, title: str, read: Callable[[str], str | None]) -> "Release":
        """`read` gives the text of a page of the wiki, or None if there is none."""
        sent, present = title, read(title)
        if present is None and title != GENERAL_TITLE:
            sent, present = GENERAL_TITLE, read(GENERAL_TITLE)
        # Mending another topic's page would strip its header.
        is_foreign = sent != prompt_title(self.topic) and asks_for_another_table(
            present or "", self.profile
        )
        found = self._evidence_against(present, may_mend=not is_foreign)
        return Release(self, sent, present, found, is_foreign and sent == title)

    def _evidence_against(self, present: str | None, *, may_mend: bool) -> Justification:
        name = page_id(self.page)
        mended = self._errors_mended_in(present) if present and may_mend else []
        is_decided = self.evidence and (self.evidence.suffices or self.evidence.verdict == "worse")
        if mended and not is_decided:
            return evidence.of_mend(mended, name)
        is_unchanged = present is not None and as_saved(present) == as_saved(self.page)
        return self.evidence or evidence.none(name, is_unchanged=is_unchanged)

    def _errors_mended_in(self, present: str) -> list[Finding]:
        """Empty unless the page is what `lint` makes of `present`, knowing the wiki's columns."""
        if not self.gold or unknown_template_warnings(present, self.gold):
            return []
        is_mend = as_saved(mend(present, self.profile)) == as_saved(self.page)
        return lint_errors(present, self.profile) if is_mend else []


@dataclass(frozen=True)
class Release:
    """A candidate, held against the page that it would replace."""

    candidate: Candidate
    sent: str
    """The title of what the wiki sends today: the general prompt's, where the page is missing."""
    present: str | None
    """Its text."""
    evidence: Justification
    replaces_another_table: bool

    @property
    def errors(self) -> list[Finding]:
        return lint_errors(self.candidate.page, self.candidate.profile)

    @property
    def other_baseline(self) -> str | None:
        """A warning if the wiki sends a model what neither of the measured pages did."""
        baseline = self.evidence.baseline
        if not (baseline and self.present):
            return None
        pages = (self.present, baseline.text, self.candidate.page)
        sent, *measured = (split_page(as_saved(text)) for text in pages)
        if sent in measured:
            return None
        return (
            f"The page that the wiki sends today, {self.sent}, was not {baseline.name}, so the "
            "verdict says nothing about it."
        )

    @property
    def retest(self) -> str:
        """How to measure against the present page."""
        is_own = self.sent == prompt_title(self.candidate.topic)
        name = "true" if is_own else self.sent.partition(":")[2].replace(" ", "_")
        baseline = self.evidence.baseline
        return baseline.retest.format(f"prompt_page={name}") if baseline else ""

    def refusal(self, *, force: bool) -> CheckFailed | None:
        if errors := self.errors:
            return CheckFailed(
                f"The page was not written: it has {counted(len(errors), 'error')} that would "
                f"corrupt the wiki's data.\n" + "\n".join(map(str, errors)),
                fix="No setting overrides this. `chemprompt lint ... mended=FILE` corrects what "
                "needs no hand edit, and prompt_file=FILE ships that.",
            )
        if force:
            return None
        if self.replaces_another_table:
            return CheckFailed(
                f"The page was not written: {self.sent} asks for another table than that of "
                f"{self.candidate.topic}.",
                fix="Leave out prompt_page= to write the topic's own page, or add force=true.",
            )
        if lost := self._lost_columns():
            return CheckFailed(
                f"The page was not written: it no longer asks for {', '.join(lost)}, which the "
                "old page asks for and the wiki stores.",
                fix="Put them back, or run the search again with wiki=. To give them up, add "
                "force=true.",
            )
        if not self.evidence.suffices:
            fix = "To write it all the same, add force=true."
            if not self.evidence.baseline:
                fix = f"`chemprompt compare` tests it, and leaves a folder for evidence=. {fix}"
            return CheckFailed(f"The page was not written. {self.evidence.sentence}", fix=fix)
        return None

    def untested_refusal(self) -> CheckFailed | None:
        if not (self.other_baseline and self.evidence.baseline):
            return None
        return CheckFailed(
            f"The page was not written. {self.other_baseline}",
            fix=f"{self.retest} Or add force=true.",
        )

    def _lost_columns(self) -> list[str]:
        """The wiki stores them and the baseline asks for them, but no score would miss them."""
        profile, baseline = self.candidate.profile, self.evidence.baseline
        known = {*asked_columns(self.candidate.page, profile), *self.evidence.spare_columns}
        asked = asked_columns(baseline.text, profile) if baseline else []
        return [name for name in asked if name in profile.by_name and name not in known]

    def keep(self, replaced: str) -> Path:
        folder = self.evidence.folder or Path("runs", self.candidate.topic)
        backup = folder / "replaced" / f"{page_id(replaced)}.wiki"
        write_text(backup, replaced)
        return backup


def page_diff(old: str, new: str, old_name: object, new_name: object) -> str:
    lines = difflib.unified_diff(
        old.splitlines(), new.splitlines(), str(old_name), str(new_name), lineterm=""
    )
    return "\n".join(lines)


def _require_it_is_about(compared: Compared, topic: str, page: str, file: Path) -> None:
    if loose_name(compared.record.topic) != loose_name(topic):
        raise InputError(f"{compared.path}: it is about {compared.record.topic}, not {topic}.")
    if page != compared.b:
        raise CheckFailed(
            f"{file} is not the page that {compared.path} scored as b.",
            fix="Compare it again as it is now, or leave out evidence= and add force=true.",
        )
