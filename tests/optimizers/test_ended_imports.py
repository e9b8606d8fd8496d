"""A scripted model writes "not reported" into ka, which ends the wiki's import."""

import csv
import json
from pathlib import Path

import pytest

from programs import contract
from tests.builders import HOST_GUEST
from tests.study import FILLER, Study, row

pytestmark = pytest.mark.shortcut

POINT = "Where a guest has no association constant, leave its ka blank."


class Binding(Study):
    """Each paper also has a guest without a constant."""

    topic = HOST_GUEST.topic

    def __init__(self, data, server):
        super().__init__(data, server)
        profile = {"fields": ["host", "guest", "ka"], "required_sections": []}
        (self.folder / "profile.json").write_text(json.dumps(profile))
        for number in range(24):
            gold = json.loads(self.gold(number).read_text())
            gold["experiments"].append({"host": "CB[7]", "guest": "urea"})
            self.gold(number).write_text(json.dumps(gold))
            text = self.folder / gold["text"]
            text.write_text(f"{text.read_text()}\nCB[7] was also tried with urea.\n{FILLER}")

    def cured_by(self, words):
        def respond(request):
            if (paper := self.paper_in(request)) is None:
                sees_it = 'because of "not reported" in ka' in request.text
                return f"- {POINT}" if sees_it else "- Read with care."
            blank = "" if words in request.text else "not reported"
            first = ",".join(row(paper).values())
            return f"```csv\nhost,guest,ka\n{first}\nCB[7],urea,{blank}\n```"

        self.server.respond = respond


@pytest.fixture
def binding(tmp_path, server, blank_figures):
    return Binding(tmp_path / "data", server)


def test_a_point_from_the_proposer_cures_it(binding, cli):
    binding.cured_by(POINT)

    screen = cli("run", **binding.settings()).out

    [folder] = Path("runs", binding.topic).glob("2*")
    result = json.loads((folder / "result.json").read_text())
    seed, winner = result["test"]["seed"], result["test"]["winner"]
    assert (result["optimizer"], result["verdict"]) == ("guideline", "better")
    assert (seed["f1"], seed["stored_f1"], winner["f1"], winner["stored_f1"]) == (1, 0, 1, 1)
    assert result["test"]["reachable_f1"] == [0, 1]
    assert "Stored F1 0.000 1.000 +1.000" in " ".join(screen.split())
    assert "Replies that end the import 8 0" in " ".join(screen.split())
    rows = list(csv.DictReader((folder / "metrics.csv").read_text().splitlines()))
    assert [float(each["stored_f1"]) for each in rows[-2:]] == [0, 1]
    request = next(r.text for r in binding.server.requests if binding.paper_in(r) is None)
    assert "M2 | CB[7] | urea | not reported |" in request
    assert "ended import 40" in request


def test_the_reply_format_cures_it(binding, cli):
    binding.cured_by("A cell of ka holds one plain number or nothing at all.")
    Path("seed.wiki").write_text("Give a ```csv table with the header\nhost,guest,ka\n")

    result = cli("run", "--json", **binding.settings(prompt_file="seed.wiki")).json

    assert result["verdict"] == "better"
    assert (result["test"]["seed"]["stored_f1"], result["test"]["winner"]["stored_f1"]) == (0, 1)


def test_a_run_resumes_from_its_own_seed_when_the_reply_format_has_changed(
    binding, cli, monkeypatch
):
    binding.cured_by(POINT)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(contract, "plain_numbers_only", lambda profile: "")
        first = cli("run", "--json", **binding.settings(optimizer="baseline")).json
    [folder] = Path("runs", binding.topic).glob("2*")

    again = cli("run", "--json", resume=folder).json

    assert (again["seed"], again["new_calls"]) == (first["seed"], 0)
