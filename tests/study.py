"""A small invented gold set, and a scripted model that does better when it is shown examples."""

import json
import re

from optimizers.runs.observer import Observer
from optimizers.runs.plan import make_plan
from optimizers.settings import SearchSettings

FILLER = "The solutions were prepared as usual and left to stand overnight. " * 15
PROFILE = {
    "fields": ["host", "guest", "ka"],
    "moleculeFields": ["host", "guest"],
    "expectedUnits": {"ka": {"unit": "M-1", "family": "association"}},
}


def row(number):
    return {"host": "CB[7]", "guest": f"amine-{number:02}x", "ka": str(1000 + 137 * number)}


class Study:
    topic = "Binding"

    def __init__(self, data, server, papers=24):
        self.data, self.server, self.folder = data, server, data / self.topic
        (self.folder / "gold").mkdir(parents=True)
        (self.folder / "texts").mkdir()
        (self.folder / "profile.json").write_text(json.dumps(PROFILE))
        self.helps = "Excerpt:"
        for number in range(papers):
            self.add(number, ("train", "validation", "test")[number % 3])

    def add(self, number, split):
        cells = row(number)
        text = (
            f"Manuscript {number:02}.\n{FILLER}\n"
            f"CB[7] binds {cells['guest']} with Ka = {cells['ka']} M-1.\n{FILLER}"
        )
        (self.folder / "texts" / f"p{number:02}.txt").write_text(text)
        gold = {"doi": f"10.0/{number}", "text": f"texts/p{number:02}.txt", "split": split}
        self.gold(number).write_text(json.dumps(gold | {"experiments": [cells]}))

    def gold(self, number):
        return self.folder / "gold" / f"p{number:02}.json"

    def settings(self, **changes):
        usual = {"topic": self.topic, "data": self.data, "model": "openai/gpt-4o"}
        return usual | {"api_base": self.server.url, "max_calls": 80} | changes

    def search(self, **changes):
        """A run's result and folder, without the figures that the command draws."""
        from optimizers.runs.experiment import Experiment

        settings = SearchSettings(**self.settings(**{"optimizer": "factorial"} | changes))
        experiment = Experiment(make_plan(settings), Observer())
        return experiment.run(), experiment.folder

    @staticmethod
    def paper_in(request):
        found = re.search(r"Manuscript (\d+)", request.text)
        return int(found[1]) if found else None

    def respond(self, request):
        number = self.paper_in(request)
        if number is None:
            return f"Proposal {len(request.text)}: read the paper with care."
        cells = row(number) | ({} if self.helps in request.text else {"ka": ""})
        if "text" in request.body or "response_format" in request.body:
            return json.dumps({"experiments": [cells]})
        return f"```csv\nhost,guest,ka\n{','.join(cells.values())}\n```"
