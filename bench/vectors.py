"""Every figure of the word vectors. Name sections to run only those: `python -m bench.vectors accuracy speed`."""

import multiprocessing
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from statistics import median

import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

import sentifast as sf
from bench import data, kernels, vector_quality
from bench.common import THREADS, median_seconds, peak_memory, print_table, run_sections, seconds
from sentifast.text import Vocabulary, encode

REPEATS = 3
PAPER_SIZE = {"max_features": 5000}
# The corpus, how many of its texts, V and K.
LARGE_SHAPES = [("reviews", 75_000, 5_000, 50), ("reviews", 75_000, 50_000, 100), ("sentences", 270_675, 30_000, 100)]
SMALL_SHAPES = [
    ("reviews", 10, 5_000, 50),
    ("sentences", 1_000, 5_000, 50),
    ("sentences", 1_000, 5_000, 300),
    ("sentences", 4_000, 5_000, 50),
    ("sentences", 20_000, 10_000, 100),
    ("sentences", 20_000, 10_000, 300),
    ("reviews", 1_000, 5_000, 50),
    ("reviews", 1_000, 5_000, 300),
    ("reviews", 5_000, 10_000, 300),
]


@cache
def corpus(name: str) -> list[str]:
    """IMDB's training and unrated "reviews", or the "sentences" of its training reviews."""
    if name == "reviews":
        return all_reviews()[0]
    return [sentence for text in data.imdb().train.texts for sentence in re.split(r"(?<=[.!?])\s+", text)]


def all_reviews() -> tuple[list[str], np.ndarray]:
    imdb = data.imdb()
    return imdb.train.texts + imdb.unrated, np.r_[imdb.train.ratings, np.full(len(imdb.unrated), np.nan)]


def fit(X: object, y: object = None, **options: object) -> sf.SentimentVectors:
    return sf.SentimentVectors(**{"n_threads": THREADS, **options}).fit(X, y)


def accuracy() -> None:
    train, test, rows = data.imdb().train, data.imdb().test, []
    fits = {"semantic only": (train.texts,), "full": (train.texts, train.ratings), "full + unrated": all_reviews()}
    for (name, arguments), paper in zip(fits.items(), (87.30, 87.44, 87.99), strict=True):
        row = [name]
        for options in ({}, PAPER_SIZE):
            model = fit(*arguments, **options)
            svm = GridSearchCV(LinearSVC(), {"C": [1, 10, 100]}, cv=3).fit(model.transform(train.texts), train.labels)
            row.append(100 * svm.score(model.transform(test.texts), test.labels))
        rows.append([*row, paper])
    print_table("IMDB test accuracy, vectors + linear SVM", ["model", "default", "5,000 words", "paper"], rows)


def _race(texts: list[str], V: int, K: int, peer_repeats: int) -> tuple[float, float, sf.WordVectors, sf.WordVectors]:
    """Our median time from raw text and gensim CBOW's from tokens, and both sets of vectors. Neither sees a rating."""
    from gensim.models import Word2Vec

    tokens, latest = encode(texts).to_lists(), {}
    peer = partial(Word2Vec, tokens, vector_size=K, min_count=1, max_final_vocab=V, workers=THREADS)
    our_times, their_times = [], []
    for repeat in range(REPEATS):
        our_times.append(seconds(lambda: latest.update(ours=fit(texts, n_components=K, max_features=V).vectors_)))
        if repeat < peer_repeats:
            their_times.append(seconds(lambda: latest.update(theirs=peer().wv)))
    theirs = sf.WordVectors(latest["theirs"].index_to_key, latest["theirs"].vectors)
    return median(our_times), median(their_times), latest["ours"], theirs


