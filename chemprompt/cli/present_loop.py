"""The flags of the wiki's own optimisation scripts that are not settings here."""

from typing import Any

from chembase.errors import InputError

_INSTEAD = {
    "regression_guard_tol": "A candidate must beat the best on the validation papers, and `export` "
    "refuses a winner that the test does not show to be better. Leave it out.",
    "designer_key_file": "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or name the key's variable in a "
    "models= file (docs/providers.md).",
    "ground": "`chemprompt score run=<folder>` looks for every value in its paper. "
    "critic=true has a model check the rows.",
    "field_hints": "The search learns the curators' vocabulary from the gold. Leave it out.",
    "commit": "Every round is kept in the run's folder. Commit the page after `chemprompt export`.",
}


def translated(values: dict[str, Any]) -> dict[str, Any]:
    values = dict(values)
    for flag in sorted(values.keys() & _INSTEAD):
        raise InputError(f"--{flag.replace('_', '-')} is not supported.", fix=_INSTEAD[flag])
    if (form := values.pop("format", None)) is not None:
        if str(form).lower() not in ("json", "csv"):
            raise InputError(f"format={form}: expected json or csv.", fix="The wiki imports csv.")
        values.setdefault("structured", str(form).lower() == "json")
    if designer := values.pop("designer_model", None):
        provider = "anthropic/" if str(designer).startswith("claude") else ""
        values.setdefault("proposer_model", f"{provider}{designer}")
    if (held_out := str(values.pop("eval_limit", 0))) != "0":
        limit = str(values.get("limit", 0))
        if not (held_out.isdecimal() and limit.isdecimal() and int(limit)):
            raise InputError(
                "--eval-limit takes a number of papers, and needs --limit.",
                fix="Papers are always held out here. limit= alone sets how many are used in all.",
            )
        values["limit"] = int(limit) + int(held_out)
    return values
