"""The dense kernels against their NumPy twins and against the processor's peak."""

import ctypes
import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import sentifast as sf
from bench import data
from bench.common import THREADS, median_seconds, print_table, run_sections
from sentifast import runtime
from sentifast.kernels.engine import Engine
from sentifast.text import Vocabulary

PEAK_ROUNDS = 50_000_000


@cache
def _peak_library() -> ctypes.CDLL:
    here = Path(__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        flags = [
            "-O2",
            "-shared",
            "-fPIC",
            "-fopenmp",
            "-ffp-contract=fast",
            f"-I{here}",
            f"-I{here.parent}/sentifast/kernels",
        ]
        subprocess.run(["cc", *flags, "-xc", here / "fma_peak.h", "-o", f"{folder}/peak.so"], check=True)
        library = ctypes.CDLL(f"{folder}/peak.so")
    library.fma_peak.restype = ctypes.c_double
    return library


def run_peak(n_threads: int) -> float:
    """Keep the multiply-add units full for a moment, and return the operations done."""
    return _peak_library().fma_peak(runtime.isa, n_threads, ctypes.c_long(PEAK_ROUNDS), (ctypes.c_float * 3)(0.5, 1))


@cache
def trained_problem() -> tuple[sp.csr_array, np.ndarray, np.ndarray, np.ndarray, float]:
    """X, R, b, θ and λ of a fit on IMDB's training reviews: 25,000 × 5,000 × 50."""
    texts = data.imdb().train.texts
    model = sf.SentimentVectors(max_features=5000).fit(texts)
    X = Vocabulary(model.vectors_.index_to_key).count(texts)
    return X, model.vectors_.vectors, model.bias_, model.infer_theta(X, tol=1e-2), model.doc_reg_


def kernel_call(name: str, backend: str) -> partial:
    X, R, b, theta, doc_reg = trained_problem()
    arguments = {
        "log_normalizer": (R, b, theta),
        "semantic_gradients": (X, R, b, theta),
        "newton_theta": (X, R, b, doc_reg),
    }
    return partial(getattr(sf.kernels, name), *arguments[name], n_threads=THREADS, backend=backend)


def against_twins() -> None:
    rows = []
    for name, repeats in (("log_normalizer", 21), ("semantic_gradients", 15), ("newton_theta", 5)):
        times = median_seconds({backend: kernel_call(name, backend) for backend in runtime.BACKENDS}, repeats)
        rows.append([name, times["native"], times["numpy"], times["numpy"] / times["native"]])
    print_table("Kernels, 25,000 × 5,000 × 50", ["kernel", "native s", "NumPy s", "ratio"], rows)


def outside_the_pass() -> None:
    _, R, b, theta, _ = trained_problem()
    options = {"with_mean": True, "weights": np.ones(len(theta), np.float32), "sums": np.ones((len(R), R.shape[1] + 1))}
    dense = partial(Engine(THREADS).softmax_pass, R, b, theta, **options)
    times = median_seconds({"dense": dense, "whole": kernel_call("semantic_gradients", "native")}, 9)
    row = [times["whole"], times["dense"], f"{1 - times['dense'] / times['whole']:.0%}"]
    print_table("`semantic_gradients`, 25,000 × 5,000 × 50", ["whole s", "dense pass s", "outside it"], [row])


def dense_pass(D: int, V: int, K: int) -> partial:
    """Logits, exp and both gradients: three products of 2·D·V·K operations. The exp is not counted."""
    random = np.random.default_rng(0)
    R, b, theta = (random.standard_normal(shape, np.float32) for shape in [(V, K), V, (D, K)])
    options = {"with_mean": True, "weights": np.ones(D, np.float32), "sums": np.ones((V, K + 1))}
    return partial(Engine(THREADS).softmax_pass, R, b, theta / np.float32(K**0.5), **options)


def against_peak() -> None:
    shapes = [(25_000, 5_000, 50), (3_072, 50_000, 50), (1_536, 100_000, 50), (768, 50_000, 300), (768, 100_000, 300)]
    best, rows = runtime.isa, []
    for runtime.isa in range(min(best, 1), best + 1):
        calls = {shape: dense_pass(*shape) for shape in shapes}
        times = median_seconds({"peak": partial(run_peak, THREADS), **calls}, 7)
        peak = run_peak(THREADS) / times["peak"] / 1e9
        rates = [6 * np.prod(shape) / times[shape] / 1e9 for shape in shapes]
        name = runtime.INSTRUCTION_SETS[runtime.isa]
        for (_, V, K), rate in zip(shapes, rates, strict=True):
            rows.append([name, f"{V:,} × {K}", rate, peak, f"{rate / peak:.0%}", f"{rate / rates[0]:.0%}"])
    print_table("Dense pass", ["instruction set", "V × K", "GFLOP/s", "FMA peak", "of peak", "of 5,000 × 50"], rows)


if __name__ == "__main__":
    run_sections(against_twins, outside_the_pass, against_peak)
