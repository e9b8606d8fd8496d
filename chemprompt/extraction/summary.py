"""An extraction in words."""

from chemprompt.extraction.records import Extracted, ExtractedPaper
from chemprompt.reports.summaries.programs import program_blocks
from chemprompt.reports.summaries.run import spend_sentence
from chemprompt.reports.tables import Block, Heading, Table, Verbatim, counted, figure
from metrics.checks.review import mean_confidence

_MOST_LISTED = 40


def extraction_summary(result: Extracted) -> list[Block]:
    papers = sorted(result.papers, key=lambda p: (not p.needs_review, -p.doubted, p.id))
    rows = [row for paper in papers for row in paper.rows]
    blocks: list[Block] = []
    if papers:
        header = ("Paper", "Rows", "Values", "Doubted", "Confidence", "Review")
        table = Table(header, [_line(paper) for paper in papers[:_MOST_LISTED]])
        blocks += [Heading("Papers, most doubtful first"), table]
    if more := len(papers[_MOST_LISTED:]):
        blocks.append(f"{more} more are in papers.csv.")
    blocks += [
        *program_blocks(None, result.routing),
        Heading(
            f"{result.topic}: {counted(len(rows), 'row')} from {counted(len(papers), 'paper')}"
        ),
    ]
    if reviews := [row.review for row in rows if row.review]:
        blocks.append(
            f"The critic's mean confidence is {figure(mean_confidence(reviews), '.2f')}. It "
            f"flagged {counted(sum(review.flagged for review in reviews), 'row')}."
        )
    if doubtful := sum(paper.needs_review for paper in papers):
        blocks.append(f"Marked for review: {counted(doubtful, 'page')}.")
    if selections := [paper.context for paper in papers if paper.context]:
        share = sum(s.tokens for s in selections) / (sum(s.paper_tokens for s in selections) or 1)
        values = sum(s.gold_values for s in selections)
        kept = round(sum(s.recall * s.gold_values for s in selections))
        blocks.append(
            f"The selection is {share:.0%} of the tokens, and holds {kept} of the {values} "
            "extracted values that stand in the papers."
        )
    if result.reused:
        blocks.append(f"Done before, and not asked again: {counted(result.reused, 'paper')}.")
    if result.left:
        blocks.append(f"Still to do: {counted(len(result.left), 'paper')}.")
    blocks.append(spend_sentence(result))
    if papers:
        blocks.append("Start with extraction.xlsx. The wiki's pages are in wiki/Main. All is in:")
        blocks.append(Verbatim(result.out))
    return blocks


def _line(paper: ExtractedPaper) -> tuple[str, ...]:
    counts = (len(paper.rows), paper.value_count, paper.doubted)
    review = "needed" if paper.needs_review else ""
    return (paper.id, *map(str, counts), figure(paper.confidence, ".2f"), review)
