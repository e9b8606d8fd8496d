import json
import re
from pathlib import Path

import pytest

from chembase.errors import InputError
from tests.builders import ELECTRO, HOST_GUEST, PHOTO
from topics.profile import BOOKKEEPING
from topics.resolve import resolve, topic_layers


def with_file(topic, content, rows=()):
    Path("profile.json").write_text(json.dumps(content))
    return resolve(topic, topic_layers(topic, Path()), rows)


@pytest.mark.parametrize("profile", [PHOTO, ELECTRO, HOST_GUEST], ids=lambda p: p.topic)
def test_built_in_columns_are_the_templates_parameters(shared, profile):
    name = profile.form.removesuffix("_experiments")
    template = (shared / "wikischema" / "Template" / f"{name}.wiki").read_text()

    stored = re.findall(r"\{\{\{([^|{}]+)\|\}\}\}", template.split("#subobject")[1])
    shown = re.findall(r"DisplayMolecule\|\s*\{\{\{([^|]+)\|", template)

    assert set(profile.by_name) == set(stored) - BOOKKEEPING
    assert {c.name for c in profile.columns if c.kind == "molecule"} == set(shown)


def test_profile_json_sets_the_golds_unit_but_not_the_wikis():
    name = "Turnover_frequency__CO"

    resolved = with_file(
        PHOTO.topic, {"fields": ["solvent A", name], "expectedUnits": {name: "h^-1"}}
    )

    column = resolved.profile.by_name[name]
    assert (column.unit, column.reply_unit) == ("h^-1", "min-1")
    assert resolved.column_sources[name]["unit"] == "profile.json"
    assert resolved.column_sources[name]["wiki_unit"] == "built-in"
    assert resolved.profile.required_sections == PHOTO.required_sections
    assert (resolved.profile.mixtures, resolved.warnings) == ((), ())


def test_gold_alone_gives_columns_and_kinds():
    rows = [{"dye": "4CzIPN", "yield": "80", "mix": "1:2", "include": "true"}, {"Yield": "7 %"}]

    profile = resolve("New", [], rows).profile

    assert {c.name: c.kind for c in profile.columns} == {
        "dye": "text",
        "yield": "number",
        "mix": "ratio",
    }
    assert profile.sanity.percentage == ("yield",)
    assert profile.required_sections == ()


def test_slips_in_profile_json_are_pointed_out():
    content = {"fields": ["ka"], "moleculeField": ["x"], "sanityRules": {"positive": ["kaa"]}}

    first, second = with_file("New", content).warnings

    assert "Did you mean moleculeFields?" in first
    assert "names kaa, which is no column. Did you mean ka?" in second


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([], "expected an object"),
        ({"fields": "ka"}, "fields"),
        ({"fields": ["a", "a"]}, "a twice"),
        ({"fields": ["a, b"]}, "holds a comma"),
        ({"columns": {"ka": {"kind": "colour"}}}, "ka: kind"),
        ({"expectedUnits": {"t": {"unit": "nm", "family": "time"}}}, "does not convert"),
        ({"format_version": 2}, "newer chemprompt"),
        ({}, "no columns"),
    ],
)
def test_a_profile_that_cannot_be_used(content, message):
    with pytest.raises(InputError, match=message):
        with_file("New", content)
