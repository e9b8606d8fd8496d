"""How long the review screen takes to show the next paper or cell, in Chromium.

python -m benchmarks.review_speed <data folder> Alloys_LitX [--papers 500]

The topic's PDFs, each with its gold as a draft, are repeated until there are so many papers. The
clock runs from the key until the table stands, the value is marked and its page's picture is
decoded. The real command serves them, and checks the drafts in the background meanwhile.

On a busy machine the clock says little, so it also gives the CPU time that the server, its workers
and all of Chromium spent in that span. That includes work on the paper after this one.
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from itertools import cycle
from pathlib import Path

import psutil

from chemprompt.review.locating.printed_files import PrintedFiles
from goldsets.goldset import load_gold_set
from goldsets.papers import Paper
from scripts.screenshot_report import browser_page
from scripts.screenshot_review import WINDOW, running_review

STEPS, READING = 16, 1500
"""Before each key, the curator looks at the screen for so many ms."""
TIMED = """async ([key, altKey, route]) => {
    const main = document.querySelector("main"), before = main.dataset.shown;
    const started = performance.now();
    const answered = () => performance.getEntriesByType("resource").some(
        ({ name, startTime }) => name.endsWith("/places") && startTime >= started);
    const isEmpty = () => !document.querySelector("td[aria-current]").textContent;
    performance.clearResourceTimings();
    const oldMark = document.querySelector(".mark");
    if (route) location.hash = route;
    else document.activeElement.dispatchEvent(
        new KeyboardEvent("keydown", { key, altKey, bubbles: true, cancelable: true }));
    const frame = () => new Promise(requestAnimationFrame);
    if (altKey || route) while ([before, undefined].includes(main.dataset.shown)) await frame();
    else if (isEmpty()) return null;
    else while (!answered() || oldMark?.isConnected) await frame();
    await frame();
    const marked = () => document.querySelector(".mark");
    const where = document.querySelector(".where");
    while (where.textContent.includes("place") && !marked()) await frame();
    await marked()?.closest(".page").querySelector("img").decode();
    await frame();
    return performance.now() - started;
}"""


def write_topic(source: Path, folder: Path, papers: int) -> None:
    """Also reads each PDF, so that the caches are warm."""
    pdfs = sorted((source / "pdfs").glob("*.pdf"))
    files = PrintedFiles(load_gold_set(source.name, source.parent).profile)
    for name in ("gold", "pdfs"):
        (folder / name).mkdir(parents=True)
    shutil.copy(source / "profile.json", folder)
    for pdf in pdfs:
        shutil.copy(pdf, folder / "pdfs")
        assert Paper(pdf).pages and files(Paper(pdf)).pages
    for number, pdf in zip(range(papers), cycle(pdfs)):
        rows = json.loads((source / "gold" / f"{pdf.stem}.json").read_text())["experiments"]
        os.link(folder / "pdfs" / pdf.name, folder / "pdfs" / f"p{number:03}.pdf")
        draft = {"pdf": f"pdfs/p{number:03}.pdf", "confirmed": False, "experiments": rows}
        (folder / "gold" / f"p{number:03}.json").write_text(json.dumps(draft))
    for pdf in pdfs:
        (folder / "pdfs" / pdf.name).unlink()


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in processes if each.is_running())


def measure(address: str, papers: int) -> dict[str, list[tuple[float, float]]]:
    """For each step, the seconds on the clock and those of CPU."""
    times: dict[str, list[tuple[float, float]]] = {
        "next paper": [],
        "next cell": [],
        "any paper": [],
    }
    with browser_page(*WINDOW) as page:
        page.context.set_offline(False)
        page.goto(f"{address}#paper=p000")
        page.wait_for_selector("main[data-shown] .mark", timeout=120_000)

        def timed(what: str, *step: object) -> None:
            page.wait_for_timeout(READING)
            before = cpu_seconds(processes := psutil.Process().children(recursive=True))
            if (milliseconds := page.evaluate(TIMED, step)) is not None:
                times[what].append((milliseconds / 1000, cpu_seconds(processes) - before))

        for _ in range(STEPS):
            timed("next paper", "j", True)
            timed("next cell", "ArrowRight", False)
            timed("next cell", "ArrowDown", False)
        for step in range(STEPS):
            timed("any paper", "", False, f"paper=p{papers - 1 - step:03}")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("topic")
    parser.add_argument("--papers", type=int, default=500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as data:
        write_topic(arguments.data / arguments.topic, Path(data, arguments.topic), arguments.papers)
        with running_review(f"topic={arguments.topic}", f"data={data}", "port=0") as (address, _):
            times = measure(address, arguments.papers)
    for what, steps in times.items():
        seconds, cpu = zip(*steps, strict=True)
        quick = sum(each <= 0.3 for each in seconds)
        print(
            f"{what}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s, "
            f"{quick} of {len(seconds)} within 0.3 s. CPU: {statistics.median(cpu):.2f} s"
        )
    if hasattr(os, "getloadavg"):
        print(f"Load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
