"""A topic's resolved profile, with the source of each part."""

from chembase.viewable import Viewable
from goldsets.goldset import GoldSet
from optimizers.settings import TopicSettings, setting
from programs.page import seed_page
from topics.profile import Column, Profile


class ShowTopicSettings(TopicSettings):
    """The keys of `topic`."""

    page: bool = setting(False, "Print only the baseline that the profile generates.")


class ColumnView(Column):
    """A column, with the source of each attribute."""

    sources: dict[str, str]
    """For each attribute that is set, where it came from."""


class TopicView(Profile, Viewable):
    """A resolved profile, with its sources and the seed page that it generates."""

    main_table = "columns"

    columns: tuple[ColumnView, ...]
    sources: dict[str, str]
    profile_fingerprint: str
    publications: int
    seed_page: str
    warnings: tuple[str, ...]


def view_topic(gold: GoldSet) -> TopicView:
    profile, sources = gold.profile, gold.resolved.column_sources
    return TopicView(
        **{name: getattr(profile, name) for name in Profile.model_fields if name != "columns"},
        columns=tuple(ColumnView(**dict(c), sources=sources[c.name]) for c in profile.columns),
        sources=gold.resolved.sources,
        profile_fingerprint=profile.fingerprint,
        publications=len(gold.publications),
        seed_page=seed_page(profile).render(),
        warnings=(*gold.warnings, *gold.resolved.notes),
    )
