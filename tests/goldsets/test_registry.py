from pathlib import Path
from xml.sax.saxutils import escape

import pytest

from chembase.errors import InputError
from goldsets.registry import name_groups, read_registry, with_aliases
from topics.names import Lexicon, builtin_synonyms, read_aliases, read_name

KEY = "WEVYAHXRMPXWCK-UHFFFAOYSA-N"


def page(title, *texts):
    revisions = "".join(
        f"<revision><timestamp>202{9 - n}</timestamp><text>{escape(text)}</text></revision>"
        for n, text in enumerate(texts)
    )
    return f"<page><title>{title}</title>{revisions}</page>"


def molecule(number, **given):
    return page(
        f"Molecule:{number}",
        "{{Molecule\n" + "".join(f"|{k}={v}\n" for k, v in given.items()) + "}}",
    )


def export(*pages):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{"".join(pages)}</mediawiki>'
    )


def lexicon(content, name="m.xml", encoding="utf-8"):
    Path(name).write_bytes(content.encode(encoding))
    return Lexicon(name_groups(read_registry(Path(name)), builtin_synonyms()))


EXPORT = export(
    molecule(
        1, trivialname="acetonitrile", cas="75-05-8", inchikey=KEY, synonyms="cyanomethane$shared"
    ),
    molecule(2, trivialname="methyl cyanide", inchikey=KEY, smiles="CC#N"),
    molecule(3, abbrev="DMA", iupacName="N-methylmethanamine", synonyms="shared$Fe-1", cas="n/a"),
    molecule(4, abbrev="Fe-1", trivialname="(Fe(tpp)Cl)", synonyms="", cas="n/a"),
    molecule(5, abbrev="DMF"),
    molecule(6, abbrev=""),
    page("Molecule:7", "{{MoleculeCollection|abbrev=newer}}", "{{Molecule|abbrev=older}}"),
    page("A paper", "{{Molecule|abbrev=elsewhere}}"),
)


@pytest.mark.parametrize(
    ("number", "names", "others"),
    [
        (1, ["MeCN", "cyanomethane", "75-05-8", KEY, "methyl cyanide", "Molecule:2"], ["shared"]),
        (3, ["DMA"], ["dimethylacetamide", "shared", "Fe-1", "Molecule:4"]),
        (4, ["Fe-1", "[Fe(tpp)Cl]"], ["Fe-2"]),
        (5, ["dimethylformamide"], []),
        (7, ["newer"], ["older", "elsewhere"]),
    ],
)
def test_which_names_a_page_of_an_export_has(number, names, others):
    known, gold = lexicon(EXPORT), read_name(f"Molecule:{number}")

    assert [name for name in names + others if known.same(gold, read_name(name))] == names


def test_a_page_without_names_stays_unresolved():
    assert lexicon(EXPORT).identity(read_name("Molecule:6")) is None


@pytest.mark.parametrize(
    "content",
    [
        'id,name,synonyms,CAS\n100001,"1,4-dioxane",p-dioxane; µ-dox,123-91-1\n',
        "My molecules\r\nMolecule;Trivial name;Synonyms;CAS No.\r\n"
        "Molecule:100001;1,4-dioxane;p-dioxane$µ-dox;123-91-1\r\n",
    ],
)
def test_a_csv_registry(content):
    known, gold = lexicon(content, "m.csv", "cp1252"), read_name("Molecule:100001")

    assert all(
        known.same(gold, read_name(n)) for n in ("dioxane", "p-Dioxane", "μ-dox", "123-91-1")
    )
    assert not known.same(gold, read_name("1,3-dioxane"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (EXPORT[:-30], "not valid XML"),
        ("", "not valid XML"),
        ("<html></html>", "not a MediaWiki export"),
        (export(), "no molecule"),
        ('<!DOCTYPE m [<!ENTITY a "aaaa">]><mediawiki>&a;</mediawiki>', "entities"),
    ],
)
def test_an_export_that_cannot_be_used(content, message):
    with pytest.raises(InputError, match=rf"m\.xml.*{message}"):
        lexicon(content)


def test_identifiers_alone_do_not_resolve_a_page():
    known = lexicon("Molecule ID,Compound name,CAS\n1,,75-05-8\n2,FeTPP,\n", "m.csv")

    assert known.identity(read_name("Molecule:1")) is None
    assert known.same(read_name("Molecule:2"), read_name("FeTPP"))


def test_an_alias_takes_an_abbreviation_over_and_cannot_be_shared():
    known = Lexicon(with_aliases(builtin_synonyms(), [["triethanolamine", "TEA"]]))
    Path("aliases.json").write_text('{"FeTPP": ["cat 1"], "CoPc": ["Cat 1"]}')

    assert known.same(read_name("TEA"), read_name("TEOA"))
    assert not known.same(read_name("TEA"), read_name("triethylamine"))
    with pytest.raises(InputError, match="under both FeTPP and CoPc"):
        read_aliases(Path("aliases.json"))


@pytest.mark.parametrize("blank", ["", "-", "n/a"])
def test_an_alias_that_was_left_blank_joins_nothing(blank):
    lexicon = Lexicon(with_aliases([], [["FeTPP", blank], ["CoPc", blank]]))
    assert not lexicon.same(read_name("FeTPP"), read_name("CoPc"))
