"""Every public call and command beside its NumPy twin and its fastest peer, worst ratio first.

Each case changes one thing in the usual one: 4,000 IMDB reviews, ASCII, K = 50, two threads.
"""

import argparse
import csv
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import fasttext
import numpy as np
import pandas as pd
import pyarrow as pa
import torch
from gensim.models import KeyedVectors, Word2Vec
from matplotlib.figure import Figure
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import sentifast as sf
from bench import data
from bench.common import data_folder, print_table, seconds
from bench.lexicon_speed import random_graph, scipy_solve
from bench.peers import train_fasttext
from sentifast.lexicon.graph import links
from sentifast.lexicon.spin import couplings
from sentifast.text import Vocabulary, encode

CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")
VADER_TEXTS = 100  # VADER takes minutes on more, so its time is scaled from these
SLACK = 0.001  # seconds by which a call may trail on tiny input


@dataclass(frozen=True)
class Case:
    n_texts: int = 4000
    K: int = 50
    threads: int = 2
    short: bool = False
    cyrillic: bool = False
    n_classes: int = 2


CASES = {
    "tiny": Case(n_texts=10),
    "usual": Case(),
    "tenfold": Case(n_texts=40_000),
    "short": Case(short=True),
    "Cyrillic": Case(cyrillic=True),
    "8 classes": Case(n_classes=8),
    "short, 8 classes": Case(n_texts=40_000, short=True, n_classes=8),
    "short, 28 classes": Case(n_texts=40_000, short=True, n_classes=28),
    "1 thread": Case(threads=1),
    **{f"K={K}": Case(K=K) for K in (16, 100, 300)},
}


class Job(NamedTuple):
    name: str
    call: Callable[..., object]
    has_twin: bool = False  # `call` takes backend=
    peer_name: str = ""
    peer: Callable[[], object] | None = None
    peer_scale: float = 1.0


def median_times(calls: list[Callable[[], object] | None]) -> list[float]:
    """Three turns each, of as many runs as fit in a moment. A call of over five seconds runs once, and None never."""
    times: list[list[float]] = [[] if call else [np.inf] for call in calls]
    for _ in range(3):
        for call, found in zip(calls, times, strict=True):
            if call and not (found and found[0] > 5):
                turn = [seconds(call)]
                while len(turn) < 70 and sum(turn) < 0.1:
                    turn.append(seconds(call))
                found += turn
                time.sleep(0.12)  # lets idle threads stop spinning
    return [statistics.median(found) for found in times]


def labelled_texts(case: Case) -> tuple[list[str], np.ndarray]:
    if case.n_classes == 28:
        emotions = pd.read_csv(data_folder() / "train" / "goemotions.csv.gz")
        return emotions.text.tolist(), pd.factorize(emotions.emotions.str.partition(",")[0])[0]
    if case.short and case.n_classes == 2:
        return data.subjectivity()
    train, test = data.imdb().train, data.imdb().test
    texts, stars = train.texts + test.texts, np.r_[train.ratings, test.ratings].astype(int)
    if case.short:
        texts = [text.partition(". ")[0] for text in texts]
    return texts, stars if case.n_classes == 8 else (stars > 5).astype(int)


def corpus(case: Case) -> tuple[list[str], np.ndarray]:
    texts, labels = labelled_texts(case)
    rows = np.random.default_rng(0).permutation(len(texts))[: case.n_texts]
    return [texts[row].lower().translate(CYRILLIC) if case.cyrillic else texts[row] for row in rows], labels[rows]


