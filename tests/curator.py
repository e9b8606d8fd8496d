"""A topic that a test fills paper by paper."""

import json

from tests.study import PROFILE

WIKI_UNITS = {
    "fields": ["host", "guest", "conc", "ka", "temperature", "assay"],
    "columns": {
        "host": {"kind": "molecule"},
        "guest": {"kind": "molecule"},
        "conc": {"unit": "M", "family": "concentration", "wiki_unit": "µM"},
        "ka": {"unit": "M-1", "critical": True},
        "temperature": {"unit": "K", "family": "temperature", "wiki_unit": "°C"},
        "assay": {"kind": "text"},
    },
}
"""A profile whose gold is in other units than people see."""


class Topic:
    name = "Binding"

    def __init__(self, data, cli, profile=PROFILE):
        self.data, self.folder, self._cli = data, data / self.name, cli
        for name in ("gold", "texts"):
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        self.write("profile.json", profile)

    def add(self, name, rows, paper=None, **keys):
        if paper is not None:
            (self.folder / "texts" / f"{name}.txt").write_text(paper)
            keys = {"text": f"texts/{name}.txt"} | keys
        return self.write(
            f"gold/{name}.json", {"doi": f"10.1000/{name}", "experiments": rows} | keys
        )

    def write(self, name, content):
        (self.folder / name).write_text(json.dumps(content))
        return self.folder / name

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def rows(self, name):
        return self.read(f"gold/{name}.json")["experiments"]

    def gold(self, *words, **settings):
        return self._cli("gold", *words, topic=self.name, data=self.data, **settings)

    def snapshot(self):
        return {path.name: path.read_bytes() for path in (self.folder / "gold").iterdir()}
