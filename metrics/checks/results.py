"""The result of a measure that needs no gold: how many checks passed, and why the others failed."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Checks:
    """How many checks were made, and why each failed one did."""

    total: int = 0
    failures: tuple[str, ...] = ()

    @classmethod
    def of(cls, results: Iterable[str | None]) -> "Checks":
        """From one result a check: None if it passed, otherwise the reason in words."""
        results = list(results)
        return cls(len(results), tuple(result for result in results if result))

    @property
    def share(self) -> float | None:
        """None if there was nothing to check, so that the measure drops out."""
        return pooled([self])


def pooled(checks: Iterable[Checks]) -> float | None:
    checks = list(checks)
    total = sum(each.total for each in checks)
    return 1 - sum(len(each.failures) for each in checks) / total if total else None


def shown(text: str, limit: int = 60) -> str:
    """A cell as it is quoted in a message."""
    text = "".join(filter(str.isprintable, " ".join(text[: 2 * limit].split())))
    return f'"{text if len(text) <= limit else text[: limit - 1] + "…"}"'
