"""Weights & Biases. The key, server, team and mode come from its own environment variables."""

import os
from typing import Any

from chemprompt.reports.trackers import Receipt, Upload

_SECONDS_TO_START = 30
_SECONDS_TO_CONFIRM = 300


def upload(content: Upload) -> Receipt:
    os.environ["WANDB_ERROR_REPORTING"] = "false"
    import wandb

    settings = wandb.Settings(
        silent=True,
        console="off",
        disable_git=True,
        disable_code=True,
        x_disable_meta=True,
        x_disable_stats=True,
        x_disable_machine_info=True,
        x_save_requirements=False,
        init_timeout=_SECONDS_TO_START,
        login_timeout=_SECONDS_TO_START,
        finish_timeout=_SECONDS_TO_CONFIRM,  # Or it waits for ever for a server that went away.
        finish_timeout_raises=True,
    )
    with wandb.init(
        project=content.project,
        name=content.name,
        config=dict(content.settings),
        settings=settings,
        reinit="create_new",  # A run of the caller's own stays as it is.
    ) as run:
        for step, values in content.steps:
            run.log(dict(values), step=step)
        if content.table:
            rows = [list(row.values()) for row in content.table]
            run.log({"metrics": wandb.Table(columns=list(content.table[0]), data=rows)})
        run.summary.update(dict(content.summary))
        artifact = wandb.Artifact(f"report-{run.id}", type="report")
        for name, path in content.files.items():
            artifact.add_file(str(path), name)
        run.log_artifact(artifact)
        if run.offline or run.disabled:  # Nothing has left this machine.
            return Receipt(f"{run.settings.sync_dir}, for `wandb sync`", frozenset())
        return Receipt(run.url or content.project, _held(artifact, content))


def _held(artifact: Any, content: Upload) -> frozenset[str]:
    artifact.wait(timeout=_SECONDS_TO_CONFIRM)
    sizes = {file.name: file.size for file in artifact.files()}
    return frozenset(n for n, path in content.files.items() if sizes.get(n) == path.stat().st_size)
