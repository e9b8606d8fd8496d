"""What must hold for every table, and for any text at all."""

import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.plain_scorer import plain_counts
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import find_sources
from metrics.matching.cells import Rules
from metrics.scoring.feedback import feedback
from metrics.scoring.scorer import Scorer
from tests.builders import ELECTRO, HOST_GUEST, LEXICON, PHOTO, score_reply, score_rows
from topics.cells import read_cell
from topics.profile import Profile

MOLECULES = ["MeCN", "acetonitrile", "water", "CO", "Co", "co", "Molecule:1", "Molecule:2", "n/a"]
# Few values, close to each other, so that ties and near misses are common.
VALUES = {
    "catalyst": MOLECULES,
    "solvent A": MOLECULES,
    "solvent B": MOLECULES,
    "solvent C": MOLECULES,
    "solvent-ratio": ["4:1", "1:4", "80/20", "1:1:1", "4", "neat"],
    "cat conc": [
        "0",
        "9",
        "10",
        "11",
        "0.01 mM",
        "10 mg",
        "1e4 µg",
        "9-11",
        "9 to 12",
        ">10",
        "low",
    ],
    "Temperature": ["rt", "RT", "19", "22", "295 K", "30", "20-25", "<25", "22 nm"],
    "cathodic potential": ["-1", "-1 V vs RHE", "-1.05 V vs RHE", "-1 V vs SCE", "<-1 V vs SCE"],
}
ROWS = st.fixed_dictionaries({}, optional={n: st.sampled_from(v) for n, v in VALUES.items()})
TABLES = st.lists(ROWS, max_size=4)
COLUMNS = tuple((ELECTRO.by_name | PHOTO.by_name)[name] for name in VALUES)
PROFILE = Profile(topic="t", columns=COLUMNS, mixtures=PHOTO.mixtures)


def counts(gold, extracted):
    return score_rows(gold, extracted, PROFILE).counts


@given(TABLES)
def test_gold_against_itself_is_one(gold):
    assert counts(gold, gold).f1 == 1


@given(TABLES, TABLES, st.randoms(use_true_random=False))
def test_the_order_of_rows_changes_nothing(gold, extracted, random):
    def verdicts(*tables):
        return sorted(map(repr, score_rows(*tables, PROFILE).cells))

    shuffled = [random.sample(table, len(table)) for table in (gold, extracted)]

    assert verdicts(*shuffled) == verdicts(gold, extracted)


@settings(max_examples=300)
@given(TABLES, TABLES)
def test_the_fast_path_equals_the_plain_one(gold, extracted):
    rules, score = Rules(PROFILE, LEXICON), score_rows(gold, extracted, PROFILE)

    assert score.counts == plain_counts(gold, extracted, rules)
    assert score.counts == Scorer(rules).count(score.publication, score.answer)


@settings(max_examples=500)
@given(st.lists(ROWS, min_size=1, max_size=3), st.lists(ROWS, min_size=1, max_size=3))
def test_dropping_a_cell_or_a_row_never_adds_a_match(gold, extracted):
    first, *rest = extracted
    whole = counts(gold, extracted).true_positives

    assert counts(gold, rest).true_positives <= whole
    for name in first:
        assert counts(gold, [first | {name: ""}, *rest]).true_positives <= whole


def spellings(digits, power):
    """Of digits × 10^power µM."""
    raised = str(power).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return [
        f"{digits}e{power}",
        f"{digits} × 10{raised} μM",
        f"~{digits}·10^{power - 3} mmol L−1",
        f"({digits} ± 1) x 10<sup>{power - 6}</sup> M (in DMF)",
        f"{digits * 10.0 ** (power + 3):,.1f} nM",
    ]


QUANTITIES = st.lists(
    st.tuples(st.sampled_from([9, 10, 11, 90, 100]), st.integers(-2, 1)), max_size=4
)


@given(QUANTITIES, QUANTITIES, st.randoms(use_true_random=False))
def test_another_spelling_of_a_quantity_changes_nothing(gold, extracted, random):
    def table(quantities, choose):
        return [{"cat conc": choose(spellings(*quantity))} for quantity in quantities]

    usual = counts(*(table(side, lambda options: options[0]) for side in (gold, extracted)))

    assert counts(*(table(side, random.choice) for side in (gold, extracted))) == usual


PIECES = [
    *"0199..,,--−+^*×eE()[]{}<>±~:/% \\$&;°µ⁹⁻٣²\n\0",
    *("10", "999", "**", "e308", "M", "mol", "K", "°C", " to ", "<sup>", "rt", "Molecule:", "&#"),
    *("```csv\n", "```", "<pre>", "</pre>", "==", "ka,kd,deltaG,temperature,guest_host_ratio\n"),
]
NOISE = st.lists(st.sampled_from(PIECES), max_size=14).map("".join) | st.text(max_size=30)


@settings(max_examples=1500)
@given(NOISE)
def test_any_text_is_a_cell_that_agrees_with_itself(text):
    row = dict.fromkeys(("ka", "temperature", "logka", "deltaG", "guest_host_ratio", "host"), text)

    assert score_rows([row], [row], HOST_GUEST).counts.f1 == 1
    assert read_cell(text, HOST_GUEST.by_name["ka"]).text == text


@settings(max_examples=500)
@given(NOISE, NOISE)
def test_any_text_is_a_reply_that_can_be_scored_and_looked_for(before, table):
    reply = f"{before}```csv\nka,kd,deltaG,temperature,guest_host_ratio\n{table}\n```"

    score = score_reply([{"ka": "10", "temperature": "298"}], reply, HOST_GUEST)

    rows, rules = score.answer.extraction.rows, Rules(HOST_GUEST, LEXICON)
    assert 0 <= score.score <= 1
    assert feedback(score).startswith("F1")
    assert all(
        s.page in (1, None)
        for s in find_sources(rows, "reply", PaperIndex([reply], LEXICON), rules)
    )


HOSTILE = """
from metrics.scoring.feedback import feedback
from tests.builders import HOST_GUEST, score_reply, score_rows
pieces = ["9", "9**", "1:", "1 ", "(", "[", "<", "<pre>", "=", "```csv"]
pieces += [" ", "-", "m^", "^{", "&", "\\n", "Co"]
texts = ["9**9**9", "5 m**9**9**9", "1e999", "10^10^10"]
texts += [piece * (size // len(piece)) + "!" for piece in pieces for size in (290, 1990, 2**20)]
for text in texts:
    row = dict.fromkeys(("ka", "guest_host_ratio", "host"), text)
    assert score_rows([{"ka": "9"}], [row], HOST_GUEST).counts.true_positives == 0, text[:20]
    table = f"```csv\\nka,host\\n{text},{text}\\n```"
    reply = f"== Host ==\\n{text}\\n{table}{text}"
    assert len(feedback(score_reply([row], reply, HOST_GUEST))) < 3000
print(len(texts))
"""


def test_no_power_tower_or_megabyte_cell_hangs_a_reader(request):
    # In a process of its own, since a regular expression that runs away cannot be interrupted.
    command = [sys.executable, "-c", HOSTILE]

    assert subprocess.check_output(command, cwd=request.config.rootpath, timeout=240) == b"55\n"
