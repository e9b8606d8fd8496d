"""Typesets the demo's PDFs and writes its gold files from papers.yaml.

python scripts/build_demo.py
"""

import json
from pathlib import Path
from typing import Any

import pymupdf
import yaml

DEMO = Path(__file__).parents[1] / "datasets" / "Demo_host_guest"
NOTICE = "Invented example paper."
STYLE = """
body { font-family: FAMILY; font-size: 11pt; }
h1 { font-size: 14pt; }
table { border-collapse: collapse; }
td, th { border: 0.5pt solid black; padding: 2pt 8pt; text-align: left; }
.notice { color: gray; font-size: 8pt; }
"""


def typeset(paper: dict[str, Any], family: str, target: Path) -> None:
    with pymupdf.open() as document:
        page = document.new_page(width=420, height=300)
        page.insert_htmlbox(
            page.rect + pymupdf.Rect(30, 20, -30, -20),
            f"<p class='notice'>{NOTICE}</p><h1>{paper['title']}</h1>{paper['body']}",
            css=STYLE.replace("FAMILY", family),
        )
        document.set_metadata({"title": paper["title"], "subject": "Invented and model-written"})
        document.subset_fonts()
        document.save(target, garbage=4, deflate=True, no_new_id=True)


def main() -> None:
    papers = yaml.safe_load((DEMO / "papers.yaml").read_text(encoding="utf-8"))
    for folder in ("gold", "pdfs"):
        (DEMO / folder).mkdir(exist_ok=True)
    for number, paper in enumerate(papers):
        pdf = f"pdfs/{paper['id']}.pdf"
        typeset(paper, ("serif", "sans-serif")[number % 2], DEMO / pdf)
        gold = {
            "doi": "",
            "topic": DEMO.name.replace("_", " "),
            "pdf": pdf,
            "note": "Invented paper, model-written and model-labelled.",
            "experiments": paper["experiments"],
        }
        content = json.dumps(gold, indent=1, ensure_ascii=False) + "\n"
        (DEMO / "gold" / f"{paper['id']}.json").write_text(content, encoding="utf-8")


if __name__ == "__main__":
    main()
