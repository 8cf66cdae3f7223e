"""The report against `analyze` on the same file, and its time, memory and size as the file grows."""

import csv
import gzip
import os
import re
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import sentifast as sf
from bench import data
from bench.common import THREADS, data_folder, median_seconds, print_table, run_sections

REPORT_OPTIONS = ["--by", "product", "--date", "date", "--rating", "label"]


def reviews(name: str, n_rows: int) -> dict[str, list[str]]:
    """Rows drawn from a real file. Each text joins the halves of two, so that few are copies."""
    with gzip.open(data_folder() / "evaluate" / f"{name}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    sentences = [re.split(r"(?<=[.!?]) ", row["text"]) for row in rows]
    heads = [" ".join(parts[: (len(parts) + 1) // 2]) for parts in sentences]
    tails = [" ".join(parts[len(parts) // 2 :]) for parts in sentences]
    firsts, seconds = np.random.default_rng(0).integers(len(rows), size=(2, n_rows)).tolist()
    columns = {column: [rows[row][column] for row in firsts] for column in ("product", "date", "label")}
    return {
        "text": [f"{heads[first]} {tails[second]}" for first, second in zip(firsts, seconds, strict=True)],
        **columns,
    }


def write_csv(path: Path, name: str, n_rows: int) -> None:
    columns = reviews(name, n_rows)
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def command(*arguments: object) -> float:
    """Run a command of sentifast, and give its peak resident memory in MB (Linux)."""
    process = subprocess.Popen([sys.executable, "-m", "sentifast", *map(str, arguments)], stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        # The child's own high-water mark. `wait4` would report that of this process, from before the `exec`.
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak = int(found[1])
        time.sleep(0.005)
    if process.returncode:
        sys.exit(f"sentifast {arguments[0]} failed")
    return peak * 1024 / 1e6


def children_seconds() -> float:
    return os.times().children_user + os.times().children_system


def against_analyze() -> None:
    rows = []
    for name in ("alexa", "airline_seats"):
        with tempfile.TemporaryDirectory() as folder:
            write_csv(path := Path(folder, "reviews.csv"), name, 100_000)
            analyze = partial(command, "analyze", path, "--text", "text", "-o", Path(folder, "labelled.csv"))
            report = partial(command, "report", path, "--text", "text", *REPORT_OPTIONS, "-o", Path(folder, "r.html"))
            times = median_seconds({"analyze": analyze, "report": report}, 3)
        rows.append([name, "commands", times["analyze"], times["report"], times["report"] / times["analyze"]])
        texts, *others = reviews(name, 100_000).values()
        calls = {
            "analyze": partial(sf.analyze, texts, n_threads=THREADS),
            "report": lambda texts=texts, others=others: sf.report(texts, *others, n_threads=THREADS).to_html(),
        }
        times = median_seconds(calls, 3)
        rows.append([name, "lists in Python", times["analyze"], times["report"], times["report"] / times["analyze"]])
    header = ["drawn from", "through", "analyze s", "report s", "ratio"]
    print_table("The report on 100,000 reviews, with groups, dates and ratings", header, rows)


def growth() -> None:
    rows = []
    for n_rows in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            write_csv(path := Path(folder, "reviews.csv"), "airline_seats", n_rows)
            page, start = Path(folder, "report.html"), children_seconds()
            memory = command("report", path, "--text", "text", *REPORT_OPTIONS, "-o", page)
            seconds = children_seconds() - start
            rows.append([f"{n_rows:,}", os.path.getsize(path) / 1e6, seconds, memory, os.path.getsize(page) / 1e6])
    print_table(
        "`sentifast report` as the file grows", ["reviews", "file MB", "processor s", "peak MB", "page MB"], rows
    )


def picture() -> None:
    """Redraw docs/report.png. It needs Chromium."""
    texts, _, products = data.products()
    names = [name.replace("_", " ") for name in products]
    with tempfile.TemporaryDirectory() as folder:
        sf.report(texts, by=names, title="Reviews of 14 products").save(page := Path(folder, "report.html"))
        options = ["--headless", "--no-sandbox", "--hide-scrollbars", "--window-size=1200,760"]
        target = Path(__file__).parents[1] / "docs" / "report.png"
        subprocess.run(["chromium", *options, f"--screenshot={target}", page.as_uri()], check=True, capture_output=True)


if __name__ == "__main__":
    run_sections(against_analyze, growth, picture)
