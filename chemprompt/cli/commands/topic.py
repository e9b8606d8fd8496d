"""Show a topic's profile and where each part came from."""

from chemprompt.cli.command import Command
from chemprompt.curation.topic_view import ColumnView, ShowTopicSettings, TopicView, view_topic
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Block, Heading, Table, Verbatim, counted
from goldsets.goldset import load_gold_set
from goldsets.splits import split
from optimizers.runs.observer import Observer
from topics.profile import profile_name
from topics.resolve import DEFAULT


def topic(settings: ShowTopicSettings, observer: Observer) -> Outcome[TopicView]:
    gold = load_gold_set(settings.topic, settings.data, wiki=settings.wiki, names=False)
    view = view_topic(gold)
    for warning in gold.warnings if settings.page else view.warnings:
        observer.warned(warning)
    if settings.page:
        return Outcome(view, [Verbatim(view.seed_page)])
    parts = ", ".join(f"{len(ps)} {part}" for part, ps in split(gold.publications).parts.items())
    held = f"{counted(view.publications, 'gold file')} in {gold.folder / 'gold'}"
    state = f"Profile {profile_name(view.profile_fingerprint, view.version)}."
    return Outcome(view, [Heading(view.topic), state, f"{held}: {parts}.", *_describe(view)])


def _describe(view: TopicView) -> list[Block]:
    def origin(key: str) -> str:
        return view.sources.get(key, DEFAULT)

    header = ("Column", "Kind", "Unit", "Wiki unit", "Also accepted", "Tolerance", "From")
    blocks: list[Block] = [
        Heading(f"Columns, from {origin('fields')} (* critical)"),
        Table(header, [_row(column) for column in view.columns], text_columns=len(header)),
    ]
    sanity = view.sanity
    rules = [
        *((f"{c.name} is one of", ", ".join(c.allowed)) for c in view.columns if c.allowed),
        *((f"{c.name} has only the placeholders", ", ".join(c.placeholders)) for c in view.columns),
        ("Not negative", ", ".join(sanity.non_negative)),
        ("Positive", ", ".join(sanity.positive)),
        ("From 0 to 100", ", ".join(sanity.percentage)),
        *((f"Sum at most {rule.max:g}", ", ".join(rule.fields)) for rule in sanity.sum_at_most),
        *(("Interchangeable", ", ".join(mixture.members)) for mixture in view.mixtures),
    ]
    if lines := [f"{label}: {names}" for label, names in rules if names]:
        blocks += [Heading("Rules"), *lines]
    sections = ", ".join(view.required_sections) or "None."
    return [*blocks, Heading(f"Required sections, from {origin('required_sections')}"), sections]


def _row(column: ColumnView) -> tuple[str, ...]:
    tolerance = ""
    if column.tolerance:
        relative, absolute = column.tolerance.relative, column.tolerance.absolute
        tolerance = f"±{absolute:g}" if relative is None else f"{relative * 100:g}%"
    stated = [source for source in dict.fromkeys(column.sources.values()) if source != DEFAULT]
    return (
        f"{column.name} *" if column.critical else column.name,
        column.kind if column.scored else f"{column.kind}, unscored",
        " or ".join(filter(None, (column.unit, *column.other_units))),
        column.wiki_unit or "",
        ", ".join(unit for unit in column.wiki_accepts or () if unit != column.wiki_unit),
        tolerance,
        ", ".join(stated) or DEFAULT,
    )


COMMAND = Command(
    ShowTopicSettings, topic, "chemprompt topic topic=Host_Guest_interaction", "topic"
)