def gensim(peer_repeats: int = REPEATS) -> None:
    rows = []
    for name, size, V, K in LARGE_SHAPES:
        ours, theirs, *vectors = _race(corpus(name)[:size], V, K, peer_repeats)
        scores = [f"{mine:.1f} / {peers:.1f}" for mine, peers in zip(*vector_quality.compare(*vectors), strict=True)]
        rows.append([f"{size:,} {name}", f"{V:,} × {K}", ours, theirs, theirs / ours, *scores])
    header = ["corpus", "V × K", "sentifast s", "gensim s", "ratio", *vector_quality.MEASURES]
    print_table("Against gensim CBOW (quality: sentifast / gensim)", header, rows)


def many_rounds() -> None:
    """The estimated loss beside the exact one, when training is told to go on for 40 rounds."""
    rows = []
    for name, size, V in (("reviews", 20_000, 20_000), ("sentences", 60_000, 12_000)):
        tokens = encode(corpus(name)[:size])
        models = [fit(tokens, n_components=100, max_features=V, **more) for more in ({}, {"tol": 0, "max_iter": 40})]
        judge = vector_quality.ExactObjective(Vocabulary(models[0].vectors_.index_to_key).count(tokens))
        for model in models:
            estimate, exact = model.loss_curve_[-1], judge.loss(model)
            rows.append(
                [f"{size:,} {name}", model.n_iter_, f"{estimate:.4f}", f"{exact:.4f}", f"{estimate / exact - 1:+.2%}"]
            )
    print_table("By default, and up to 40 rounds", ["corpus", "rounds", "loss_curve_", "exact", "difference"], rows)


def gensim_small() -> None:
    rows = []
    for name, size, V, K in SMALL_SHAPES:
        ours, theirs, vectors, _ = _race(corpus(name)[:size], V, K, REPEATS)
        rows.append([f"{size:,} {name}", f"{len(vectors):,} × {K}", ours, theirs, theirs / ours])
    print_table("Against gensim CBOW on small corpora", ["corpus", "V × K", "sentifast s", "gensim s", "ratio"], rows)


def word_order() -> None:
    """Why gensim leads on words' polarity: it reads each word's neighbours, which a bag of words does not keep."""
    from gensim.models import Word2Vec

    texts, random = data.imdb().unrated[:25_000], np.random.default_rng(0)
    tokens, vectors = encode(texts).to_lists(), {"sentifast": fit(texts, max_features=10_000).vectors_}
    shuffled = [[words[place] for place in random.permutation(len(words))] for words in tokens]
    for name, documents in (("gensim", tokens), ("gensim, each review's words shuffled", shuffled)):
        keyed = Word2Vec(documents, vector_size=50, max_final_vocab=10_000, workers=THREADS).wv
        vectors[name] = sf.WordVectors(keyed.index_to_key, keyed.vectors)
    shared = vector_quality.shared_words(*vectors.values())
    rows = [[name, vector_quality.word_polarity(words, shared)] for name, words in vectors.items()]
    print_table("Word polarity from 25,000 reviews", ["vectors", "accuracy"], rows)


def sampling() -> None:
    rows = []
    for name, size, V, K in LARGE_SHAPES:
        tokens = encode(corpus(name)[:size])
        exact, sampled = (fit(tokens, n_components=K, max_features=V, softmax=kind) for kind in ("exact", "sampled"))
        judge = vector_quality.ExactObjective(Vocabulary(exact.vectors_.index_to_key).count(tokens))
        losses = judge.loss(exact), judge.loss(sampled)
        kept = (judge.baseline - losses[1]) / (judge.baseline - losses[0])
        cells = [f"{loss:.4f} in {model.n_iter_}" for loss, model in zip(losses, (exact, sampled), strict=True)]
        curves = [
            f"{model.loss_curve_[-1] / loss - 1:+.2%}" for loss, model in zip(losses, (exact, sampled), strict=True)
        ]
        shares = f"{kept:.1%}", *curves, f"{judge.inference_share(sampled):.1%}"
        rows.append([f"{size:,} {name}", f"{V:,} × {K}", f"{judge.baseline:.4f}", *cells, *shares])
    header = ["corpus", "V × K", "frequencies", "exact fit", "sampled fit", "gain kept"]
    header += ["exact fit's curve", "sampled fit's curve", "infer_theta's gain kept"]
    print_table("The exact objective, and rounds", header, rows)


