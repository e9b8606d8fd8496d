"""The split into train, validation and test, by DOI, and the folds of a cross-fitted run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from chembase.errors import InputError
from chembase.files import fingerprint
from goldsets.gold import Part, Publication

SHARES: dict[Part, float] = {"train": 0.40, "validation": 0.25, "test": 0.35}
_VALIDATION_OF_A_SEARCH = 0.4


@dataclass(frozen=True)
class Splits:
    """A gold set's publications, divided into train, validation and test."""

    train: tuple[Publication, ...]
    validation: tuple[Publication, ...]
    test: tuple[Publication, ...]
    warnings: tuple[str, ...] = ()

    @property
    def parts(self) -> dict[Part, tuple[Publication, ...]]:
        return {"train": self.train, "validation": self.validation, "test": self.test}

    @property
    def publications(self) -> tuple[Publication, ...]:
        """Each once: with folds, the test has the papers of the other parts too."""
        return tuple({p.id: p for p in self.train + self.validation + self.test}.values())

    def limited(self, limit: int) -> "Splits":
        """At most `limit` publications, in the parts' proportions. None changes its part."""
        ranked = sorted(
            (rank / len(members), order, publication.id)
            for order, members in enumerate(self.parts.values())
            for rank, publication in enumerate(sorted(members, key=lambda p: fingerprint(p.id)))
        )
        kept = {name for _, _, name in ranked[:limit]}
        train, validation, test = (
            tuple(p for p in ps if p.id in kept) for ps in self.parts.values()
        )
        return Splits(train, validation, test, self.warnings)


def split(publications: Sequence[Publication], seed: int = 0) -> Splits:
    """A DOI's part depends on the DOI and the seed alone, so adding papers moves none."""
    fixed = _fixed_parts(publications)
    draws = {p.group: int(fingerprint([seed, p.group])[:12], 16) / 16**12 for p in publications}
    parts = {group: fixed.get(group) or _part_at(draw) for group, draw in draws.items()}
    warnings = []
    for part in SHARES:
        sizes = Counter(parts.values())
        spare = [group for group in parts if group not in fixed and sizes[parts[group]] > 1]
        if not sizes[part] and spare:
            moved = max(spare, key=lambda group: (sizes[parts[group]], draws[group]))
            parts[moved] = part
            warnings.append(
                f"The gold set is so small that {moved} was moved to the empty {part} part. It may "
                'move back when you add papers, unless you set "split" in its gold file.'
            )
    train, validation, test = (
        tuple(p for p in publications if parts[p.group] == part) for part in SHARES
    )
    return Splits(train, validation, test, tuple(warnings))


def cross_fit(
    publications: Sequence[Publication], folds: int, seed: int = 0
) -> tuple[tuple[Splits, ...], Splits]:
    """The parts of each fold's search and test, and those of the search on all papers."""

    def of(dois: set[str]) -> tuple[Publication, ...]:
        return tuple(p for p in publications if p.group in dois)

    dealt = deal({p.group for p in publications}, folds, seed)
    *of_folds, whole = (
        Splits(of(train), of(validation), of(test)) for train, validation, test in dealt
    )
    return tuple(of_folds), whole


def deal(dois: Iterable[str], folds: int, seed: int = 0) -> list[tuple[set[str], ...]]:
    """Train, validation and test of each fold, and then of all DOIs, whose test has every one."""
    ordered = sorted(dois, key=lambda doi: fingerprint(["fold", seed, doi]))
    if len(ordered) < folds or len(ordered) - len(ordered[::folds]) < 2:
        raise InputError(
            f"folds={folds} cannot be cut from {len(ordered)} DOIs.",
            fix="Each fold needs one, and its search two more.",
        )

    def halves(searched: list[str]) -> tuple[set[str], set[str]]:
        border = len(searched) - round(len(searched) * _VALIDATION_OF_A_SEARCH)
        return set(searched[:border]), set(searched[border:])

    tests = [set(ordered[fold::folds]) for fold in range(folds)]
    parts = [(*halves([doi for doi in ordered if doi not in test]), test) for test in tests]
    return [*parts, (*halves(ordered), set(ordered))]


def _part_at(draw: float) -> Part:
    if draw < SHARES["train"]:
        return "train"
    return "validation" if draw < SHARES["train"] + SHARES["validation"] else "test"


def _fixed_parts(publications: Sequence[Publication]) -> dict[str, Part]:
    first: dict[str, Publication] = {}
    for publication in publications:
        if publication.fixed_part:
            other = first.setdefault(publication.group, publication)
            if other.fixed_part != publication.fixed_part:
                raise InputError(
                    f"The gold files {other.id} and {publication.id} share the DOI {other.doi}, "
                    f"but set split to {other.fixed_part} and {publication.fixed_part}.",
                    fix="Give all files of one DOI the same split.",
                )
    return {group: p.fixed_part for group, p in first.items() if p.fixed_part}
