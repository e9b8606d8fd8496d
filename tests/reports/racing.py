"""A reported run in which one variant meets one page."""

from pathlib import Path

import pytest

import chemprompt
from optimizers.runs.folder import RunFolder


def reported_run(study, folder, baseline, variant, **changes):
    """It closes the study's server."""
    study.server.respond = study.respond
    files = {"variants": folder / "variants.yaml", "prompt_file": folder / "page.wiki"}
    files["variants"].write_text(f"- {variant}")
    files["prompt_file"].write_text(baseline)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_API_KEY", "sk-not-a-real-key-12345")
        settings = study.settings(iterations=1, examples=False, **files, **changes)
        result = chemprompt.run(**settings, out=folder / "runs", cache=folder / "cache")
    study.server.close()
    chemprompt.report(result.run_dir)
    return RunFolder(Path(result.run_dir))
