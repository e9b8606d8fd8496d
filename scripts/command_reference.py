"""Writes docs/commands.md, docs/limits.md and each command's help from the code.

python scripts/command_reference.py
"""

import json
from pathlib import Path

from chembase import files, limits
from chemprompt.cli.arguments import command_help, default_of, meaning_of
from chemprompt.cli.commands import HELP_FILE, SUMMARIES, load_command

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
LIMITS_PAGE = PAGE.with_name("limits.md")
INTRODUCTION = """# Commands

Generated from the settings by `scripts/command_reference.py`.

Give a setting as `key=value` or `--key value`, and a switch as `--key` or `--no-key`. `config=FILE`
reads settings from YAML, and those on the command line override them. `--json` prints one JSON
document. `python -m optimizers.run` is `chemprompt run`."""

ABOUT_LIMITS = """# Limits on input

Generated from `chembase/limits.py` by `scripts/command_reference.py`.

An input past a limit is refused, and no setting raises one. A model's reply past a limit scores as
one without a table. Providers have lower limits of their own. The limits on PDFs are no sandbox:
PyMuPDF runs in chemprompt's process.

Text is read as UTF-8, as UTF-16 with a BOM, or else as Windows-1252. A pipe is read only if you
pipe it in yourself, as with `prompt_file=/dev/stdin`."""


def limits_reference() -> str:
    amounts: dict[str, list[str]] = {}
    for limit in vars(limits).values():
        if isinstance(limit, limits.Limit):
            amounts.setdefault(limit.scope, []).append(limit.amount)
    nesting = f"{files.MOST_LEVELS} levels of nesting"
    amounts |= {
        "JSON, such as a gold file": [f"{files.MOST_JSON_MB} MB", nesting],
        "YAML, with its aliases written out": [f"{files.MOST_YAML_MB} MB", nesting],
        "other text, such as a prompt page": [f"{files.MOST_TEXT_MB} MB"],
        "any other file": [f"{files.MOST_FILE_MB} MB"],
    }
    rows = [f"| {of[0].upper()}{of[1:]} | {'; '.join(most)} |" for of, most in amounts.items()]
    return "\n".join([ABOUT_LIMITS, "", "| Of | At most |", "|---|---|", *rows]) + "\n"


def reference() -> str:
    blocks = [INTRODUCTION]
    described: dict[tuple[str, str], str] = {}
    for name, summary in SUMMARIES.items():
        command = load_command(name)
        rows, shared = [], {}
        for key, info in command.settings.model_fields.items():
            first = described.setdefault((key, meaning_of(info)), name)
            if first != name:
                shared.setdefault(first, []).append(f"`{key}`")
            else:
                rows.append(f"| `{key}` | {default_of(info)} | {meaning_of(info)} |")
        blocks += [f"## {name}", f"{summary}.", f"```sh\n{command.example}\n```"]
        if rows:
            blocks.append("\n".join(["| Key | Default | Meaning |", "|---|---|---|", *rows]))
        blocks += [
            f"As for [{first}](#{first.replace(' ', '-')}): {', '.join(keys)}."
            for first, keys in shared.items()
        ]
    return "\n\n".join(blocks) + "\n"


def help_texts() -> str:
    texts = {name: command_help(summary, load_command(name)) for name, summary in SUMMARIES.items()}
    lines = {name: text.split("\n") for name, text in texts.items()}
    return json.dumps(lines, indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    HELP_FILE.write_text(help_texts(), encoding="utf-8")
    PAGE.write_text(reference(), encoding="utf-8")
    LIMITS_PAGE.write_text(limits_reference(), encoding="utf-8")
