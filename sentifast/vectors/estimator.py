"""SentimentVectors: the scikit-learn estimator around the training loop."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data
from tqdm import tqdm

from sentifast.arguments import check_number
from sentifast.kernels.checks import SparseRows, as_floats, check_penalty
from sentifast.kernels.engine import Engine
from sentifast.kernels.newton import newton_theta
from sentifast.runtime import require_memory
from sentifast.shards.memory import Column, Store
from sentifast.shards.partitioned import is_dask, map_partitions
from sentifast.storage import Saveable, require_same_tokenizer
from sentifast.text import Tokenizer, Vocabulary, encode
from sentifast.text.documents import require_order
from sentifast.vectors.batches import canonical_counts, is_count_matrix, opened, read_corpus, read_pairs
from sentifast.vectors.corpus import Corpus, build_corpus
from sentifast.vectors.objective import Parameters
from sentifast.vectors.ratings import Scale
from sentifast.vectors.training import Settings, Trained, sketch, train
from sentifast.vectors.vocabulary import choose_words, given_words, matching_tokenizer
from sentifast.vectors.word_vectors import WordVectors, unit_rows

_INPUT_ATTRIBUTES = ("n_features_in_", "feature_names_in_")  # set by scikit-learn for a count matrix
# Each numeric parameter's other allowed value, and its limits.
_RULES: dict[str, tuple[tuple[Any, ...], dict[str, Any]]] = {
    "n_components": ((), {"low": 1, "integer": True}),
    "max_features": ((None,), {"low": 1, "integer": True}),
    "skip_top": (("auto",), {"low": 0, "integer": True}),
    "sentiment_weight": (("paper",), {"low": 0}),
    "max_iter": ((), {"low": 0, "integer": True}),
    "tol": (("auto",), {"low": 0}),
    "max_doc_weight": ((None,), {"low": 1}),
}


class SentimentVectors(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, Saveable):
    """Word vectors that capture meaning and, given ratings, sentiment (Maas et al. 2011).

    Parameters
    ----------
    n_components : Dimensions of a vector.
    max_features : How many of the most frequent words to model, or None for all.
    skip_top : How many of the most frequent words to leave out first; the paper has 50. "auto" leaves out only the
        English function words among those 50, and only in long documents.
    sentiment_weight : 1 weighs a token's rating like the token itself, and 0 keeps ratings out of the vectors.
        "paper" is the term as printed, with weight 1/|S| and no penalty on ψ.
    doc_reg, word_reg : The penalties λ on θ and ν on the vectors. "auto" follows the corpus's spectrum.
    max_iter : Most rounds of training.
    tol : A round is the last when it promises less than this share of the loss gap closed so far.
        "auto" is from 0.02 on small corpora to 0.12 on large ones; 2e-5 all but converges.
    tokenizer : A function from a text to its tokens, instead of the built-in one.
    vocabulary : The words to model, or the names of a count matrix's columns.
    n_threads : None follows OpenMP and the container's quota; -1 is every core. It changes no bit of the result.
    backend : "native", or "numpy" for the same loop on the NumPy kernels.
    random_state : Seed of the start.
    rating_range : (lowest, highest) possible rating, or one pair for each aspect. By default, those seen.
    max_doc_weight : A document counts as at most this many times the median length. None is no cap.
    warm_start : Let `fit` continue a fitted model on new documents, keeping its words and what it has learnt.
    checkpoint : A folder that gets the state after each round. The same fit, run again, resumes from it.
    verbose : Show a progress bar on standard error.

    Attributes
    ----------
    vectors_ : The `WordVectors`.
    bias_ : b, one for each word.
    psi_, psi_bias_ : ψ (K,) and b_c; with several `targets_`, a row and a value for each; None without ratings.
    loss_curve_ : −objective per token at the start, then after each of the `n_iter_` rounds.
    doc_reg_, word_reg_, skipped_words_ : What the fit used.
    """

    _kind = "vectors"

    def __init__(
        self,
        n_components: int = 50,
        *,
        max_features: int | None = 5000,
        skip_top: int | str = "auto",
        sentiment_weight: float | str = 1.0,
        doc_reg: float | str = "auto",
        word_reg: float | str = "auto",
        max_iter: int = 100,
        tol: float | str = "auto",
        tokenizer: Tokenizer | None = None,
        vocabulary: Any = None,
        n_threads: int | None = None,
        backend: str = "native",
        random_state: Any = 0,
        rating_range: Any = None,
        max_doc_weight: float | None = 10.0,
        warm_start: bool = False,
        checkpoint: str | os.PathLike[str] | None = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.max_features = max_features
        self.skip_top = skip_top
        self.sentiment_weight = sentiment_weight
        self.doc_reg = doc_reg
        self.word_reg = word_reg
        self.max_iter = max_iter
        self.tol = tol
        self.tokenizer = tokenizer
        self.vocabulary = vocabulary
        self.n_threads = n_threads
        self.backend = backend
        self.random_state = random_state
        self.rating_range = rating_range
        self.max_doc_weight = max_doc_weight
        self.warm_start = warm_start
        self.checkpoint = checkpoint
        self.verbose = verbose

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags

    def _check_parameters(self) -> None:
        for name, (others, limits) in _RULES.items():
            check_number(name, getattr(self, name), **limits, others=others)
        for name in ("doc_reg", "word_reg"):
            check_penalty(name, getattr(self, name), others=("auto",))
        if self.sentiment_weight:
            check_penalty("sentiment_weight", self.sentiment_weight, others=("paper",))
        if not isinstance(self.random_state, np.random.RandomState | np.random.Generator):
            check_number("random_state", self.random_state, 0, integer=True, others=(None,))
        if not isinstance(self.checkpoint, str | os.PathLike | None):
            raise ValueError(f"checkpoint must be None or the path of a folder, not {self.checkpoint!r}")
        Engine(self.n_threads, self.backend)
        if self._continues() and self.n_components != self.vectors_.vector_size:
            raise ValueError(f"a warm start must keep n_components={self.vectors_.vector_size}")

    def _continues(self) -> bool:
        return self.warm_start and hasattr(self, "vectors_")

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train on documents and, optionally, their ratings.

        X: texts, token lists or a count matrix, whose columns are kept as given. Generators, and `Path`s of files
        with one text a line, are read once and need not fit in memory. Dask collections stay on their workers.
        y: ratings on any scale, NaN or None where unrated; a column for each aspect; or category names.
        """
        self._check_parameters()
        return self._fit(*self._read(X, y))

    def fit_stream(self, batches: Iterable[tuple[Any, Any]]) -> Self:
        """Train on `(texts, ratings)` batches, read once and kept in temporary files. Ratings may be None."""
        self._check_parameters()
        return self._fit(*self._build(*read_pairs(batches, self._fit_tokenizer(), self.n_threads)))

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Fit, and return the documents' features. Texts are tokenised once, and held in memory."""
        if is_dask(X):
            names = [] if y is None or is_dask(y) else y  # a DataFrame's columns of ratings
            return self.fit(X, y).transform(X.drop(columns=names) if names else X)
        if y is not None:
            require_order(X)
        if not is_count_matrix(X):
            X = encode(opened(X), tokenizer=self._fit_tokenizer(), n_threads=self.n_threads)
        return self.fit(X, y)._features(X)  # not `transform`, whose pandas output would lose X's index

    def sketch(self, X: Any, y: Any = None) -> WordVectors:
        """The vectors that training would start from, in a third of the time. This estimator stays as it is."""
        fresh = type(self)(**self.get_params())
        fresh._check_parameters()
        corpus, words, _ = fresh._read(X, y)
        with self._engine.blas():
            R, _, psi = sketch(corpus, Settings.of(self), self._engine)
        return WordVectors(words, R, psi[:, :-1], psi[:, -1], corpus.scale.targets)

    @property
    def _engine(self) -> Engine:
        return Engine(self.n_threads, self.backend)

    def _fit_tokenizer(self) -> Tokenizer | None:
        if self._continues():
            return self.tokenizer or self._text_guard
        return matching_tokenizer([] if self.vocabulary is None else given_words(self.vocabulary), self.tokenizer)

    def _read(self, X: Any, y: Any) -> tuple[Corpus, list[str], list[str]]:
        if is_dask(X) or not is_count_matrix(X):
            return self._build(*read_corpus(X, y, self._fit_tokenizer(), self.n_threads))
        counts = self._as_counts(X, self._continues())
        return self._build(*read_corpus(counts, y, None, self.n_threads), _column_names(X, counts.n_columns))

    def _build(
        self, store: Store, batches: Column, columns: list[str] | None = None
    ) -> tuple[Corpus, list[str], list[str]]:
        """The corpus, its words and the words skipped. `columns` are the default names of a count matrix's."""
        if not batches:
            raise ValueError("X is empty: there is no document to train on")
        skipped, scale = [], None
        if self._continues():
            words, skipped, scale = self.vectors_.index_to_key, self.skipped_words_, self._scale
        elif self.vocabulary is not None or columns:
            words = given_words(columns if self.vocabulary is None else self.vocabulary)
        else:
            words, skipped = choose_words(store, batches, self.max_features, self.skip_top, self.n_threads)
        if columns and len(columns) != len(words):
            raise ValueError(f"X has {len(columns):,} columns, but the vocabulary has {len(words):,} words")
        if not (columns or self._continues()):
            for stale in _INPUT_ATTRIBUTES:
                self.__dict__.pop(stale, None)
        options = self.max_doc_weight, self.rating_range, scale, self._engine
        return build_corpus(store, batches, Vocabulary(words), *options), words, skipped

    def _fit(self, corpus: Corpus, words: list[str], skipped: list[str]) -> Self:
        earlier = self._trained if self._continues() else None
        with self._engine.blas(), _progress(self.verbose) as report:
            trained = train(corpus, Settings.of(self), self._engine, earlier, report)
        return self._adopt(words, skipped, trained, corpus.scale)

    def _adopt(self, words: list[str], skipped: list[str], trained: Trained, scale: Scale) -> Self:
        R, self.bias_, psi = trained.parameters
        self.vectors_: WordVectors = WordVectors(words, R, psi[:, :-1], psi[:, -1], scale.targets)
        self.targets_, self.psi_ = scale.targets, None
        self.psi_bias_: float | np.ndarray | None = None
        if len(psi):
            rows, biases = self.vectors_.psi, self.vectors_.psi_bias
            self.psi_, self.psi_bias_ = (rows[0], float(biases[0])) if len(psi) == 1 else (rows, biases)
        self.doc_reg_, self.word_reg_ = trained.doc_reg, trained.word_reg
        self.loss_curve_, self.n_iter_ = trained.losses, len(trained.losses) - 1
        self.skipped_words_: list[str] = skipped
        self._trained: Trained = trained
        self._scale: Scale = scale
        self._text_guard: Tokenizer | None = matching_tokenizer(words, None)
        self._vocabulary, self._n_features_out = Vocabulary(words), R.shape[1]
        return self

    def _as_counts(self, X: Any, fitted: bool) -> SparseRows:
        if sp.issparse(X):  # scikit-learn would convert a malformed matrix before anything has checked it
            counts = canonical_counts(X)
            validate_data(self, X, reset=not fitted, skip_check_array=True)
        else:
            counts = canonical_counts(validate_data(self, X, reset=not fitted, ensure_all_finite=False))
        if not counts.n_columns:
            raise ValueError("empty vocabulary: X has no column")
        if fitted and counts.n_columns != len(self.vectors_):
            raise ValueError(f"X has {counts.n_columns:,} columns, but the model has {len(self.vectors_):,} words")
        return counts

    def _count(self, X: Any) -> SparseRows:
        if is_count_matrix(X):
            return self._as_counts(X, fitted=True)
        words = self.vectors_.index_to_key
        if words[0] == "x0" and words == _column_names(None, len(words)):
            raise ValueError("this model was fitted on counts with no vocabulary=, so it takes counts and not texts")
        tokenizer = self.tokenizer or self._text_guard
        return SparseRows.of(self._vocabulary.count(opened(X), tokenizer=tokenizer, n_threads=self.n_threads))

    def _features(self, X: Any) -> np.ndarray:
        return unit_rows(self._engine.sparse_matmul(self._count(X), self.vectors_.vectors, "presence"))

    def transform(self, X: Any) -> Any:
        """Each document's sum of its distinct words' vectors, at unit length; zero if it has no known word.

        float32 (D, K), or a lazy Dask array for a Dask collection.
        """
        check_is_fitted(self, "vectors_")
        if is_dask(X):
            return map_partitions(self._features, X, np.float32, self._n_features_out)
        return self._features(X)

    def infer_theta(self, X: Any, tol: float = 1e-4) -> Any:
        """Each document's MAP θ, (D, K). See `kernels.newton_theta` for `tol`."""
        check_is_fitted(self, "vectors_")
        if is_dask(X):
            return map_partitions(partial(self.infer_theta, tol=tol), X, np.float32, self._n_features_out)
        counts, R = self._count(X).to_scipy(), self.vectors_.vectors
        return newton_theta(
            counts, R, self.bias_, self.doc_reg_, tol=tol, n_threads=self.n_threads, backend=self.backend
        )

    def _state(self) -> dict[str, Any]:
        check_is_fitted(self, "vectors_")
        # The threads and the checkpoint folder belong to the machine that trained the model.
        parameters = {**self.get_params(), "tokenizer": None, "n_threads": None, "checkpoint": None}
        if self.vocabulary is not None:
            parameters["vocabulary"] = self.vectors_.index_to_key
        if isinstance(self.random_state, np.random.RandomState | np.random.Generator):
            parameters["random_state"] = None
        return {
            **self._trained._asdict(),
            **self._trained.parameters._asdict(),
            **self._scale._asdict(),
            "parameters": parameters,
            "own_tokenizer": self.tokenizer is not None,
            "words": self.vectors_.index_to_key,
            "skipped_words": self.skipped_words_,
            "inputs": {name: getattr(self, name) for name in _INPUT_ATTRIBUTES if hasattr(self, name)},
        }

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        require_same_tokenizer(state["own_tokenizer"], tokenizer)
        model = cls(**{**state["parameters"], "tokenizer": tokenizer})
        R = as_floats("R", state["R"], (len(state["words"]), None), empty=False)
        (V, K), T = R.shape, len(state["targets"])
        shapes = {"b": (V,), "psi": (T, K + 1), "word_counts": (V,), "precision": (V,)}
        for name, shape in {**shapes, "sentiment": (T, 2, V), "bounds": (2, T)}.items():
            if state[name].shape != shape or state[name].dtype.kind != "f" or not np.isfinite(state[name]).all():
                raise ValueError(f"{name} must be finite and of shape {shape}")
        for name in ("doc_reg", "word_reg"):
            check_number(name, state[name], 0, above=True)
        trained = Trained(Parameters(R, state["b"], state["psi"]), *(state[name] for name in Trained._fields[1:]))
        model.__dict__.update({name: state["inputs"][name] for name in _INPUT_ATTRIBUTES if name in state["inputs"]})
        return model._adopt(
            state["words"], state["skipped_words"], trained, Scale(*(state[name] for name in Scale._fields))
        )


def _column_names(X: Any, n_columns: int) -> list[str]:
    names = list(getattr(X, "columns", ()))
    if names and all(isinstance(name, str) for name in names):
        return names
    require_memory(500 * n_columns, f"A vocabulary of {n_columns:,} words")
    return [f"x{column}" for column in range(n_columns)]


@contextmanager
def _progress(shown: bool) -> Iterator[Callable[[list[float]], None]]:
    """A function that shows the losses so far. With no bar to show, tqdm and its monitor thread never start."""
    if not shown:
        yield lambda losses: None
        return
    with tqdm(desc="Training vectors", unit=" rounds") as bar:

        def report(losses: list[float]) -> None:
            bar.update(len(losses) - 1 - bar.n)
            bar.set_postfix_str(f"loss {losses[-1]:.4f}")

        yield report
