"""`fit_stream` against fastText, on a file of short texts: `python -m bench.streaming [TEXTS [FOLDER]]`.

No public set at hand has millions of short labelled texts, so each text is three runs of words from IMDB reviews of
one class. Both programs read the same file, already tokenised, each in a fresh process. A FOLDER keeps the files.
"""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

import sentifast as sf
from bench.common import THREADS, print_table
from bench.peers import train_fasttext
from sentifast.text import encode

RUNS, RUN_LENGTH = 3, 5
N_TEST, BATCH = 50_000, 100_000


def write_texts(path: Path, reviews: list[str], labels: np.ndarray, n_texts: int) -> None:
    tokens, random = encode(reviews), np.random.default_rng(n_texts)
    words = pa.array(tokens.words[:])
    by_class = [tokens.take(labels == label).ids for label in (0, 1)]
    with path.open("w", encoding="utf-8") as file:
        for start in range(0, n_texts, BATCH):
            classes = random.integers(2, size=min(BATCH, n_texts - start))
            firsts = random.integers(min(map(len, by_class)) - RUN_LENGTH, size=(len(classes), RUNS, 1))
            places = (firsts + np.arange(RUN_LENGTH)).reshape(len(classes), -1)
            ids = np.where(classes[:, None], by_class[1][places], by_class[0][places])
            lists = pa.ListArray.from_arrays(np.arange(0, ids.size + 1, ids.shape[1]), words.take(ids.ravel()))
            texts = pc.binary_join(lists, " ").to_pylist()
            file.writelines(f"__label__{label}\t{text}\n" for label, text in zip(classes.tolist(), texts, strict=True))


def batches(path: Path) -> Iterator[tuple[pa.Array, pa.Array]]:
    columns = csv.ReadOptions(column_names=["label", "text"], use_threads=False)
    for batch in csv.open_csv(path, columns, csv.ParseOptions(delimiter="\t", quote_char=False)):
        yield batch["text"], batch["label"]


def fit_and_score(name: str, train: Path, tests: list[Path]) -> list[object]:
    estimator = sf.SentimentClassifier(n_threads=THREADS)
    start = time.perf_counter()
    if name == "sentifast":
        model = estimator.fit_stream(batches(train))
        predict, claims = model.predict, [f"{model.n_samples_:,}", 100 * model.held_out_accuracy_]
    else:
        model = train_fasttext(train)
        predict, claims = lambda texts: np.ravel(model.predict(texts.to_pylist())[0]), ["", ""]
    seconds = time.perf_counter() - start
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    accuracies = [
        100 * np.concatenate([predict(texts) == np.array(labels) for texts, labels in batches(test)]).mean()
        for test in tests
    ]
    return [name, seconds, round(int(status["VmHWM"].split()[0]) * 1024 / 1e6), *claims, *accuracies]


def main(n_texts: int, folder: Path) -> None:
    train, alike, other = (folder / f"{name}.txt" for name in (f"train_{n_texts}", "alike", "other"))
    for path, half, size in ((train, "train", n_texts), (alike, "train", N_TEST), (other, "test", N_TEST)):
        if not path.exists():
            from bench.data import imdb

            write_texts(path, getattr(imdb(), half).texts, getattr(imdb(), half).labels, size)
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        rows = [pool.apply(fit_and_score, (name, train, [alike, other])) for name in ("sentifast", "fastText")]
    header = ["", "seconds", "peak MB", "rows used", "held-out %", "% on new texts", "% on those of other reviews"]
    print_table(f"{n_texts:,} texts of {RUNS * RUN_LENGTH} words", header, rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(int(sys.argv[1]) if sys.argv[1:] else 5_000_000, Path(sys.argv[2] if sys.argv[2:] else scratch))
