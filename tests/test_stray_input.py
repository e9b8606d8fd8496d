"""Keys that are given twice, and control characters."""

from pathlib import Path

import pytest

from chembase.errors import InputError
from chembase.files import read_json, read_yaml
from chemprompt.reports.tables import Heading, Table, Verbatim, markdown

RED = "\x1b[31m\x9b\u202e"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("s.yaml", "settings:\n  max_usd: 1\narms: []\nsettings: {}", "in lines 1 and 4"),
        ("m.yaml", "model_list:\n- api_base: a\n  'api_base': b", "'api_base' is given twice"),
        ("aliases.json", '{"MeCN": ["ACN"], "MeCN": ["AN"]}', "'MeCN' is given twice"),
    ],
)
def test_a_key_that_is_given_twice_is_refused(name, content, cause):
    Path(name).write_text(content)

    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        (read_json if name.endswith("json") else read_yaml)(Path(name))


def test_a_key_may_override_a_merged_one():
    Path("s.yaml").write_text("a: &usual {x: 1, y: 1}\nb: {<<: *usual, x: 2}")

    assert read_yaml(Path("s.yaml"))["b"] == {"x": 2, "y": 1}


def test_two_spellings_of_a_setting_are_one_key(cli):
    Path("c.yaml").write_text("max_usd: 1\nmax-usd: 100")

    assert "'max_usd' is given twice" in cli("run", config="c.yaml").err


def test_control_characters_reach_neither_the_terminal_nor_markdown(study, cli):
    study.gold(1).rename(study.gold(1).with_name(f"p{RED}.json"))
    study.gold(2).write_text(study.gold(2).read_text().replace('"ka"', '"k\\u001b[2Ja"'))
    blocks = [Heading(RED), RED, Verbatim(RED), Table([RED], [[RED]])]

    screens = [
        cli("status", topic=study.topic, data=study.data),
        cli("evaluate", **study.settings(limit=24)),
        cli("text", f"{RED}.pdf"),
    ]

    shown = [markdown(blocks), *(each.out + each.err for each in screens)]
    assert [text for text in shown if set(text) & set("\x1b\x9b\u202e")] == []
    assert "[31m.pdf" in screens[-1].err
