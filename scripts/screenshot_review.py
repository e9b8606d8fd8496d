"""Takes the README's screenshot of `chemprompt review`. It needs Playwright and Chromium.

python -m scripts.screenshot_review docs/review.png

The paper in it is invented and model-written, and so is its draft, which has two planted faults:
a constant that is ten times too large, and a missing row.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts.screenshot_report import browser_page, find_chromium

TOPIC, PAPER = "Host_Guest_interaction", "amines-in-cucurbituril"
WINDOW = 1366, 768
# Each guest, with its concentration in mM, its Ka in 10^4 M^-1 and its ΔG in kJ/mol.
GUESTS = [
    ("tyramine", "0.50", "38.2", "31.9"),
    ("dopamine", "0.50", "11.4", "28.9"),
    ("serotonin", "0.75", "6.93", "27.6"),
    ("histamine", "1.00", "1.87", "24.4"),
    ("tryptamine", "0.75", "14.6", "29.5"),
    ("octopamine", "1.00", "4.25", "26.4"),
    ("synephrine", "1.00", "2.61", "25.2"),
]
_STYLE = """
* { font-family: serif; font-size: 10px; } p { text-align: justify; margin: 0 0 6px; }
h1 { font-size: 17px; margin: 0 0 4px; } h2 { font-size: 11px; margin: 8px 0 3px; }
sup, sub { font-size: 7px; } table { width: 100%; border-collapse: collapse; margin-bottom: 8px; }
th { border-top: 1px solid; border-bottom: 0.5px solid; }
th, td { padding: 2px 16px; text-align: left; }
"""
_TEXT = """
<h1>Biogenic amines in the cavity of cucurbit[7]uril</h1>
<p><i>An invented example. No value in it is a real measurement.</i></p>
<h2>1. Introduction</h2>
<p>A sensor for biogenic amines must tell apart molecules that differ in one hydroxy group. We ask
how far the rigid cavity of cucurbit[7]uril (CB7) can do so without help, and compare seven amines
under one set of conditions.</p>
<h2>2. Methods</h2>
<p>Binding was measured by isothermal titration calorimetry (ITC) at 25 °C in 10 mM phosphate
buffer. The cell held 50 µM CB7, and the syringe held the guest at the concentration that Table 1
gives. Each titration was made three times, and all curves fit a 1:1 model.</p>
<h2>3. Results</h2>
<p>All seven amines bind, over a range of more than one order of magnitude (Table 1). A phenol
fits the cavity best. A second hydroxy group costs about 3 kJ/mol, since it must give up its
water at the portal.</p>
<p><b>Table 1.</b> Binding of the amines to CB7.</p>
<table><tr><th>Guest</th><th><i>c</i> (mM)</th>
<th><i>K</i><sub>a</sub> (10<sup>4</sup> M<sup>−1</sup>)</th><th>Δ<i>G</i> (kJ/mol)</th></tr>
{rows}</table>
<p>Histamine, the smallest guest, leaves room for water beside it, and binds most weakly. Warming
weakens every complex: at 37 °C the constant of tyramine falls to 2.1 × 10<sup>5</sup>
M<sup>−1</sup>.</p>
<h2>4. Conclusion</h2>
<p>The bare host prefers tyramine to its nearest relatives by a factor of three, which is too
little for a sensor, and enough for one element of an array.</p>
"""


def write_paper(path: Path) -> None:
    import pymupdf

    rows = "".join(
        f"<tr><td>{guest}</td><td>{c}</td><td>{ka}</td><td>−{energy}</td></tr>"
        for guest, c, ka, energy in GUESTS
    )
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_htmlbox((70, 50, 525, 800), _TEXT.format(rows=rows), css=_STYLE)
        document.subset_fonts()
        path.parent.mkdir(parents=True, exist_ok=True)
        document.save(path, deflate=True, no_new_id=True)


def draft_rows() -> list[dict[str, str]]:
    rows = [
        {
            "host": "CB7",
            "guest": guest,
            "ka": f"{float(ka) * 1e4:.0f}",
            "deltaG": f"-{energy}",
            "guest conc": f"{float(c) / 1e3:g}",
            "temperature": "298.15",
        }
        for guest, c, ka, energy in GUESTS[:-1]
    ]
    rows[2]["ka"] += "0"
    return rows


def write_topic(data: Path) -> None:
    folder = data / TOPIC
    write_paper(folder / "pdfs" / f"{PAPER}.pdf")
    draft = {"pdf": f"pdfs/{PAPER}.pdf", "confirmed": False, "origin": "an invented draft"}
    (folder / "gold").mkdir()
    (folder / "gold" / f"{PAPER}.json").write_text(
        json.dumps(draft | {"experiments": draft_rows()})
    )


@contextmanager
def running_review(*keys: str) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """The real command, and the address that it prints."""
    command = [sys.executable, "-m", "chemprompt", "review", "--no-open", *keys]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.terminate()
            process.communicate(timeout=60)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("picture", type=Path)
    picture = parser.parse_args().picture
    if not find_chromium():
        parser.error("Chromium is not on the PATH.")
    with tempfile.TemporaryDirectory() as data, browser_page(*WINDOW) as page:
        write_topic(Path(data))
        with running_review(f"topic={TOPIC}", f"data={data}", "port=0") as (address, _):
            page.context.set_offline(False)
            page.goto(f"{address}#paper={PAPER}")
            page.wait_for_selector("td.doubt", timeout=120_000)
            page.keyboard.press("Alt+H")
            page.keyboard.press("ArrowDown")
            page.wait_for_selector(".cell-bar:has-text('114000')")
            page.wait_for_selector("#jobs:empty", state="attached")
            page.wait_for_selector(".checking", state="hidden")
            page.screenshot(path=picture)


if __name__ == "__main__":
    main()
