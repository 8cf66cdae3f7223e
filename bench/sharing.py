"""Two processes on the same two cores, against one alone."""

import contextlib
import ctypes
import io
import multiprocessing
import os
import statistics
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

from bench.common import THREADS, data_folder, print_table, run_sections, seconds

BATCH_SIZE = 64
N_REVIEWS = 2_000
REPEATS = 3
GCC_DEFAULT_SPINS = "300000"


def start_worker(setup: str) -> None:
    """Runs before sentifast is imported, which is why this file imports it only within functions."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:THREADS])
    os.environ.pop("OMP_WAIT_POLICY", None)
    if setup == "OpenMP loaded first":
        ctypes.CDLL("libgomp.so.1", os.RTLD_GLOBAL)  # as `import torch` does
    elif setup == "OpenMP's own waiting":
        os.environ["GOMP_SPINCOUNT"] = GCC_DEFAULT_SPINS


@cache
def jobs() -> dict[str, Callable[[], Any]]:
    import sentifast as sf
    from bench import data
    from sentifast.cli import main

    texts, labels, _ = data.pl04()
    classifier = sf.SentimentClassifier().fit(texts[::10], labels[::10])
    excerpts = [text[:1300] for text in texts]  # the length of a typical review
    batches = [excerpts[start : start + BATCH_SIZE] for start in range(0, N_REVIEWS, BATCH_SIZE)] * 8

    def lexicon() -> None:
        arguments = ["lexicon", "--wordnet", str(data_folder() / "wordnet-3.0.tar.gz"), "-o"]
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            try:
                main([*arguments, f"{folder}/lexicon.sf"])
            except SystemExit as end:
                if end.code:
                    raise

    return {
        f"`predict`, batches of {BATCH_SIZE}": lambda: [classifier.predict(batch) for batch in batches],
        "`SentimentClassifier.fit`": lambda: sf.SentimentClassifier().fit(excerpts, labels),
        "`SentimentVectors.fit`": lambda: sf.SentimentVectors().fit(excerpts),
        "`lexicon --wordnet`": lexicon,
    }


def job_names() -> list[str]:
    return list(jobs())


def time_job(name: str) -> float:
    return seconds(jobs()[name])


def slowest(workers: list[ProcessPoolExecutor], name: str) -> float:
    return max(future.result() for future in [worker.submit(time_job, name) for worker in workers])


def sharing() -> None:
    """The setups take turns. OpenMP's own long wait, alone, shows what the brief one costs on an idle machine."""
    context = multiprocessing.get_context("spawn")
    with contextlib.ExitStack() as stack:

        def start(setup: str, n_workers: int) -> list[ProcessPoolExecutor]:
            return [
                stack.enter_context(ProcessPoolExecutor(1, context, start_worker, (setup,))) for _ in range(n_workers)
            ]

        ours, loaded_first, own = (
            start("defaults", 2),
            start("OpenMP loaded first", 2),
            start("OpenMP's own waiting", 1),
        )
        names, *_ = (future.result() for future in [worker.submit(job_names) for worker in ours + loaded_first + own])
        teams, rows = [own, ours[:1], ours, loaded_first[:1], loaded_first], []
        for name in names:
            times = [[slowest(team, name) for team in teams] for _ in range(REPEATS)]
            spinning, alone, together, late_alone, late_together = map(statistics.median, zip(*times, strict=True))
            rows.append([name, spinning, alone, together / alone, late_alone, late_together / late_alone])
    header = ["job", "alone, OpenMP's own wait s", "alone s", "two ÷ one", "loaded first: alone s", "two ÷ one"]
    print_table("Sharing two cores", header, rows)


if __name__ == "__main__":
    run_sections(sharing)
