"""`sentifast bench`: the compiled kernels against their NumPy twins, on this machine."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import click
lazy import numpy as np
lazy from scipy import sparse

from sentifast.cli import options
from sentifast.cli.output import show, show_json, show_table
lazy from sentifast import kernels
lazy from sentifast.runtime import config, require_memory, resolve_threads

SIZE = click.IntRange(min=1)
LINKS_PER_WORD = 10


@click.command()
@click.option("--documents", type=SIZE, default=5_000, show_default=True)
@click.option("--words", type=click.IntRange(min=2), default=5_000, show_default=True, help="Size of the vocabulary.")
@click.option("--dimensions", type=SIZE, default=50, show_default=True)
@click.option("--length", type=SIZE, default=120, show_default=True, help="Tokens in a document.")
@click.option("--spins", type=click.IntRange(min=2), default=80_000, show_default=True, help="Words in the graph.")
@click.option("--repeats", type=SIZE, default=3, show_default=True)
@options.threads
@options.as_json
def bench(repeats: int, threads: int | None, as_json: bool, **shape: int) -> None:
    """Time the kernels against NumPy, on random data of your shape."""
    machine = config() | {"threads": resolve_threads(threads)}
    rows = []
    for name, kernel in _kernels(**shape).items():
        native, numpy = (_seconds(partial(kernel, n_threads=threads, backend=b), repeats) for b in ("native", "numpy"))
        rows.append({"kernel": name, "native_ms": 1e3 * native, "numpy_ms": 1e3 * numpy, "speedup": numpy / native})
    if as_json:
        show_json({**machine, **shape, "kernels": rows})
    else:
        show(", ".join(f"{name}: {value}" for name, value in (machine | shape).items()) + "\n")
        show_table(["kernel", "native, ms", "NumPy, ms", "times faster"], [list(row.values()) for row in rows])


def _seconds(call: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    time.sleep(min(0.15, 10 * max(times)))  # lets idle threads stop spinning before their rival is timed
    return statistics.median(times)


def _kernels(documents: int, words: int, dimensions: int, length: int, spins: int) -> dict[str, Callable[..., Any]]:
    needed = 24 * (documents + words) * dimensions + 40 * documents * length + 100 * spins * LINKS_PER_WORD
    require_memory(needed, "A benchmark of this shape")
    random = np.random.default_rng(0)

    def scatter(columns: np.ndarray, n_columns: int) -> Any:
        rows = np.arange(len(columns)).repeat(columns.shape[1])
        return sparse.csr_array((np.ones(columns.size, np.float32), (rows, columns.ravel())), (len(columns), n_columns))

    frequencies = 1 / np.arange(50, words + 50)  # Zipf's law, past the commonest words
    frequencies /= frequencies.sum()
    X = scatter(random.choice(words, (documents, length), p=frequencies), words)
    R, theta = (random.standard_normal((n, dimensions), np.float32) / dimensions**0.25 for n in (words, documents))
    b = np.log(frequencies, dtype=np.float32)
    W = scatter((np.arange(spins)[:, None] + random.integers(1, spins, (spins, LINKS_PER_WORD))) % spins, spins)
    W.data *= random.choice([-1, 1], W.nnz) / (2 * LINKS_PER_WORD)
    field = np.zeros(spins, np.float32)
    field[::100] = 20
    return {
        "log_normalizer": partial(kernels.log_normalizer, R, b, theta),
        "semantic_gradients": partial(kernels.semantic_gradients, X, R, b, theta),
        "newton_theta": partial(kernels.newton_theta, X, R, b, 5.0),
        "mean_field": partial(kernels.mean_field, W + W.T, field, 2.0),
    }
