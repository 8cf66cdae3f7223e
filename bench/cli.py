"""What the command line adds to the Python calls, its memory, and loading against training.

With `--stream N`, instead: the memory of `sentifast train` on a pipe of N reviews.
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil

import sentifast as sf
from bench.common import THREADS, median_seconds, print_table
from bench.data import imdb

COMMAND = [sys.executable, "-m", "sentifast"]
# The same work with no checks of the input, as a user would write it.
READ = "import csv, sys, sentifast as sf; _, *rows = csv.reader(open(sys.argv[1], newline='', encoding='utf-8'))\n"
TRAIN = f"sf.SentimentClassifier(n_threads={THREADS}).fit([r[0] for r in rows], [r[1] for r in rows]).save(sys.argv[2])"
PREDICT = f"""
result = sf.load(sys.argv[2]).set_params(n_threads={THREADS}).predict_details([r[0] for r in rows])
csv.writer(sys.stdout).writerows(row + rest for row, *rest in zip(rows, result.labels, result.confidence))
"""


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def write_reviews(file, count: int) -> None:
    """IMDB's training reviews over and over. Each repeat gets a word of its own, so that the vocabulary grows."""
    train = imdb().train
    rows = islice(enumerate(cycle(zip(train.texts, train.labels.tolist(), strict=True))), count)
    writer = csv.writer(file)
    writer.writerow(["text", "label"])
    writer.writerows((text if i < len(train.texts) else f"{text} rare{i}", label) for i, (text, label) in rows)


def peak_megabytes(*arguments: object, reviews: int = 0) -> float:
    """The most resident memory that no file backs, sampled while the command runs."""
    command = [*COMMAND, *map(str, arguments), f"--threads={THREADS}"]
    process = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, encoding="utf-8")

    def feed() -> None:
        with process.stdin:
            if reviews:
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


def overheads(folder: Path, repeats: int) -> None:
    reviews, model, threads = folder / "reviews.csv", folder / "model.sf", f"--threads={THREADS}"
    with open(reviews, "w", encoding="utf-8", newline="") as file:
        write_reviews(file, 25_000)
    train, classifier = imdb().train, sf.SentimentClassifier(n_threads=THREADS)
    calls = {
        "`sentifast --help`": partial(run, *COMMAND, "--help"),
        "`sentifast train`": partial(run, *COMMAND, "train", reviews, "-o", model, threads),
        "the same calls in a fresh Python, train": partial(run, sys.executable, "-c", READ + TRAIN, reviews, model),
        "`sentifast predict`": partial(run, *COMMAND, "predict", model, reviews, threads),
        "the same calls in a fresh Python, predict": partial(run, sys.executable, "-c", READ + PREDICT, reviews, model),
        "`fit`": partial(classifier.fit, train.texts, train.labels),
        "`sf.load`": partial(sf.load, model),
    }
    print_table("25,000 IMDB reviews in a CSV file", ["call", "seconds"], median_seconds(calls, repeats).items())
    rows = [(f"{n:,}", peak_megabytes("predict", model, reviews=n)) for n in (25_000, 250_000)]
    print_table("Memory of `sentifast predict`", ["reviews", "peak, MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--stream", type=int, nargs="+", metavar="N")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.stream:
            train = partial(peak_megabytes, "train", "-", "-o", Path(folder, "model.sf"))
            rows = [(f"{count:,}", train(reviews=count)) for count in arguments.stream]
            print_table("Memory of `sentifast train` on a pipe", ["reviews", "peak, MB"], rows)
        else:
            overheads(Path(folder), arguments.repeats)


if __name__ == "__main__":
    main()
