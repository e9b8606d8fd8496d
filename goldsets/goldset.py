"""A topic's folder, read whole: its profile, names and publications."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from chembase.errors import InputError, did_you_mean
from chembase.files import fingerprint
from chembase.secrets import redacted
from chemwiki.importing.importer import Importer
from chemwiki.molecules import Molecule, molecules_in
from chemwiki.schema.derive import Schema
from chemwiki.source import read_pages
from goldsets.bounds import Bounds
from goldsets.gold import GoldFile, Publication, draft_caveat, read_gold_file
from goldsets.headings import split_unit
from goldsets.registry import name_groups, read_registry, with_aliases
from goldsets.rows import align, row_places, rows_from_json, unknown_column_warning
from topics.layers import WIKI, Layer
from topics.names import builtin_synonyms, read_aliases
from topics.profile import Profile, Row, loose_name
from topics.resolve import (
    ResolvedProfile,
    builtin_topics,
    check_topic_name,
    is_topic_name,
    resolve,
    topic_layers,
)
from topics.stacking import with_wiki
from topics.units import parse_unit

DEMO_TOPIC = "Demo_host_guest"
WITHOUT_A_PAPER = "To go on without a paper, move its gold file out of gold/."
_NO_MOLECULES = (
    "No Molecule page is known, so the wiki's molecule search is left out. A live wiki gives those "
    "that it has, and molecules= takes an export of them."
)
_IN_A_WHEEL = Path(__file__).with_name("bundled")
_IN_A_CHECKOUT = Path(__file__).parents[1] / "datasets"


@dataclass(frozen=True)
class GoldSet:
    """A topic's profile, names and publications, as read from its folder."""

    bounds: Bounds
    resolved: ResolvedProfile
    synonyms: tuple[Sequence[str], ...]
    publications: tuple[Publication, ...]
    warnings: tuple[str, ...]
    drafts: tuple[str, ...] = ()
    """The ids of unconfirmed gold files, whether or not they are among the publications."""
    schema: Schema | None = field(default=None, repr=False)
    molecules: tuple[Molecule, ...] = field(default=(), repr=False)

    @cached_property
    def importer(self) -> Importer | None:
        """The model of the wiki's import. None for a topic without a wiki schema."""
        has_wiki = self.profile.has_wiki
        return Importer(self.profile, self.schema, self.molecules) if has_wiki else None

    @property
    def folder(self) -> Path:
        return self.bounds.topic

    @property
    def withheld(self) -> list[str]:
        """A warning if the gold names files that may not be used."""
        files = (file for p in self.publications for file in p.files(supplements=True))
        refusals = [file.refusal for file in files if file.refusal]
        more = f" So it is with {len(refusals) - 1} more." if refusals[1:] else ""
        return [first + more for first in refusals[:1]]

    @property
    def without_molecules(self) -> list[str]:
        """A warning if the model of the import has no names to search."""
        return [_NO_MOLECULES] if self.profile.has_wiki and not self.molecules else []

    @property
    def profile(self) -> Profile:
        return self.resolved.profile

    @property
    def fingerprints(self) -> dict[str, str]:
        builtin = set(builtin_synonyms())
        gold = [
            (p.id, p.group, p.rows, p.prose, sorted(p.unlabelled), p.fixed_part, *p.aliases)
            for p in self.publications
        ]
        return {
            "profile": self.profile.fingerprint,
            "gold": fingerprint(gold),
            "list of names": fingerprint([g for g in self.synonyms if tuple(g) not in builtin]),
        }

    def read_publication(self, path: Path) -> Publication:
        """One gold file as it is now, under this set's profile."""
        file = read_gold_file(path)
        rows = rows_from_json(file.experiments, path)
        aligned = align(rows, self.profile, row_places(path, len(rows)))[0]
        return _publication(path, file, aligned, self.profile, self.bounds)

    def read_synonyms(self) -> tuple[Sequence[str], ...]:
        """With aliases.json as it is now."""
        return _synonyms(self.folder, self.molecules)

    def require_gold(self) -> None:
        if not self.publications and self.drafts:
            raise InputError(
                f"{self.folder / 'gold'}: {self.profile.topic} has only drafts.",
                fix="Confirm them with `chemprompt gold confirm`, or pass drafts=true.",
            )
        if not self.publications:
            raise InputError(
                f"{self.folder / 'gold'}: no gold files for {self.profile.topic}.",
                fix="Put one JSON file a publication there (docs/topics.md), "
                "or point data= at the folder that holds the topic's folder.",
            )


