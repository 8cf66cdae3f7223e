"""Every figure of the word vectors. Name sections to run only those: `python -m bench.vectors accuracy speed`."""

import multiprocessing
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

import sentifast as sf
from bench import data, kernels
from bench.common import THREADS, median_seconds, peak_memory, print_table, run_sections
from sentifast.text import Vocabulary, encode


def all_reviews() -> tuple[list[str], np.ndarray]:
    imdb = data.imdb()
    return imdb.train.texts + imdb.unrated, np.r_[imdb.train.ratings, np.full(len(imdb.unrated), np.nan)]


def fit(X: object, y: object = None, **options: object) -> sf.SentimentVectors:
    return sf.SentimentVectors(**{"n_threads": THREADS, **options}).fit(X, y)


def accuracy() -> None:
    train, test, rows = data.imdb().train, data.imdb().test, []
    fits = {"semantic only": (train.texts,), "full": (train.texts, train.ratings), "full + unrated": all_reviews()}
    for (name, arguments), paper in zip(fits.items(), (87.30, 87.44, 87.99), strict=True):
        model = fit(*arguments)
        svm = GridSearchCV(LinearSVC(), {"C": [0.1, 1, 10, 100]}).fit(model.transform(train.texts), train.labels)
        rows.append([name, 100 * svm.score(model.transform(test.texts), test.labels), paper])
    print_table("IMDB test accuracy, vectors + linear SVM", ["model", "sentifast", "paper"], rows)


def convergence() -> None:
    from bench.reference import Problem, lbfgs_optimum

    corpora = {
        "Subjectivity": (data.subjectivity()[0], None),
        "IMDB, 25,000, no ratings": (data.imdb().train.texts, None),
        "IMDB, 75,000, with ratings": all_reviews(),
    }
    rows = []
    for name, corpus in corpora.items():
        models = fit(*corpus), fit(*corpus, tol=2e-5)
        problem = Problem.of(models[0], *corpus)
        best = lbfgs_optimum(problem)
        shares = [(problem.baseline - model.loss_curve_[-1]) / (problem.baseline - best) for model in models]
        cells = [f"{share:.1%} in {model.n_iter_}" for share, model in zip(shares, models, strict=True)]
        rows.append([name, f"{problem.baseline:.4f}", f"{best:.4f}", *cells])
    print_table("Loss gap closed, and rounds", ["corpus", "frequencies", "L-BFGS", "default", "tol=2e-5"], rows)


def speed() -> None:
    from gensim.models import Word2Vec
    from sklearn.feature_extraction.text import CountVectorizer

    texts, ratings = all_reviews()
    tokens, words = encode(texts).to_lists(), fit(texts, max_iter=0).vectors_.index_to_key
    counts = Vocabulary(words).count(texts)
    contests = {
        "Tokenise and count / CountVectorizer": (
            lambda: sf.TokenCounter(n_threads=THREADS).fit_transform(texts),
            lambda: CountVectorizer().fit_transform(texts),
        ),
        "Fit from raw text / gensim CBOW from tokens": (
            partial(fit, texts, ratings),
            partial(Word2Vec, tokens, vector_size=50, epochs=5, workers=THREADS),
        ),
        'Fit from counts / backend="numpy"': tuple(
            partial(fit, counts, ratings, backend=b) for b in ("native", "numpy")
        ),
    }
    rows = []
    for name, (ours, theirs) in contests.items():
        times = median_seconds({"ours": ours, "theirs": theirs}, 3)
        rows.append([name, times["ours"], times["theirs"], times["theirs"] / times["ours"]])
    print_table("75,000 reviews", ["job / peer", "sentifast s", "peer s", "ratio"], rows)


def pytorch() -> None:
    from bench.reference import Problem, pytorch_fit

    texts, ratings = all_reviews()
    model = fit(texts, ratings)
    counts = Vocabulary(model.vectors_.index_to_key).count(texts)
    ours = median_seconds({"ours": partial(fit, counts, ratings)})["ours"]
    runs = [pytorch_fit(Problem.of(model, texts, ratings), model.loss_curve_[-1]) for _ in range(3)]
    theirs = float(np.median([spent for spent, _ in runs]))
    header = ["sentifast s", "PyTorch s", "epochs", "ratio"]
    print_table("From counts to equal loss, 75,000 reviews", header, [[ours, theirs, len(runs[0][1]), theirs / ours]])


def threads() -> None:
    texts, ratings = all_reviews()
    calls = {("fit", n): partial(fit, texts, ratings, n_threads=n) for n in (1, 2)}
    times = median_seconds({**calls, **{("peak", n): partial(kernels.run_peak, n) for n in (1, 2)}}, 7)
    gain, peak_gain = times["fit", 1] / times["fit", 2], 2 * times["peak", 1] / times["peak", 2]
    row = [times["fit", 1], times["fit", 2], gain, peak_gain, f"{gain / peak_gain:.0%}", f"{serial_share():.1%}"]
    print_table("Threads", ["1 thread s", "2 threads s", "gain", "FMA peak's gain", "share", "serial share"], [row])


def serial_share() -> float:
    """The share of a one-thread fit spent outside OpenMP's parallel regions, from a sampling profile (Linux perf)."""
    script = "import time, bench.vectors as b; r = b.all_reviews(); b.fit(r[0][:99]); t = time.monotonic()"
    script += "; [b.fit(*r, n_threads=1) for _ in range(8)]; print(t, time.monotonic(), sep=',')"
    with tempfile.TemporaryDirectory() as folder:
        samples = f"{folder}/samples"
        record = ["perf", "record", "-q", "-k", "mono", "-F", "250", "--call-graph", "dwarf,65528", "-o", samples]
        window = subprocess.check_output([*record, sys.executable, "-c", script], text=True).strip()
        # Whole stacks: a page fault puts a dozen of the kernel's frames above the region that caused it.
        report = ["perf", "script", "-i", samples, "--time", window, "-F", "ip,sym", "--no-inline"]
        stacks = subprocess.check_output(report, text=True).strip().split("\n\n")
    return float(np.mean(["GOMP_parallel" not in stack and "_omp_fn" not in stack for stack in stacks]))


def _memory_above_texts() -> float:
    texts, ratings = all_reviews()
    return peak_memory(partial(fit, texts, ratings))


def memory() -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        print_table(
            "Peak memory of the fit on 75,000 reviews",
            ["MB above the texts"],
            [[pool.submit(_memory_above_texts).result()]],
        )


if __name__ == "__main__":
    run_sections(accuracy, kernels.against_twins, kernels.against_peak, speed, memory, threads, pytorch, convergence)
