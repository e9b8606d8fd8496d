"""The review screen's queue: all that waits for a person, and what deciding it does to the gold."""

from chemprompt.curation.labelling.doubts import Doubt
from chemprompt.review.queue.items import Clash, Decision, Item, PaperTable
from chemprompt.review.queue.queue import Queue, QueueSettings

__all__ = ["Clash", "Decision", "Doubt", "Item", "PaperTable", "Queue", "QueueSettings"]