def vector_jobs(case: Case, texts: list[str], labels: np.ndarray, folder: Path) -> Iterator[Job]:
    make, threads = partial(sf.SentimentVectors, case.K, n_threads=case.threads), {"n_threads": case.threads}
    model, tokens = make().fit(texts, labels), encode(texts).to_lists()
    words, word = model.vectors_, model.vectors_.index_to_key[20]
    X, R, b = Vocabulary(words.index_to_key).count(texts), words.vectors, model.bias_
    theta, sides = model.infer_theta(X, tol=0.01), (labels @ X, (1 - labels) @ X)
    keyed = KeyedVectors(case.K)
    keyed.add_vectors(words.index_to_key, R)
    counter = CountVectorizer(vocabulary=words.index_to_key, binary=True, dtype=np.float32)

    def using(method: Callable[..., object], backend: str = "native") -> object:
        return method(model.set_params(backend=backend), texts)

    def torch_normaliser() -> object:
        bias, vectors, documents = map(torch.from_numpy, (b, R, theta))
        return [torch.addmm(bias, tile, vectors.T).logsumexp(1) for tile in documents.split(256)]

    cbow = partial(Word2Vec, tokens, vector_size=case.K, max_final_vocab=len(R), min_count=1, workers=case.threads)
    yield Job("SentimentVectors.fit", lambda **options: make(**options).fit(texts, labels), True, "gensim", cbow)
    yield Job(
        "transform", partial(using, type(model).transform), True, "scikit-learn", lambda: counter.transform(texts) @ R
    )
    yield Job("infer_theta", partial(using, type(model).infer_theta), True)
    kernels = sf.kernels
    yield Job(
        "log_normalizer", partial(kernels.log_normalizer, R, b, theta, **threads), True, "PyTorch", torch_normaliser
    )
    yield Job("semantic_gradients", partial(kernels.semantic_gradients, X, R, b, theta, **threads), True)
    yield Job("sentiment_gradients", partial(kernels.sentiment_gradients, *sides, R, model.psi_, 0, **threads), True)
    yield Job("newton_theta", partial(kernels.newton_theta, X, R, b, model.doc_reg_, **threads), True)
    yield Job("most_similar", partial(words.most_similar, word), False, "gensim", partial(keyed.most_similar, word))
    path = str(folder / "words.vec")
    yield Job(
        "save_word2vec", partial(words.save_word2vec, path), False, "gensim", partial(keyed.save_word2vec_format, path)
    )
    yield Job(
        "load_word2vec", partial(words.load_word2vec, path), False, "gensim", partial(keyed.load_word2vec_format, path)
    )
    neighbours = NearestNeighbors(n_neighbors=10, algorithm="brute").fit(keyed.get_normed_vectors())
    from_vectors = partial(sf.LexicalGraph.from_vectors, words, **threads)
    yield Job("LexicalGraph.from_vectors", from_vectors, False, "scikit-learn", neighbours.kneighbors_graph)
    if case.K == 50:
        yield Job("sketch", lambda **options: make(**options).sketch(texts, labels), True)
        yield Job("polarity", partial(words.polarity, word))
        yield Job("most_negative", words.most_negative)
        yield Job("SentimentVectors.save", partial(model.save, folder / "vectors.sf"))
        yield Job("load, vectors", partial(sf.load, folder / "vectors.sf"))


