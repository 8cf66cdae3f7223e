"""Speed of the spin model and its graphs: `python -m bench.lexicon_speed [solve] [betas] [wordnet] [scale] [calls]`."""

import tarfile
import tempfile
import tracemalloc
import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

import sentifast as sf
from bench.common import THREADS, median_seconds, print_table, run_sections, seconds
from bench.lexicon import SEED_SETS, corpus, labels, wordnet_path
from sentifast.kernels import mean_field
from sentifast.lexicon.graph import links
from sentifast.lexicon.spin import couplings
from sentifast.lexicon.spin.model import NEAR_TRANSITION
from sentifast.lexicon.spin.problem import BETA_GRID

TOL = 1e-6
GRAPH_SIZES = (125_000, 500_000, 2_000_000)
SEEDS = SEED_SETS["14 seeds"]


def scipy_solve(W: sparse.csr_array, field: np.ndarray, beta: float, modes: tuple | None) -> np.ndarray:
    """All spins at once in float32, with shorter steps only once they oscillate."""
    x, step, last = np.tanh(field), np.float32(1), np.zeros_like(field)
    for _ in range(10_000):
        s = W @ x
        if modes is not None:
            s -= np.float32(modes[0][0] * (modes[1] * x).sum()) * modes[1]
        gap = np.tanh(np.float32(beta) * s + field) - x
        if np.abs(gap).max() <= TOL:
            break
        if (gap * last).sum() < -0.9 * (last * last).sum():
            step *= np.float32(0.85)
        x, last = x + step * gap, gap
    return x


@cache
def problems() -> dict[str, tuple]:
    """W, the field, the removed mode, one β and 20, for the default model and for the paper's."""
    tokens = corpus()
    full, paper = (sf.LexicalGraph.from_wordnet(wordnet_path(), tokens, network=name) for name in ("full", "GTC"))
    W, plain = (
        links.scaled(graph.adjacency, couplings.normalizers(graph.adjacency, regularization))
        for graph, regularization in ((full, sf.SpinModel().regularization), (paper, 0))
    )
    (second, first), vectors = eigsh(W, 2, which="LA", tol=1e-4)
    field, mode = 20 * labels(full, SEEDS), ([first], vectors[:, 1].copy())
    return {
        "default": (W, field, mode, NEAR_TRANSITION / second, BETA_GRID / second),
        "paper, GTC": (plain, field, None, 0.9, BETA_GRID),
    }


def against_scipy(title: str, times: dict[str, dict[str, float]]) -> None:
    rows = [
        [name, row["native"], row["SciPy"], row["SciPy"] / row["native"], row["numpy"], row["numpy"] / row["native"]]
        for name, row in times.items()
    ]
    print_table(title, ["model", "mean_field, s", "SciPy, s", "ratio", "NumPy twin, s", "ratio"], rows)


def solve() -> None:
    times = {}
    for name, (W, field, modes, beta, _) in problems().items():
        ours = partial(mean_field, W, field, beta, modes, tol=TOL, n_threads=THREADS)
        calls = {"native": ours, "numpy": partial(ours, backend="numpy")}
        calls["SciPy"] = partial(scipy_solve, W, field, beta, modes)
        np.testing.assert_allclose(ours(), calls["SciPy"](), atol=1e-4)
        times[name] = median_seconds(calls)
    against_scipy("One solve, with its checks and colouring", times)


def betas() -> None:
    times = {}
    for name, (W, field, modes, _, grid) in problems().items():
        ours = partial(mean_field, W, field, grid, modes, tol=TOL, n_threads=THREADS)
        times[name] = median_seconds({"native": ours}, 3)
        times[name]["numpy"] = seconds(partial(ours, backend="numpy"))
        times[name]["SciPy"] = sum(seconds(partial(scipy_solve, W, field, beta, modes)) for beta in grid)
    against_scipy("20 values of β", times)


