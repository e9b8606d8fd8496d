"""Searches whose replies come as files."""

from pathlib import Path

import pytest

import chemprompt
from optimizers.folder import RunFolder
from tests import packets
from tests.packets import until_done

pytestmark = pytest.mark.usefixtures("blank_figures")


def texts(requests):
    return sorted("".join(request.text.split()) for request in requests)


@pytest.mark.parametrize("optimizer", ["factorial", "reflect", "gepa", "mipro", "fewshot", "copro"])
def test_a_search_asks_what_it_would_ask_a_hosted_model(study, optimizer):
    limits = {"optimizer": optimizer, "max_calls": 60}
    hosted = chemprompt.run(**study.settings(**limits, out="hosted", concurrency=1))

    result, waves = until_done(
        lambda: chemprompt.run(**packets.settings(study, **limits)), study.respond
    )

    asked = [packets.received(request) for wave in waves for request in wave]
    assert texts(asked) == texts(study.server.requests)
    assert (result.winner, result.verdict) == (hosted.winner, hosted.verdict)
    assert result.calls == len(asked) <= 60
    assert len(waves[-1]) == 8 * len({result.seed, result.winner})
    assert [path.name for path in Path("runs", study.topic).iterdir()] == [
        Path(result.run_dir).name
    ]
    manifest = RunFolder(Path(result.run_dir)).read_manifest()
    assert result.model == manifest.model == "Model 5 (via packets)"
