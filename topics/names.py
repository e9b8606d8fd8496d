"""Names of compounds and other text: when two spellings are one, and when two names are."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

from chembase.errors import InputError
from chembase.files import read_json
from topics.footnotes import without_footnotes
from topics.typography import plain
from topics.values import ComparedColumn, Mistake, Terms, Value

_ELEMENTS = (
    "He|Li|Be|Ne|Na|Mg|Al|Si|Cl|Ar|Ca|Sc|Ti|Cr|Mn|Fe|Co|Ni|Cu|Zn|Ga|Ge|As|Se|Br|Kr|Rb|Sr|Zr|Nb|Mo|"
    "Tc|Ru|Rh|Pd|Ag|Cd|In|Sn|Sb|Te|Xe|Cs|Ba|La|Ce|Pr|Nd|Pm|Sm|Eu|Gd|Tb|Dy|Ho|Er|Tm|Yb|Lu|Hf|Ta|Re|"
    "Os|Ir|Pt|Au|Hg|Tl|Pb|Bi|Po|Th|No|[HBCNOFPSKVYIWU]"
)
_FORMULA = re.compile(f"(?:{_ELEMENTS})+")
_GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "ß": "β"}
_GREEK_WORD = re.compile(rf"\b(?:{'|'.join(_GREEK)})(?![a-z])", re.I)
_MINUS_SIGN = re.compile(r"(?<=\()-(?=\))|(?<=\S)-$|^-(?=\d)")
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[ ,-]+(?=\d)(?!\d[+−]$)")
_MOLECULE_PAGE = re.compile(r"(?:\[\[)?molecule: ?(\d+)(?:\]\])?", re.I)
_STATE = re.compile(r"(?<=.) ?\((?:g|l|s|aq\.?|gas|liquid|solid|aqueous)\)$")
_PRIMES = str.maketrans(dict.fromkeys('"“”ʺ', "''") | dict.fromkeys("‘`", "'"))
_RACEMIC = re.compile(r"\+ ?/ ?-|(?<=\()\+-(?=\))")
_SUPPLY = r"(?:saturat(?:ed|ion)|sat(?:'?d)?\.?|purged|bubbled|atmosphere|1[ ]?(?:atm|bar))"
# How a gas is supplied is a remark. Of a salt, "saturated" is the concentration, and counts.
_SUPPLIED_GAS = re.compile(
    rf"""(?:{_SUPPLY}[ ](?:with[ ])?)?
    (?P<gas>CO_?2?|[NOH]_?2|Ar|He|CH4|air|argon|helium|(?:nitro|oxy|hydro)gen|methane
        |carbon[ ](?:di|mon)oxide)
    (?:,?[ -]{_SUPPLY}|[ ]?[(\[]{_SUPPLY}(?:[,;][ ]{_SUPPLY})?[)\]])?""",
    re.VERBOSE | re.I,
)
_ADDUCT = re.compile(
    r"""(?<=[\w)\]]) (?: [ ]?(?:[·.*×]|[xX](?=[ ]?\d|[ ]H))[ ]? | [ ](?=[\dxn]) )
    (?:1|(?P<count>\d+(?:\.\d+)?|[xn]))?[ ]? (?P<adduct>[HD]_?2O|HCl|HBr)\b""",
    re.VERBOSE,
)
_WATERS = {
    "hemi": "0.5", "mono": "", "sesqui": "1.5", "di": "2", "tri": "3", "tetra": "4", "penta": "5",
    "hexa": "6", "hepta": "7", "octa": "8", "nona": "9", "deca": "10", "dodeca": "12",
}  # fmt: skip
_HYDRATE = re.compile(rf"(?<=\S) ({'|'.join(_WATERS)})hydrate\b", re.I | re.ASCII)
_LONGEST_NAME = 200
_ANY_CASE = "?"


@dataclass(frozen=True, slots=True)
class Name(Value):
    """The name of a compound, or any other text, in the form in which it is compared."""

    noun = "text"

    key: str
    """The text without case, spacing, brackets and dashes."""
    formula_case: str
    """As long as `key`: the letters as written where they spell a formula, otherwise "?"."""

    @property
    def is_page(self) -> bool:
        """Whether this is a link to one of the wiki's Molecule pages, and not a name."""
        return self.key.startswith("molecule:")

    def same_spelling(self, other: "Name") -> bool:
        if self.key != other.key:
            return False
        return self.formula_case == other.formula_case or all(
            a == b or _ANY_CASE in (a, b)
            for a, b in zip(self.formula_case, other.formula_case, strict=False)
        )

    def agrees(self, other: "Name", column: ComparedColumn, terms: Terms) -> bool:
        return terms.lexicon.same(self, other)

    def mistake(self, other: "Name", column: ComparedColumn, terms: Terms) -> Mistake:
        if None not in map(terms.lexicon.identity, (self, other)) or other.is_page:
            return Mistake("a different thing")
        if column.kind == "molecule" or self.key in other.key or other.key in self.key:
            return Mistake("not a known name of the same thing", "naming")
        return Mistake("different text")


