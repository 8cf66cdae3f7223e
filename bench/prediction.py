"""How fast a fitted classifier predicts and loads: `python -m bench.prediction [against_fasttext] [start_up]`."""

import csv
import gzip
import os
import re
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import sentifast as sf
from bench import data
from bench.common import THREADS, data_folder, median_seconds, print_table, run_sections
from bench.peers import train_fasttext
from sentifast.text import encode

SENTENCE = "the plot was dull but the acting is really great"
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?:<br />)+")
REVIEWS_PER_SAMPLE = 4  # the sentences come from every fourth review
REPEATS = 5  # of GoEmotions' few test texts, so that waking a thread is not what is timed
FEW_LABELS = 2000
CALLS = 5000


class Task(NamedTuple):
    name: str
    train_texts: list[str]
    train_labels: np.ndarray
    test_texts: list[str]
    test_labels: np.ndarray


def sentences(texts: list[str], labels: np.ndarray, every: int = REVIEWS_PER_SAMPLE) -> tuple[list[str], np.ndarray]:
    """Each sentence of one review in `every`, with its review's label."""
    parts = [[part for part in SENTENCE_END.split(text) if part] for text in texts[::every]]
    return [part for review in parts for part in review], labels[::every].repeat(list(map(len, parts)))


def emotions(is_training: bool) -> tuple[list[str], np.ndarray]:
    """GoEmotions' comments, each with the first of its emotions."""
    with gzip.open(data_folder() / "train" / "goemotions.csv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if (row["split"] == "train") == is_training]
    return [row["text"] for row in rows], np.array([re.split(r"\W", row["emotions"])[0] for row in rows])


def tasks() -> Iterator[Task]:
    train, test = data.imdb().train, data.imdb().test
    for n_classes, column in {2: "labels", 8: "ratings"}.items():
        halves = [(half.texts, np.asarray(getattr(half, column), int)) for half in (train, test)]
        yield Task(f"IMDB reviews, {n_classes} classes", *halves[0], *halves[1])
        yield Task(f"IMDB sentences, {n_classes} classes", *sentences(*halves[0]), *sentences(*halves[1]))
    texts, labels = emotions(False)
    yield Task("GoEmotions, 28 classes", *emotions(True), texts * REPEATS, np.tile(labels, REPEATS))


def few_labels() -> Task:
    """Here the ready model stays beside the classifier's own, and reads each text a second time."""
    train, test = (
        sentences(half.texts, np.asarray(half.labels, int)) for half in (data.imdb().train, data.imdb().test)
    )
    rows = np.linspace(0, len(train[0]) - 1, FEW_LABELS, dtype=int)
    return Task(f"IMDB sentences, {FEW_LABELS:,} labels", [train[0][row] for row in rows], train[1][rows], *test)


def token_lines(texts: list[str]) -> list[str]:
    return [" ".join(tokens) for tokens in encode(texts).to_lists()]


def write_examples(path: Path, texts: list[str], labels: np.ndarray) -> str:
    lines = [f"__label__{label} {line}\n" for label, line in zip(labels, token_lines(texts), strict=True)]
    path.write_text("".join(lines[row] for row in np.random.default_rng(0).permutation(len(lines))), "utf-8")
    return str(path)


def compare(task: Task, folder: Path) -> list[Any]:
    import pyarrow as pa

    classifier = sf.SentimentClassifier(n_threads=THREADS).fit(task.train_texts, task.train_labels)
    classifier.predictor_.save(folder / "model")
    ours = sf.load_predictor(folder / "model")
    examples = write_examples(folder / "train", task.train_texts, task.train_labels)
    peer = train_fasttext(examples)
    test_file = write_examples(folder / "test", task.test_texts, task.test_labels)
    calls = {
        "list": partial(ours.predict, task.test_texts, THREADS),
        "arrow": partial(ours.predict, pa.array(task.test_texts), THREADS),
        "one thread": partial(ours.predict, task.test_texts, 1),
        "peer file": partial(peer.test, test_file),
        "peer list": partial(peer.predict, token_lines(task.test_texts)),
        "one": partial(timeit.timeit, partial(ours.predict, [SENTENCE]), number=CALLS),
        "one peer": partial(timeit.timeit, partial(peer.predict, SENTENCE), number=CALLS),
    }
    accuracy, peer_accuracy = np.mean(calls["list"]() == task.test_labels), peer.test(test_file)[1]
    times = median_seconds(calls, 3)
    peer_time = min(times["peer file"], times["peer list"])
    return [
        f"{task.name}, {len(task.test_texts):,} texts",
        f"{1000 * times['list']:.1f} / {1000 * peer_time:.0f}",
        f"{peer_time / times['list']:.1f}x",
        f"{peer_time / times['one thread']:.1f}x",
        f"{times['list'] / times['arrow']:.2f}x",
        f"{1e6 * times['one'] / CALLS:.1f} / {1e6 * times['one peer'] / CALLS:.1f}",
        f"{100 * accuracy:.1f} / {100 * peer_accuracy:.1f}",
        f"{(folder / 'model').stat().st_size / 1e6:.1f}",
    ]


def against_fasttext() -> None:
    """fastText is given tokens, and its time is the better of its ways: from a file or from a list."""
    with tempfile.TemporaryDirectory() as folder:
        rows = [compare(task, Path(folder)) for task in [*tasks(), few_labels()]]
    header = [
        "task",
        "batch, ms",
        "ratio",
        "on one thread",
        "Arrow against a list",
        "one sentence, µs",
        "accuracy",
        "MB",
    ]
    print_table("Predicting with default settings: sentifast / fastText", header, rows)


def start_up() -> None:
    """Whole fresh processes, with their bytecode cached as it is in an installed package."""
    train = data.imdb().train
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/model"
        sf.SentimentClassifier(n_threads=THREADS).fit(train.texts, train.labels).save(path)
        programs = {
            "import numpy": "import numpy",
            "load_predictor": f"import sentifast as sf; sf.load_predictor({path!r}).predict([{SENTENCE!r}])",
            "load": f"import sentifast as sf; sf.load({path!r}).predict([{SENTENCE!r}])",
        }
        caching = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        run = partial(subprocess.run, check=True, env=os.environ | caching)
        times = median_seconds({name: partial(run, [sys.executable, "-c", code]) for name, code in programs.items()})
    rows = [[name, f"{time:.3f}", f"{time / times['import numpy']:.1f}x"] for name, time in times.items()]
    print_table("A fresh process that loads the IMDB model and predicts one text", ["way", "s", "ratio"], rows)


if __name__ == "__main__":
    run_sections(against_fasttext, start_up)
