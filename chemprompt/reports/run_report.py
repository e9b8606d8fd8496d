"""All of a run's reports, from its folder alone."""

from pathlib import Path

from chembase.files import write_text
from chemprompt.reports.drawing.trend import draw_trend
from chemprompt.reports.history import SearchProgress, run_history
from chemprompt.reports.html.page import run_html
from chemprompt.reports.topic_report import write_topic_report
from optimizers.runs.folder import RunFolder


def write_run_report(folder: RunFolder, to: Path) -> SearchProgress:
    history = run_history(folder)
    figures = write_topic_report(history, to)
    if history.result:
        write_text(to / "report.html", run_html(history, figures))
    else:  # One that is there is of an earlier run.
        (to / "report.html").unlink(missing_ok=True)
    if to == folder.path and folder.metrics.exists() and not (to / "trend.png").exists():
        draw_trend(folder)
    return history
