"""A verdict on two pages from papers without gold: a curator decides where their tables differ."""

from chemprompt.evaluation.blind.comparison import BlindComparison, blind_comparisons
from chemprompt.evaluation.blind.decisions import Decision, DecisionClash, Recorded
from chemprompt.evaluation.blind.prefill import SettledTable, settled_tables
from chemprompt.evaluation.blind.questions import Question
from chemprompt.evaluation.blind.verdict import BlindResult

__all__ = [
    "BlindComparison",
    "BlindResult",
    "Decision",
    "DecisionClash",
    "Question",
    "Recorded",
    "SettledTable",
    "blind_comparisons",
    "settled_tables",
]