def text_jobs(case: Case, texts: list[str], labels: np.ndarray, folder: Path) -> Iterator[Job]:
    ours, theirs = sf.TokenCounter(n_threads=case.threads), CountVectorizer()
    for method in ("fit_transform", "transform"):
        calls = [partial(getattr(counter, method), texts) for counter in (ours, theirs)]
        yield Job(f"TokenCounter.{method}", calls[0], False, "scikit-learn", calls[1])

    lines, path = [" ".join(tokens) for tokens in encode(texts).to_lists()], folder / "train.txt"
    path.write_text("".join(f"__label__{y} {line}\n" for y, line in zip(labels, lines, strict=True)), "utf-8")
    model = sf.SentimentClassifier(n_threads=case.threads)
    train_peer = partial(train_fasttext, path, thread=case.threads)
    fit = partial(model.fit, texts, labels)
    if case.n_texts < 100 or case.short:  # fastText takes 0.1 s or more to set up its table
        pipeline = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
        yield Job("SentimentClassifier.fit", fit, False, "scikit-learn", partial(pipeline.fit, texts, labels))
    if case.n_texts >= 100:
        yield Job("SentimentClassifier.fit", fit, False, "fastText", train_peer)
        batches = [(texts[row : row + 1000], labels[row : row + 1000]) for row in range(0, len(texts), 1000)]
        yield Job("fit_stream", partial(model.fit_stream, batches), False, "fastText", train_peer)
    peer = train_peer(epoch=1)
    for method in ("predict", "predict_proba", "decision_function", "predict_details", "predict_rating"):
        yield Job(method, partial(getattr(model, method), texts), False, "fastText", partial(peer.predict, lines))
    yield Job(
        "predict, Arrow", partial(model.predict, pa.array(texts)), False, "fastText", partial(peer.predict, lines)
    )
    yield Job("term_table", model.term_table)
    yield Job("explain", partial(model.explain, texts[0]))
    yield Job("top_terms", partial(model.top_terms, texts))
    path = str(folder / "peer.bin")
    yield Job(
        "SentimentClassifier.save",
        partial(model.save, folder / "model.sf"),
        False,
        "fastText",
        partial(peer.save_model, path),
    )
    for name, load in (("load, classifier", sf.load), ("load_predictor", sf.load_predictor)):
        yield Job(name, partial(load, folder / "model.sf"), False, "fastText", partial(fasttext.load_model, path))


def against_vader(name: str, call: Callable[[], object], texts: list[str]) -> Job:
    vader, sample = SentimentIntensityAnalyzer(), texts[:VADER_TEXTS]
    return Job(name, call, False, "VADER", lambda: list(map(vader.polarity_scores, sample)), len(texts) / len(sample))


def analysis_jobs(case: Case, texts: list[str], labels: np.ndarray, folder: Path) -> Iterator[Job]:
    threads = {"n_threads": case.threads}
    yield against_vader("analyze", partial(sf.analyze, texts, **threads), texts)
    yield against_vader("analyze, one text", partial(sf.analyze, texts[0]), texts[:1])
    if not case.cyrillic:
        yield Job("aspects", partial(sf.aspects, texts, **threads))
        yield Job("report", lambda: sf.report(texts, by=labels, **threads).save(folder / "report.html"))


def lexicon_jobs(case: Case, texts: list[str], labels: np.ndarray, folder: Path) -> Iterator[Job]:
    threads, graph = {"n_threads": case.threads}, random_graph(10 * case.n_texts, 100 * case.n_texts)
    W, field = (
        links.scaled(graph.adjacency, couplings.normalizers(graph.adjacency, 0)),
        np.zeros(len(graph.words), np.float32),
    )
    field[:2] = 20, -20
    solve = partial(sf.kernels.mean_field, W, field, 0.96, **threads)
    yield Job("mean_field", solve, True, "SciPy", partial(scipy_solve, W, field, 0.96, None))
    yield Job("SpinModel.fit", lambda **options: sf.SpinModel(**threads, **options).fit(graph, ["w0"], ["w1"]), True)
    yield Job("LexicalGraph.from_corpus", partial(sf.LexicalGraph.from_corpus, texts, **threads))

    table = CYRILLIC if case.cyrillic else {}
    lexicon = sf.Lexicon({word.translate(table): sign for word, sign in data.gold_lexicon("tuning_lexicon").items()})
    yield against_vader("Lexicon.score", partial(lexicon.score, texts, **threads), texts)
    yield Job("Lexicon.restrict", partial(lexicon.restrict, texts, **threads))
    yield Job("from_lexicon", partial(sf.SentimentClassifier.from_lexicon, lexicon, texts, **threads))
    if case.n_texts > 10:
        seeds = ["good".translate(table)], ["bad".translate(table)]
        yield Job("induce_lexicon", partial(sf.induce_lexicon, texts, *seeds, **threads))