def convergence() -> None:
    from bench.reference import Problem, lbfgs_optimum

    corpora = {
        "Subjectivity": (data.subjectivity()[0], None),
        "IMDB, 25,000, no ratings": (data.imdb().train.texts, None),
        "IMDB, 75,000, with ratings": all_reviews(),
    }
    rows = []
    for name, arguments in corpora.items():
        models = fit(*arguments, **PAPER_SIZE), fit(*arguments, **PAPER_SIZE, softmax="exact", tol=2e-5)
        problem = Problem.of(models[0], *arguments)
        best = lbfgs_optimum(problem)
        shares = [(problem.baseline - model.loss_curve_[-1]) / (problem.baseline - best) for model in models]
        cells = [f"{share:.1%} in {model.n_iter_}" for share, model in zip(shares, models, strict=True)]
        rows.append([name, f"{problem.baseline:.4f}", f"{best:.4f}", *cells])
    print_table("Loss gap closed, and rounds", ["corpus", "frequencies", "L-BFGS", "default", "exact, tol=2e-5"], rows)


def numpy_backend() -> None:
    texts, ratings = all_reviews()
    counts = Vocabulary(sf.SentimentVectors(1, **PAPER_SIZE).sketch(texts).index_to_key).count(texts)
    choices = [("native", "auto"), ("numpy", "auto"), ("native", "exact"), ("numpy", "exact")]
    calls = {(backend, kind): partial(fit, counts, ratings, backend=backend, softmax=kind) for backend, kind in choices}
    times = median_seconds(calls, REPEATS)
    rows = [[*choice, times[choice], times[choice] / times["native", "auto"]] for choice in choices]
    print_table("From counts, 75,000 reviews, 5,000 × 50", ["backend", "softmax", "s", "against the default"], rows)


def inference() -> None:
    texts = corpus("reviews")
    model = fit(texts[:25_000], n_components=100, max_features=50_000, max_iter=1)

    def infer(softmax: str) -> None:
        model.set_params(softmax=softmax).infer_theta(texts[-500:])

    times = median_seconds({name: partial(infer, name) for name in ("auto", "exact")}, REPEATS)
    row = [times["auto"], times["exact"], times["exact"] / times["auto"]]
    print_table("infer_theta for 500 reviews, 50,000 × 100", ["sampled s", "exact s", "ratio"], [row])


def pytorch() -> None:
    from bench.reference import Problem, pytorch_fit

    texts, ratings = all_reviews()
    model = fit(texts, ratings, **PAPER_SIZE)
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


def _footprint(name: str, size: int, V: int, K: int) -> list[object]:
    """Time and memory of one fit. A corpus is repeated as often as its size needs."""
    texts, models, spent = (corpus(name) * (size // len(corpus(name)) + 1))[:size], [], []
    fit(texts[:100])
    call = partial(fit, texts, n_components=K, max_features=V)
    peak = peak_memory(lambda: spent.append(seconds(lambda: models.append(call()))))
    n_entries = Vocabulary(models[0].vectors_.index_to_key).count(texts).nnz
    needed = (8 * n_entries + 4 * K * (len(models[0].vectors_) + size)) / 1e6
    return [f"{size:,} {name}", f"{V:,} × {K}", spent[0], models[0].n_iter_, round(peak), round(needed), peak / needed]


def growth() -> None:
    shapes = [(name, size * times, V, K) for name, size, V, K in LARGE_SHAPES for times in (1, 10)]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = list(pool.map(_footprint, *zip(*shapes, strict=True)))
    header = ["corpus", "V × K", "s", "rounds", "peak MB", "counts and parameters MB", "ratio"]
    print_table("Time and memory above the texts (one run each)", header, rows)


if __name__ == "__main__":
    run_sections(
        *(gensim, gensim_small, word_order, accuracy, sampling, many_rounds, convergence),
        *(numpy_backend, inference, pytorch, threads, growth),
    )
