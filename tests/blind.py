"""A blind comparison of given tables, with no model."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from chemprompt.evaluation.blind import BlindComparison
from chemprompt.evaluation.blind.comparison import BlindRecord
from chemprompt.evaluation.comparison_folder import page_fingerprint
from chemwiki.importing.reply import Extraction
from goldsets.gold import Publication
from goldsets.goldset import GoldSet
from metrics.matching.cells import Rules
from metrics.scoring.scorer import Answer, Scorer
from programs.page import seed_page
from topics.names import Lexicon
from topics.profile import Row

Tables = Mapping[str, Sequence[Row]]


def start_blind(
    runs: Path, gold: GoldSet, publications: Sequence[Publication], a: Tables, b: Tables
) -> BlindComparison:
    """Bare numbers are in the gold's units. Page a is the generated one, and b has a rule more."""
    scorer, page = Scorer(Rules(gold.profile, Lexicon(gold.synonyms))), seed_page(gold.profile)
    pages = page.render(), page.edited(rules=(*page.rules, "Read every table.")).render()
    scores = [
        [scorer(p, Answer(Extraction(tuple(tables[p.id])), "saved")) for p in publications]
        for tables in (a, b)
    ]
    record = BlindRecord(
        topic=gold.profile.topic,
        started=datetime.now(UTC),
        model="given tables",
        profile=gold.profile.fingerprint,
        pages=(page_fingerprint(pages[0]), page_fingerprint(pages[1])),
        size=len(publications),
        shipping_keys={"wiki": "wikischema"},
    )
    return BlindComparison.create(runs, record, pages, scores, scorer.rules)
