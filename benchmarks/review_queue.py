"""The time from a decision to the next item's table, in a generated topic of many text papers.

python -m benchmarks.review_queue [papers]

Half of the papers are drafts, and each of the others has a wrong number. Each has 20 rows.
"""

import json
import sys
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

from chemprompt.review.queue import Queue, QueueSettings
from optimizers.runs.observer import Observer

TOPIC, ROWS, DECISIONS = "Host_Guest_interaction", 20, 20


def generate(data: Path, papers: int) -> None:
    for name in ("gold", "texts"):
        (data / TOPIC / name).mkdir(parents=True)
    for paper in range(papers):
        shared = {"host": "CB7", "guest conc": "0.0005", "temperature": "298"}
        rows = [shared | {"guest": f"G{n}", "ka": str(1237 + 911 * n + paper)} for n in range(ROWS)]
        text = [f"CB7 binds {r['guest']} (500 µM) at 298 K with Ka = {r['ka']} M-1." for r in rows]
        (data / TOPIC / f"texts/{paper}.txt").write_text(" ".join(text), encoding="utf-8")
        rows[0]["ka"] += "000"
        file = {"text": f"texts/{paper}.txt", "experiments": rows, "confirmed": paper % 2 == 0}
        (data / TOPIC / f"gold/{paper}.json").write_text(json.dumps(file))


def decide(queue: Queue, kind: str, label: str) -> None:
    wall, cpu = [], []
    for item in [item for item in queue.items() if item.kind == kind][:DECISIONS]:
        table = queue.table(item.paper)
        started = time.perf_counter(), time.thread_time()
        if kind == "draft":
            queue.confirm(item.paper, table.rows[1:], table.version, "benchmark")
        else:
            queue.accept(item.id, "benchmark")
        queue.table(queue.items()[0].paper)
        wall.append(time.perf_counter() - started[0])
        cpu.append(time.thread_time() - started[1])
    print(f"{label}: median {median(wall):.3f} s ({median(cpu):.3f} CPU), most {max(wall):.3f} s")


def main(papers: int = 500) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        generate(data := Path(scratch), papers)
        started = time.process_time()
        queue = Queue(QueueSettings(topic=TOPIC, data=data), Observer())
        print(f"Open, with {len(queue.items())} items: {time.process_time() - started:.2f} CPU s")
        (scan := threading.Thread(target=queue.scan)).start()
        decide(queue, "draft", "Confirm a draft during the scan")
        scan.join()
        print(
            f"Scanned, with {len(queue.items())} items: {time.process_time() - started:.0f} CPU s"
        )
        decide(queue, "draft", "Confirm a draft")
        decide(queue, "finding", "Accept a finding")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
