"""What a resumed run takes from the run that it goes on from."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from chembase.errors import InputError
from chembase.files import fingerprint, read_text
from chembase.secrets import masked_keys
from optimizers.runs.folder import RunFolder
from optimizers.runs.plan import Plan
from programs.page import Page


def resumed_settings(values: dict[str, Any]) -> dict[str, Any]:
    if "resume" not in values:
        return {}
    folder = Path(values["resume"]).expanduser()
    stored = RunFolder(folder).read_manifest().settings
    if masked := [key for key in masked_keys(stored) if key not in values]:
        raise InputError(
            f"{folder}: its {masked[0]}= held a password or key, which was not stored.",
            fix=f"Give {masked[0]}= again, beside resume=.",
        )
    return stored


def with_the_seed_of(resumed: RunFolder, plan: Plan) -> Plan:
    """A later release may word a generated seed differently. The run goes on with its own."""
    stored = resumed.read_manifest().fingerprints.get("seed page")
    if plan.seed.verbatim is None and stored != plan.fingerprints["seed page"]:
        for text in map(read_text, resumed.candidate("*").parent.glob("*.wiki")):
            if fingerprint(text) == stored:
                return replace(plan, seed=Page.read(text, plan.gold.profile))
    return plan


def inherited_account(plan: Plan, resumed: Path) -> str:
    """Refuses a run whose inputs have changed."""
    manifest = RunFolder(resumed).read_manifest()
    for part, now in plan.fingerprints.items():
        if part != "settings" and manifest.fingerprints.get(part, now) != now:
            raise InputError(
                f"{resumed}: the {part} has changed since that run.",
                fix="Start a new run. It reuses every stored reply that still applies.",
            )
    return manifest.account
