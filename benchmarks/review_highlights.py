"""The share of gold numbers that the review screen highlights in the publisher's PDF.

python -m benchmarks.review_highlights <data folder> Alloys_LitX [--sheets FOLDER]

A number counts as printed if groundedness, which is other code, finds it in the paper's
transcription, which is another reading. Whether a highlight is in the right place is for an eye to
say: `--sheets` draws each one under its row. As a control, each number is also multiplied by 1.37.
"""

import argparse
from collections import Counter
from pathlib import Path

import pymupdf

from chemprompt.review.locating.matches import PrintedPaper
from chemprompt.review.locating.places import Place, find_places
from chemprompt.review.locating.printed_files import PrintedFiles
from chemprompt.review.locating.runs import PrintedPage
from goldsets.goldset import load_gold_set
from goldsets.papers import Paper
from metrics.grounding.index import PaperIndex
from metrics.grounding.sources import find_places as find_passages
from metrics.matching.tables import read_rows
from topics.amounts import Amount
from topics.names import Lexicon

WRONG = 1.37
CROP = (300, 62)
ACROSS, DOWN, CAPTION = 3, 9, 20


def measure(topic: str, data: Path, sheets: pymupdf.Document) -> Counter[str]:
    gold, tally = load_gold_set(topic, data), Counter[str]()
    lexicon, profile, files = Lexicon(gold.synonyms), gold.profile, PrintedFiles(gold.profile)
    for publication in gold.publications:
        if not (pdf := gold.folder / "pdfs" / f"{publication.id}.pdf").is_file():
            continue
        paper, rows = PrintedPaper([files(Paper(pdf))], lexicon), list(publication.rows)
        transcription, source = PaperIndex(publication.paper.pages, lexicon), pymupdf.open(pdf)
        for number, cells in enumerate(read_rows(rows, profile.columns, "saved")):
            for name, passages in find_passages(cells, transcription, profile).items():
                if not isinstance(amount := cells[name].value, Amount):
                    continue
                column = profile.by_name[name]
                places = find_places(paper, rows, number, column, profile)
                tally["numbers"] += 1
                tally["printed"] += bool(passages)
                tally["highlighted"] += bool(passages and places)
                tally["highlighted, not printed"] += bool(places and not passages)
                spoilt = [*rows[:number], rows[number] | {name: f"{amount.low * WRONG:.4g}"}]
                controls = find_places(paper, spoilt, number, column, profile)
                tally["controls"] += any(place.sure for place in controls)
                caption = f"{name} = {cells[name].text}   {' / '.join(rows[number].values())}"
                if places:
                    page = paper.files[0].pages[places[0].page]
                    slot = tally["highlighted"] + tally["highlighted, not printed"] - 1
                    draw(sheets, slot, caption, source, page, places[0])
                else:
                    print(f"{'MISSED' if passages else 'not printed'}: {publication.id} {caption}")
    return tally


def draw(
    sheets: pymupdf.Document,
    slot: int,
    caption: str,
    source: pymupdf.Document,
    page: PrintedPage,
    place: Place,
) -> None:
    width, height = CROP
    if slot % (ACROSS * DOWN) == 0:
        sheets.new_page(width=ACROSS * (width + 8), height=DOWN * (height + CAPTION + 4))
    x, y = slot % ACROSS * (width + 8), slot // ACROSS % DOWN * (height + CAPTION + 4)
    run, offset = page.run_at(place.start), 0
    for each in page.runs[: page.runs.index(run)]:
        offset += len(each.joint) + len(each.text)
    first = place.start - offset - len(run.joint)
    last = min(first + place.end - place.start, len(run.text))
    box = pymupdf.Rect(run.edges[first], run.top, run.edges[last], run.bottom)
    left = min(max(box.x0 - 0.6 * width, 0), page.width - width)
    top = min(max(box.y0 - 0.55 * height, 0), page.height - height)
    crop = pymupdf.Rect(left, top, left + width, top + height)
    sheet, shift = sheets[-1], (x - left, y + CAPTION - top) * 2
    sheet.insert_image(crop + shift, pixmap=source[place.page].get_pixmap(clip=crop, dpi=130))
    sheet.draw_rect(box + shift, color=(1, 0, 0) if place.sure else (0, 0, 1))
    title = f"{slot + 1}. p{place.page + 1} {caption}"[:150]
    sheet.insert_textbox((x, y, x + width, y + CAPTION + 6), title, fontsize=7.5, color=(0, 0.4, 0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("topic")
    parser.add_argument("--sheets", type=Path, help="a folder for pictures of the highlights")
    arguments, sheets = parser.parse_args(), pymupdf.open()
    tally = measure(arguments.topic, arguments.data, sheets)
    print(
        f"{tally['numbers']} gold numbers, {tally['printed']} printed. Highlighted: "
        f"{tally['highlighted']} ({tally['highlighted'] / tally['printed']:.1%}), and "
        f"{tally['highlighted, not printed']} of the others. "
        f"Of the wrong numbers, {tally['controls']} get a sure highlight."
    )
    if arguments.sheets:
        arguments.sheets.mkdir(parents=True, exist_ok=True)
        for sheet in sheets:
            sheet.get_pixmap(dpi=130).save(arguments.sheets / f"{sheet.number + 1}.png")


if __name__ == "__main__":
    main()