def load_gold_set(
    topic: str,
    data: Path,
    registry: Path | None = None,
    *,
    wiki: str | None = None,
    drafts: bool = False,
    names: bool = True,
    allow_outside: bool = False,
) -> GoldSet:
    """Papers are not opened here. Without `names`, neither are the registry and the aliases."""
    schema = Schema.read(wiki) if wiki else None
    topic, folder = locate(topic, data, schema.types if schema else ())
    bounds, layers = Bounds(data, folder, allow_outside), topic_layers(topic, folder)
    if wiki and schema:
        layers = _with_schema(topic, layers, schema, wiki)
    paths = sorted(
        path
        for path in (folder / "gold").glob("*")
        if path.suffix.lower() == ".json" and not path.name.startswith(".")
    )
    files = {path: read_gold_file(path) for path in paths}
    unconfirmed = tuple(path.stem for path, file in files.items() if not file.confirmed)
    files = {path: file for path, file in files.items() if drafts or file.confirmed}
    rows = {path: rows_from_json(file.experiments, path) for path, file in files.items()}
    header_units, bare_rows = _without_header_units([row for rs in rows.values() for row in rs])
    resolved = resolve(topic, [header_units, *layers], bare_rows)
    publications, unknown = [], defaultdict(list)
    for path, file in files.items():
        aligned, unknown_here = align(
            rows[path], resolved.profile, row_places(path, len(rows[path]))
        )
        publications.append(_publication(path, file, aligned, resolved.profile, bounds))
        for name in unknown_here:
            unknown[name].append(path)
    warnings = [
        unknown_column_warning(
            f"{where[0]}" + (f" and {len(where) - 1} more" if where[1:] else ""),
            name,
            resolved.profile,
        )
        for name, where in unknown.items()
    ]
    if drafts and unconfirmed:
        warnings.append(draft_caveat(unconfirmed))
    molecules = _registered(folder, registry, wiki) if names else ()
    return GoldSet(
        bounds,
        resolved,
        _synonyms(folder, molecules) if names else (),
        tuple(publications),
        (*resolved.warnings, *warnings),
        unconfirmed,
        schema,
        molecules,
    )


def _with_schema(topic: str, layers: list[Layer], schema: Schema, wiki: str) -> list[Layer]:
    forms = [layer.settings["form"] for layer in layers if "form" in layer.settings]
    if derived := schema.layer(topic, forms[-1] if forms else None):
        return with_wiki(derived, layers)
    warning = (
        f"{redacted(wiki)} has no row template for {topic}, so nothing is derived from it. "
        f"Its investigation types: {', '.join(schema.types) or 'none'}. "
        "`form` in profile.json ties a topic to one of another name."
    )
    return [Layer(WIKI, warnings=(warning,)), *layers]


def require_papers(publications: Sequence[Publication], *, supplements: bool = False) -> None:
    """Refuses, before anything is spent, papers that may not or cannot be sent."""
    files = [(p.id, paper) for p in publications for paper in p.files(supplements=supplements)]
    for _, paper in files:
        paper.require_allowed()
    missing = [(name, paper.path) for name, paper in files if not paper.path.is_file()]
    if missing:
        listed = "".join(f"\n  {name}: {path}" for name, path in missing[:10])
        more = f"\n  and {len(missing) - 10} more" if missing[10:] else ""
        raise InputError(
            f"Files that the gold names are missing:{listed}{more}",
            fix="Save each under that name, or correct the path in its gold file. "
            + WITHOUT_A_PAPER,
        )
    for _, paper in files:
        paper.check()


