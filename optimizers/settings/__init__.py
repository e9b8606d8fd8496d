"""The typed settings. They give the keys, the help, the validation and the reference page.

Each group extends the one before: a topic, how it is scored, how a model is asked, and the search.
"""

from optimizers.settings.base import Settings, UserPath, WikiSource, setting
from optimizers.settings.models import (
    DEFAULT_SEARCH_CALLS,
    ContextSettings,
    ModelSettings,
    beyond_the_wiki,
)
from optimizers.settings.scoring import GoldSettings, ScoringSettings, TopicSettings
from optimizers.settings.search import CodeSettings, SearchSettings

__all__ = [
    "DEFAULT_SEARCH_CALLS",
    "CodeSettings",
    "ContextSettings",
    "GoldSettings",
    "ModelSettings",
    "ScoringSettings",
    "SearchSettings",
    "Settings",
    "TopicSettings",
    "UserPath",
    "WikiSource",
    "beyond_the_wiki",
    "setting",
]
