"""Check keys, model, papers, profile, wiki and reviews, and say how to mend each."""

from chembase.errors import CheckFailed
from chemprompt.cli.command import Command
from chemprompt.curation.doctor.workflow import DoctorSettings, Health, diagnose
from chemprompt.reports.outcome import Outcome
from chemprompt.reports.tables import Verbatim, counted
from optimizers.runs.observer import Observer


def doctor(settings: DoctorSettings, observer: Observer) -> Outcome[Health]:
    health, lines = diagnose(settings), []
    for each in health.findings:
        lines.append(f"{each.severity:8}{each.check:8}{each.message}")
        if each.fix:
            lines.append(f"{'':16}Fix: {each.fix}")
    errors = sum(finding.severity == "error" for finding in health.findings)
    failure = CheckFailed(f"{counted(errors, 'check')} failed.") if errors else None
    return Outcome(health, [Verbatim("\n".join(lines))], failure)


COMMAND = Command(DoctorSettings, doctor, "chemprompt doctor topic=Demo_host_guest", "topic")
