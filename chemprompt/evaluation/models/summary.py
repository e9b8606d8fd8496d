"""A comparison of models in words."""

from chemprompt.evaluation.models.records import ComparedModel, ModelComparison
from chemprompt.reports.summaries.changes import listed
from chemprompt.reports.summaries.run import spend_sentence
from chemprompt.reports.tables import Block, Heading, Table, counted, dollars, figure, span

_LEAST_MOVE = 0.02
_MOST_COLUMNS = 15


def models_summary(result: ModelComparison) -> list[Block]:
    size = f"{counted(len(result.publications), 'publication')}, {counted(result.dois, 'DOI')}"
    blocks: list[Block] = [
        *_columns(result),
        Heading(f"Models on page {result.page} of {result.topic}: {size}"),
        _figures(result),
        *(_sentence(model, result) for model in result.models[1:]),
    ]
    for model in result.models:
        if set(model.answered_by) - {model.name, model.name.split("/")[-1]}:
            blocks.append(f"For {model.name}, the replies came from {listed(model.answered_by)}.")
        if names := list(model.unscored):
            blocks.append(
                f"{model.name} did not answer {listed(names)}, left out for all models. "
                f"{model.unscored[names[0]]}"
            )
    return [*blocks, spend_sentence(result), f"Quality against cost: {result.figures[0]}"]


def verdict_name(model: ComparedModel) -> str:
    name = (model.verdict or "baseline").replace("_", " ")
    return name if model.final else f"{name} (not final)"


def _figures(result: ModelComparison) -> Table:
    header = ["Model", "Verdict", "F1", "Stored F1", "Cost a paper", "Seconds a paper"]
    rows = [
        [
            model.name,
            verdict_name(model),
            figure(model.f1),
            figure(model.stored_f1),
            "–" if model.usd_per_paper is None else dollars(model.usd_per_paper),
            figure(model.seconds_per_paper, ".1f"),
        ]
        for model in result.models
    ]
    if result.models[0].stored_f1 is None:
        for line in (header, *rows):
            del line[3]
    return Table(header, rows, text_columns=2)


def _sentence(model: ComparedModel, result: ModelComparison) -> str:
    first, gain = result.models[0].name, figure(model.difference, "+.3f")
    if model.interval is None:
        return f"{model.name}: its score differs by {gain}, but there are too few DOIs to tell."
    claim = {
        "no_worse": f"is no worse than {first}, within {result.margin:g}",
        "undecided": f"is not shown to be as good as {first}, nor to be worse",
    }.get(model.verdict or "", f"is {model.verdict} than {first}")
    caveat = "" if model.final else " That is not final: the missing papers may favour one model."
    interval = f"95% interval {span(model.interval, '+.3f')}"
    return f"{model.name} {claim}: its score differs by {gain} ({interval}).{caveat}"


def _columns(result: ModelComparison) -> list[Block]:
    first, *others = result.models
    moves = [{move.name: move for move in model.columns} for model in others]
    before = {name: move.a for own in moves for name, move in own.items()}
    largest = {n: max(abs(own[n].difference) for own in moves if n in own) for n in before}
    moved = sorted((n for n in before if largest[n] >= _LEAST_MOVE), key=lambda n: (-largest[n], n))
    measure = "F1" if first.stored_f1 is None else "stored F1"
    heading = Heading(
        f"Columns whose {measure} moved by {_LEAST_MOVE} or more: {len(moved)} of {len(before)}"
        + (f", the {_MOST_COLUMNS} largest" if moved[_MOST_COLUMNS:] else "")
    )
    rows = [
        (n, figure(before[n]), *(f"{own[n].difference:+.3f}" if n in own else "–" for own in moves))
        for n in moved[:_MOST_COLUMNS]
    ]
    table = Table(("Column", first.name, *(f"Change with {model.name}" for model in others)), rows)
    return [heading, table] if rows else [heading]
