"""Training out of core and on Dask. Name sections to run only those: `python -m bench.scaling million`."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

import dask.dataframe
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster, wait
from sklearn.svm import LinearSVC

from bench import data
from bench.common import anonymous_megabytes, median_seconds, peak_memory, print_table, run_sections, seconds
from bench.vectors import all_reviews, fit


def resampled(n_reviews: int) -> tuple[Iterator[str], np.ndarray]:
    """IMDB drawn with replacement. Each review gains three tokens of its own, so the vocabulary keeps growing."""
    texts, ratings = all_reviews()
    rows = np.random.default_rng(0).integers(len(texts), size=n_reviews)
    return (f"{texts[row]} a{i}x b{i}x c{i}x" for i, row in enumerate(rows)), ratings[rows]


@contextmanager
def on_two_workers(texts: list[str], ratings: np.ndarray, n_partitions: int) -> Iterator[dask.dataframe.DataFrame]:
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, silence_logs=50) as cluster, Client(cluster):
        frame = dask.dataframe.from_pandas(pd.DataFrame({"text": texts, "stars": ratings}), n_partitions).persist()
        wait(frame)
        yield frame


def agreement() -> None:
    (texts, ratings), train, test = all_reviews(), data.imdb().train, data.imdb().test
    models = {"in memory": fit(texts, ratings), "out of core": fit(iter(texts), ratings)}
    with on_two_workers(texts, ratings, 6) as frame:
        models["two workers"] = fit(frame, "stars", n_threads=None)
    rows = []
    for name, model in models.items():
        svm = LinearSVC(C=10).fit(model.transform(train.texts), train.labels)
        rows.append([name, f"{model.loss_curve_[-1]:.6f}", 100 * svm.score(model.transform(test.texts), test.labels)])
    print_table("75,000 reviews, three ways", ["fit", "loss", "accuracy"], rows)


def _stream(n_reviews: int) -> list[object]:
    (texts, ratings), spent = resampled(n_reviews), []
    before = anonymous_megabytes()
    added = peak_memory(lambda: spent.append(seconds(partial(fit, texts, ratings))))
    return [f"{n_reviews:,}", spent[0], 1e6 * spent[0] / n_reviews, round(before + added), round(added)]


def million() -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = list(pool.map(_stream, [100_000, 1_000_000]))
    print_table("Out of core", ["reviews", "s", "µs a review", "peak anonymous MB", "of which the fit"], rows)


def workers() -> None:
    stream, ratings = resampled(300_000)
    texts = list(stream)
    with on_two_workers(texts, ratings, 16) as frame:
        times = median_seconds(
            {"one": partial(fit, texts, ratings), "two": partial(fit, frame, "stars", n_threads=None)}, 7
        )
    header = ["one process, two threads s", "two one-thread workers s", "ratio"]
    print_table("300,000 reviews", header, [[times["one"], times["two"], times["two"] / times["one"]]])


if __name__ == "__main__":
    run_sections(agreement, million, workers)