def read_with_nltk(folder: Path) -> None:
    import nltk
    from nltk.corpus.reader import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:  # needs a download, and serves only other languages
            return None

    nltk.data.path.append(str(folder))
    with warnings.catch_warnings(action="ignore"):
        for synset in Reader(str(folder), None).all_synsets():
            synset.definition(), synset.hypernyms(), synset.similar_tos(), synset.also_sees(), synset.usage_domains()
            for lemma in synset.lemmas():
                lemma.antonyms(), lemma.derivationally_related_forms(), lemma.pertainyms()


def wordnet() -> None:
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(wordnet_path()) as archive:
        archive.extractall(scratch, filter="data")
        folder = next(Path(scratch).rglob("data.noun")).parent
        ours = median_seconds({"ours": partial(sf.LexicalGraph.from_wordnet, folder, n_threads=THREADS)}, 3)["ours"]
        nltk = seconds(partial(read_with_nltk, folder))
    print_table("WordNet files", ["to a graph, s", "only read, by NLTK, s", "ratio"], [[ours, nltk, nltk / ours]])


def random_graph(n_words: int, n_links: int) -> sf.LexicalGraph:
    """Two camps, even and odd, with a fifth of the links between them."""
    random = np.random.default_rng(0)
    sources, targets = random.integers(0, n_words, (2, n_links), dtype=np.int32)
    targets ^= ((sources ^ targets) & 1) ^ (random.random(n_links) < 0.2)
    adjacency = links.undirected(links.matrix(sources, targets, 1, (n_words, n_words)))
    return sf.LexicalGraph([f"w{at}" for at in range(n_words)], adjacency)


def scale() -> None:
    rows = []
    for n_words in GRAPH_SIZES:
        graph, model = random_graph(n_words, 20 * n_words), sf.SpinModel(n_threads=THREADS)
        fit = partial(model.fit, graph, graph.words[:14:2], graph.words[1:14:2])
        took = seconds(fit)
        right = np.mean((model.spins_ > 0) == (np.arange(n_words) % 2 == 0))
        tracemalloc.start()
        fit()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rows.append([n_words, graph.n_links, took, 1e9 * took / graph.n_links, peak / graph.n_links, 100 * right])
    print_table("SpinModel.fit on random graphs", ["words", "links", "s", "ns a link", "bytes a link", "% right"], rows)


def calls() -> None:
    from sklearn.neighbors import NearestNeighbors

    rows, random = [], np.random.default_rng(0)

    def compare(job: str, ours: partial, peer_name: str, peer: partial, repeats: int) -> None:
        times = median_seconds({"ours": ours, "peer": peer}, repeats)
        rows.append([job, 1e3 * times["ours"], peer_name, 1e3 * times["peer"], times["peer"] / times["ours"]])

    for n_words in (10, 1000, 100_000):
        graph = random_graph(n_words, 10 * n_words)
        W = links.scaled(graph.adjacency, couplings.normalizers(graph.adjacency, 0))
        problem, repeats = (W, 20 * labels(graph, (["w0"], ["w1"])), 0.96, None), 21 if n_words < 10**4 else 3
        ours, job = partial(mean_field, *problem, n_threads=THREADS), f"mean_field, {n_words:,} words"
        compare(job, ours, "NumPy twin", partial(ours, backend="numpy"), repeats)
        compare(job, ours, "SciPy", partial(scipy_solve, *problem), repeats)
    for n_words in (10, 20_000):
        vectors = random.standard_normal((n_words, 50), np.float32)
        units, words = vectors / np.linalg.norm(vectors, axis=1, keepdims=True), list(map(str, range(n_words)))
        ours = partial(sf.LexicalGraph.from_vectors, vectors, words, n_neighbors=9, n_threads=THREADS)
        peer = partial(NearestNeighbors(n_neighbors=9, algorithm="brute").fit(units).kneighbors_graph)
        compare(f"from_vectors, {n_words:,} words", ours, "scikit-learn", peer, 5)
    print_table("Other calls", ["job", "ms", "peer", "its ms", "ratio"], rows)


if __name__ == "__main__":
    run_sections(solve, betas, wordnet, scale, calls)
