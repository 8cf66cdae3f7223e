"""What the command line adds to the library's calls, and its memory. Name sections to run only those."""

import csv
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import sentifast as sf
from bench.common import THREADS, median_seconds, print_table, run_sections
from bench.data import imdb

COMMAND = [sys.executable, "-m", "sentifast"]
REPEATS = 3
ROWS = 1_000_000
ARROW = {
    "csv": (pyarrow.csv.read_csv, pyarrow.csv.write_csv),
    "parquet": (pyarrow.parquet.read_table, pyarrow.parquet.write_table),
}


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def start() -> None:
    calls = {
        '`python -c "import numpy"`': partial(run, sys.executable, "-c", "import numpy"),
        "`sentifast --help`": partial(run, *COMMAND, "--help"),
        '`sentifast analyze "one text"`': partial(run, *COMMAND, "analyze", "I don't like it"),
    }
    print_table("A fresh process", ["command", "seconds"], median_seconds(calls, 7).items())


def bare(model: sf.SentimentClassifier, source: Path, target: Path) -> None:
    """Less than the command does: no start, no loading and no checks, and the predictions are not written."""
    read, write = ARROW[source.suffix[1:]]
    table = read(source)
    model.predict(table["text"])
    write(table, target)


def time_a_million(model: sf.SentimentClassifier, sentences: list[str], folder: Path) -> Iterator[list[object]]:
    products = list(islice(cycle(["kettle", "radio", "fan"]), ROWS))
    table = pa.table({"id": range(ROWS), "product": products, "text": list(islice(cycle(sentences), ROWS))})
    model.save(saved := folder / "model.sf")
    for format, (_, write) in ARROW.items():
        source, target = folder / f"in.{format}", folder / f"out.{format}"
        write(table, source)
        calls = {
            "command": partial(run, *COMMAND, "predict", saved, source, "-o", target, f"--threads={THREADS}"),
            "bare": partial(bare, model, source, target),
        }
        command, least = median_seconds(calls, REPEATS).values()
        yield [f"{format}, {source.stat().st_size / 1e6:.0f} MB", command, least, command / least]


def million() -> None:
    """IMDB's test sentences, over and over. The faster the model, the more the command's own work shows."""
    data = imdb()
    sentences = [sentence for text in data.test.texts for sentence in re.split(r"(?<=[.!?]) ", text)]
    texts, labels = data.train.texts, data.train.labels
    models = {
        "default, of 25,000 reviews": sf.SentimentClassifier(n_threads=THREADS).fit(texts, labels),
        "`prior=None`, of 1,000": sf.SentimentClassifier(prior=None, n_threads=THREADS).fit(texts[::25], labels[::25]),
    }
    pa.set_cpu_count(THREADS)
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            [name, *row] for name, model in models.items() for row in time_a_million(model, sentences, Path(folder))
        ]
    header = ["model", "file", "the command, s", "`predict` + Arrow's read and write, s", "ratio"]
    print_table("`sentifast predict` on a million sentences", header, rows)


def write_reviews(file, count: int) -> None:
    """IMDB's training reviews over and over. Each repeat gets a word of its own, so that the vocabulary grows."""
    train = imdb().train
    rows = islice(enumerate(cycle(zip(train.texts, train.labels.tolist(), strict=True))), count)
    writer = csv.writer(file)
    writer.writerow(["text", "label"])
    writer.writerows((text if i < len(train.texts) else f"{text} rare{i}", label) for i, (text, label) in rows)


def peak_megabytes(*arguments: object, reviews: int) -> float:
    """The most resident memory that no file backs, sampled while the command reads a pipe of reviews."""
    command = [*COMMAND, *map(str, arguments), f"--threads={THREADS}"]
    process = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, encoding="utf-8")

    def feed() -> None:
        with process.stdin:
            write_reviews(process.stdin, reviews)

    threading.Thread(target=feed).start()
    peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            peak = max(peak, memory.rss - memory.shared)
        time.sleep(0.005)
    if process.returncode:
        sys.exit(f"{command} failed")
    return peak / 1e6


def memory() -> None:
    rows = [(f"{count:,}", peak_megabytes("predict", "english", reviews=count)) for count in (25_000, 250_000)]
    print_table("Memory of `sentifast predict english` on a pipe", ["reviews", "peak, MB"], rows)


if __name__ == "__main__":
    run_sections(start, million, memory)
