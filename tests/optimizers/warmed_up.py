"""What a process has loaded before it is forked for a run that a test stops, or for a worker."""

import gc
import importlib

import chemprompt.reports.recorder
from optimizers.strategies import load_strategy, strategy_names
from topics.units import parse_unit

gc.set_threshold(100_000)
for name in (
    "chemprompt.cli.commands.run",
    "optimizers.runs.experiment",
    "programs.gateway.hosted.backend",
):
    importlib.import_module(name)
for name in ("scipy.optimize", "scipy.stats", "openai.resources"):
    importlib.import_module(name)
for name in strategy_names():
    load_strategy(name)
parse_unit("M-1")
# Figures take longer than these searches, and have their own tests.
chemprompt.reports.recorder.draw_trend = lambda folder: None
gc.freeze()  # Or each fork would copy all that the collector looks at.