def command_jobs(case: Case, texts: list[str], labels: np.ndarray, folder: Path) -> Iterator[Job]:
    with open(folder / "in.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(texts, labels, strict=True)])
    commands = ["train in.csv -o c.sf", "train in.csv --vectors-only -o v.sf", "predict c.sf in.csv"]
    commands += ["evaluate c.sf in.csv", "terms c.sf in.csv", "explain c.sf good", "similar v.sf movie", "info c.sf"]
    commands += ["export v.sf -o v.vec", "import v.vec -o i.sf", "analyze in.csv", "report in.csv -o r.html"]
    if case == CASES["usual"]:
        commands += ["lexicon in.csv -o l.sf", "plot v.sf -o map.png", "bench", "demo", "--help"]
    for command in commands:
        words = [sys.executable, "-m", "sentifast", *command.split()]
        yield Job(f"`sentifast {command}`", partial(subprocess.run, words, cwd=folder, check=True, capture_output=True))


class Result(NamedTuple):
    job: str
    case: str
    ours: float
    twin: float
    peer_name: str
    peer: float

    @property
    def ratio(self) -> float:
        """Against the faster of the twin and the peer."""
        return min(self.twin, self.peer) / self.ours

    @property
    def loses(self) -> bool:
        return min(self.twin, self.peer) + SLACK * (self.case == "tiny") < self.ours


def measure(name: str, families: list[str]) -> list[Result]:
    case, results = CASES[name], []
    makers = {"text": text_jobs} if case.K == 50 else {}
    if case.n_classes == 2:
        makers |= {"lexicon": lexicon_jobs, "analysis": analysis_jobs} if case.K == 50 else {}
        makers["vectors"] = vector_jobs
    if name in ("tiny", "usual", "tenfold"):
        makers["commands"] = command_jobs
    torch.set_num_threads(case.threads)
    with (
        tempfile.TemporaryDirectory() as folder,
        threadpool_limits(case.threads),
        warnings.catch_warnings(action="ignore"),
    ):
        for family in filter(families.__contains__, makers):
            for job in makers[family](case, *corpus(case), Path(folder)):
                on_numpy = partial(job.call, backend="numpy") if job.has_twin else None
                ours, twin, peer = median_times([job.call, on_numpy, job.peer])
                results.append(Result(job.name, name, ours, twin, job.peer_name, peer * job.peer_scale))
    return results


def draw(results: list[Result], path: str) -> None:
    raced = [result for result in results if result.ratio < np.inf and result.case != "tiny"]
    jobs = list(dict.fromkeys(result.job for result in raced))
    figure = Figure(figsize=(8, 1.2 + 0.26 * len(jobs)), layout="constrained")
    axes = figure.subplots()
    for case in dict.fromkeys(sorted((result.case for result in raced), key=list(CASES).index)):
        points = [(result.ratio, jobs.index(result.job)) for result in raced if result.case == case]
        axes.scatter(*zip(*points, strict=True), label=case, s=22, alpha=0.8)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", yticks=range(len(jobs)), yticklabels=jobs, ylim=(len(jobs) - 0.5, -0.5))
    axes.set_xlabel("times as fast as the faster of the NumPy twin and the peer")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right")
    figure.savefig(path, dpi=100)


def main() -> None:
    families = ["vectors", "text", "lexicon", "analysis", "commands"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--families", nargs="+", choices=families, default=families)
    parser.add_argument("--chart", metavar="PNG")
    arguments = parser.parse_args()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        by_case = pool.map(partial(measure, families=arguments.families), arguments.cases)
        results = [result for case in by_case for result in case]
    results.sort(key=lambda result: result.ratio)

    def shown(value: float) -> float | str:
        return value if value < np.inf else ""

    rows = [
        [
            r.job,
            r.case,
            1e3 * r.ours,
            shown(1e3 * r.twin),
            r.peer_name,
            shown(1e3 * r.peer),
            shown(r.ratio),
            "loses" * r.loses,
        ]
        for r in results
    ]
    print_table("Every call, worst first", ["call", "case", "ms", "twin ms", "peer", "peer ms", "ratio", ""], rows)
    if arguments.chart:
        draw(results, arguments.chart)


if __name__ == "__main__":
    main()