@lru_cache(maxsize=4096)  # Every lexicon reads the same built-in synonyms.
def read_name(text: str) -> Name:
    text = without_footnotes(plain(text))
    if page := _MOLECULE_PAGE.fullmatch(text):
        return Name(f"molecule:{page[1]}", "")
    text = _GREEK_WORD.sub(lambda word: _GREEK.get(word[0].lower(), word[0]), text.rstrip("."))
    text = _RACEMIC.sub("±", _STATE.sub("", text).translate(_PRIMES))
    if supplied := _SUPPLIED_GAS.fullmatch(text):
        text = supplied["gas"]
    text = _HYDRATE.sub(lambda word: f"·{_WATERS[word[1].lower()]}H2O", text)
    text = _ADDUCT.sub(r"·\g<count>\g<adduct>", text).replace("·", ".")
    # A dash goes unless it is a sign, as in (-)-camphor and Cl-, or parts two numbers.
    text = _BETWEEN_DIGITS.sub(";", _MINUS_SIGN.sub("−", text))
    pieces = re.findall(r"[A-Za-z]+|[^-A-Za-z ,_^()\[\]{}]", text)
    case = "".join(p if _FORMULA.fullmatch(p) else _ANY_CASE * len(p) for p in pieces)
    return Name("".join(pieces).lower(), case)


class Lexicon:
    """Groups of names that mean one thing. Groups that share a name are joined."""

    def __init__(self, groups: Iterable[Sequence[str]] = ()) -> None:
        self._entries: dict[str, list[tuple[Name, int]]] = defaultdict(list)
        self._joined_to: list[int] = []
        self.groups: list[Sequence[str]] = []
        self._identities: dict[Name, int | None] = {}
        for group in groups:
            self._add(group)

    def identity(self, name: Name) -> int | None:
        """The same number for all names of one thing. None for a name that is not known."""
        if name not in self._identities:
            known = name.key in self._entries
            self._identities[name] = self._look_up(name) if known else self._named_twice(name)
        return self._identities[name]

    def of_pages_alone(self) -> "Lexicon":
        """Knows the same Molecule pages, and no name of anything."""
        return Lexicon([key] for key in self._entries if Name(key, "").is_page)

    def _named_twice(self, name: Name) -> int | None:
        """As in "acetonitrile (MeCN)". The halves must differ, or COCO would be CO."""
        key, case = name.key, name.formula_case
        for cut in range(2, len(key) - 1) if len(key) < _LONGEST_NAME else ():
            if key[:cut] != key[cut:] and key[:cut] in self._entries and key[cut:] in self._entries:
                first = self._look_up(Name(key[:cut], case[:cut]))
                if first == self._look_up(Name(key[cut:], case[cut:])):
                    return first
        return None

    def _look_up(self, name: Name) -> int | None:
        found = {self._root(n) for known, n in self._entries.get(name.key, ()) if known == name}
        found = found or {
            self._root(n)
            for known, n in self._entries.get(name.key, ())
            if known.same_spelling(name)
        }
        return found.pop() if len(found) == 1 else None

    def same(self, a: Name, b: Name) -> bool:
        if a.same_spelling(b):
            return True
        identity = self.identity(a)
        return identity is not None and identity == self.identity(b)

    def synonyms(self, name: Name) -> list[str]:
        """Every known name of the thing, Molecule pages apart."""
        identity = self.identity(name)
        return [] if identity is None else list(self._names_by_identity[identity])

    @cached_property
    def _names_by_identity(self) -> dict[int, list[str]]:
        names: dict[int, list[str]] = defaultdict(list)
        for number, group in enumerate(self.groups):
            names[self._root(number)] += [t for t in group if not _MOLECULE_PAGE.fullmatch(t)]
        return names

    def _add(self, group: Sequence[str]) -> None:
        number = len(self.groups)
        self.groups.append(group)
        self._joined_to.append(number)
        for name in map(read_name, group):
            for known, other in self._entries[name.key]:
                if known == name:
                    self._joined_to[self._root(other)] = number
            self._entries[name.key].append((name, number))

    def _root(self, number: int) -> int:
        while self._joined_to[number] != number:
            number = self._joined_to[number]
        return number


@cache
def builtin_synonyms() -> tuple[tuple[str, ...], ...]:
    lines = Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()
    return tuple(tuple(line.split(" = ")) for line in lines if line and not line.startswith("#"))


def read_aliases(path: Path) -> list[list[str]]:
    """The groups of an aliases.json: each key with the name, or list of names, that it equals."""
    content = read_json(path)
    if isinstance(content, dict):
        _refuse_shared_aliases(content, path)
        content = [
            [name, *(others if isinstance(others, list) else [others])]
            for name, others in content.items()
            if not name.startswith("_")
        ]
    if not isinstance(content, list) or not all(
        isinstance(group, list) and all(isinstance(name, str) for name in group)
        for group in content
    ):
        raise InputError(
            f"{path}: expected names with their other names.",
            fix='Write it as {"acetonitrile": ["MeCN", "ACN"], ...}.',
        )
    return content


def _refuse_shared_aliases(content: dict[str, object], path: Path) -> None:
    """A paper's label, such as "cat 1", under two compounds would make them one."""
    owners: dict[Name, str] = {}
    for name, others in content.items():
        for alias in others if isinstance(others, list) else ():
            first = owners.setdefault(read_name(str(alias)), name)
            if first != name:
                raise InputError(
                    f"{path}: {alias} is listed under both {first} and {name}.",
                    fix="If they are one thing, give them one entry. If not, remove that name.",
                )
