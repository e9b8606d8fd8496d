"""Whether a model can read the papers, found out before a call is paid for."""

from collections.abc import Sequence

from chembase.errors import InputError
from chembase.shell import command
from goldsets.gold import Publication
from optimizers.evaluation.evaluator import Evaluator
from programs.page import Page


def require_readable(
    evaluator: Evaluator, page: Page, publications: Sequence[Publication]
) -> int | None:
    """Returns the tokens that `page` may grow by, if the model has a known limit."""
    backend, environment = (
        evaluator.model.backend,
        evaluator.environment(publications, structured=evaluator.settings.structured),
    )
    if evaluator.settings.vision and not backend.delivery.images:
        raise InputError(f"{backend.name} takes no images.", fix="Leave out vision=.")
    for paper in (file for files in environment.papers.values() for file in files):
        if not environment.attachments.parts([paper], backend.delivery):
            raise InputError(
                f"{paper.path}: there is no text in it for {backend.name} to read.",
                fix="For a scanned PDF, install Tesseract or use a model that takes PDFs.",
            )
    if backend.input_limit is None:
        return None
    sizes = {p.id: backend.count_tokens(environment.call(page, p.id)) for p in publications}
    longest = max(publications, key=lambda publication: sizes[publication.id])
    if too_long := sum(size > backend.input_limit for size in sizes.values()):
        papers = f"{too_long} of the papers are" if publications[1:] else "The paper is"
        raise InputError(
            f"{papers} too long for {backend.name}, which reads "
            f"{backend.input_limit:,} tokens. With the prompt, {longest.paper.path} has "
            f"{sizes[longest.id]:,}.",
            fix="Choose a hosted or served model with a longer context (docs/providers.md).",
        )
    return backend.input_limit - sizes[longest.id]


def reading_warnings(evaluator: Evaluator, publications: Sequence[Publication]) -> list[str]:
    """Where the model reads something else than what is printed, or in an unusual order."""
    delivery, papers = (
        evaluator.model.backend.delivery,
        evaluator.environment(publications, structured=False).papers,
    )
    as_text = [] if delivery.pdf else [file for files in papers.values() for file in files]
    damaged = [file for file in as_text if file.warnings]
    fate = "sent as images" if delivery.images else "not read"
    warnings = [
        f"{file.path}: pages without a text layer are {fate}: {', '.join(map(str, file.scanned))}."
        for file in damaged
        if file.scanned
    ]
    if damaged:
        warnings.append(
            f"The text of {len(damaged)} of the PDFs may differ from what is printed. "
            f"`{command('text', damaged[0].path)}` says where."
        )
    if evaluator.delivery != evaluator.model.backend.delivery:
        warnings.append(
            f"The stored replies of {evaluator.model.backend.name} were asked for with the page "
            "before the paper, so all calls keep that order, and a changed page misses the "
            "provider's cache. api=responses starts anew with the paper first."
        )
    return warnings
