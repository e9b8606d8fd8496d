"""Writes docs/commands.md and each command's help from the settings models.

python scripts/command_reference.py
"""

import json
from pathlib import Path

from chemprompt.cli.arguments import command_help, default_of, meaning_of
from chemprompt.cli.commands import HELP_FILE, SUMMARIES, load_command

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
INTRODUCTION = """# Commands

Generated from the settings by `scripts/command_reference.py`.

Give a setting as `key=value` or `--key value`, and a switch as `--key` or `--no-key`. `config=FILE`
reads settings from YAML, and those on the command line override them. `--json` prints one JSON
document. `python -m optimizers.run` is `chemprompt run`."""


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
