"""MLflow. The store or server is the one in MLFLOW_TRACKING_URI, by default ./mlruns."""

import os
import posixpath
import re
import time

from chembase.errors import InputError
from chemprompt.reports.trackers import Receipt, Upload

_DEFAULTS = {
    "MLFLOW_TRACKING_URI": "mlruns",
    "MLFLOW_ALLOW_FILE_STORE": "true",  # mlflow-skinny brings no database.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # Or an absent server is tried for minutes.
}


def upload(content: Upload) -> Receipt:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)
    import mlflow
    from mlflow.entities import Metric, Param

    client = mlflow.MlflowClient()
    known = client.get_experiment_by_name(content.project)
    if known and known.lifecycle_stage == "deleted":  # It keeps its name, and takes no run.
        raise InputError(
            f"MLflow's experiment {content.project} has been deleted.",
            fix="Name another with tracker_project=, or bring it back with: "
            f"mlflow experiments restore --experiment-id {known.experiment_id}",
        )
    experiment = known.experiment_id if known else client.create_experiment(content.project)
    run = client.create_run(experiment, run_name=content.name).info.run_id
    status, now = "FAILED", int(1000 * time.time())
    try:
        client.log_batch(
            run,
            metrics=[
                Metric(_key(name), value, now, step)
                for step, values in (*content.steps, (0, content.summary))
                for name, value in values.items()
            ],
            params=[Param(name, str(value)) for name, value in content.settings.items()],
        )
        for name, path in content.files.items():
            client.log_artifact(run, str(path), posixpath.dirname(name) or None)
        folders = {posixpath.dirname(name) or None for name in content.files}
        sizes = {f.path: f.file_size for each in folders for f in client.list_artifacts(run, each)}
        status = "FINISHED"
    finally:
        client.set_terminated(run, status)
    held = (name for name, path in content.files.items() if sizes.get(name) == path.stat().st_size)
    return Receipt(f"run {run} of {client.tracking_uri}", frozenset(held))


def _key(name: str) -> str:
    return re.sub(r"[^\w./-]", "_", name)