def _registered(folder: Path, registry: Path | None, wiki: str | None) -> tuple[Molecule, ...]:
    own = (folder / name for name in ("molecules.xml", "molecules.csv"))
    files = [registry] if registry else [path for path in own if path.exists()]
    molecules = [molecule for path in files for molecule in read_registry(path)]
    if wiki and not files:
        molecules = list(molecules_in(read_pages(wiki, ("Molecule",))))
    return tuple(molecules)


def _synonyms(folder: Path, molecules: Sequence[Molecule]) -> tuple[Sequence[str], ...]:
    groups = name_groups(molecules, builtin_synonyms()) if molecules else builtin_synonyms()
    aliases = folder / "aliases.json"
    return tuple(with_aliases(groups, read_aliases(aliases)) if aliases.exists() else groups)


def topic_folders(data: Path, in_wiki: Sequence[str] = ()) -> dict[str, Path]:
    """By the topic's name. That of a built-in topic, or of one of the wiki's, need not exist."""
    named = filter(is_topic_name, (*builtin_topics(), *in_wiki))
    return {name: data / name for name in named} | {
        path.name.replace(" ", "_"): path
        for path in sorted(data.glob("*"))
        if (path / "gold").is_dir() or (path / "profile.json").is_file()
    }


def locate(topic: str, data: Path, in_wiki: Sequence[str] = ()) -> tuple[str, Path]:
    """The topic's name as the wiki spells it, and its folder, which need not exist."""
    demo = (_IN_A_WHEEL if _IN_A_WHEEL.is_dir() else _IN_A_CHECKOUT) / DEMO_TOPIC
    folders = {DEMO_TOPIC: demo} | topic_folders(data, [t for t in in_wiki if t != DEMO_TOPIC])
    for name in sorted(folders, key=lambda name: name != topic):
        if loose_name(name) == loose_name(topic):
            return name, folders[name]
    check_topic_name(topic)
    where = f"in {data}" if data.is_dir() else f"in {data}, which does not exist"
    raise InputError(
        f"Unknown topic {topic}: it is not built in, and has no folder with gold files {where}.",
        fix=f"{did_you_mean(topic, folders)}Known topics: {', '.join(sorted(folders))}. "
        "data= names the folder that holds the topics' folders, and wiki= adds the wiki's "
        "investigation types.",
    )


def _without_header_units(rows: Sequence[Row]) -> tuple[Layer, list[Row]]:
    """A key such as `ka [M-1]` gives a unit to a column that has no other source of one."""
    names, columns = {}, {}
    for header in dict.fromkeys(header for row in rows for header in row):
        name, unit = split_unit(header)
        bracketed = header.endswith("]")
        names[header] = name if bracketed or (unit and parse_unit(unit)) else header
        if unit and names[header] != header and name not in columns:
            columns[name] = {"unit": unit}
    bare = [{names[header]: text for header, text in row.items()} for row in rows]
    return Layer("gold files", columns=columns), bare


def _publication(
    path: Path, file: GoldFile, rows: tuple[Row, ...], profile: Profile, bounds: Bounds
) -> Publication:
    paper = partial(bounds.paper, gold_file=path)
    unlabelled = {name: profile.find_column(name) for name in file.unlabelled}
    for name, column in unlabelled.items():
        if not column:
            raise InputError(
                f"{path}: unlabelled lists {name}, which is no column of the topic.",
                fix=did_you_mean(name, profile.by_name),
            )
    return Publication(
        id=path.stem,
        doi=file.bare_doi,
        rows=rows,
        paper=paper(file.paper_path(path.stem)),
        supplements=tuple(map(paper, dict.fromkeys(file.si + file.attachments))),
        prose=file.prose,
        unlabelled=frozenset(column.name for column in unlabelled.values() if column),
        fixed_part=file.split,
        confirmed=file.confirmed,
        aliases=file.paper_aliases,
    )
