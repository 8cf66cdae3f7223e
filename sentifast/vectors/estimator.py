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

from sentifast.kernels.checks import SparseRows
from sentifast.kernels.engine import Engine
from sentifast.kernels.newton import ThetaSolver
from sentifast.shards import is_dask, map_texts
from sentifast.shards.memory import Column, Store
from sentifast.storage import Saveable, require_same_tokenizer
from sentifast.targets import Fingerprints, Scale
from sentifast.text import Tokenizer, encode
from sentifast.text.documents import require_order
from sentifast.vectors.corpus import Corpus, Terms, build_corpus, choose_terms, read_corpus, read_pairs
from sentifast.vectors.corpus.matrices import canonical_counts, column_names, is_count_matrix
from sentifast.vectors.corpus.reading import opened
from sentifast.vectors.corpus.terms import given_words, text_guard
from sentifast.vectors.driver import sketch, train
from sentifast.vectors.sample_plan import inference_sample
from sentifast.vectors.settings import Settings
from sentifast.vectors.trained import Trained
from sentifast.vectors.word_vectors import WordVectors, saved_fingerprints, unit_rows

_INPUT_ATTRIBUTES = ("n_features_in_", "feature_names_in_")  # set by scikit-learn for a count matrix


class SentimentVectors(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, Saveable):
    """Word vectors that capture meaning and, given ratings, sentiment (Maas et al. 2011).

    Parameters
    ----------
    n_components : Dimensions of a vector.
    max_features : How many of the most frequent words to model, or None for all. "auto" is those that occur 20 times,
        but at least 5,000 and at most 100,000.
    skip_top : How many of the most frequent words to leave out first; the paper has 50. "auto" leaves out only the
        English function words among those 50, and only in long documents.
    ngram_range : The shortest and longest phrases to model, in tokens. A phrase must occur twice.
    sentiment_weight : 1 weighs a token's rating like the token itself, and 0 keeps ratings out of the vectors.
        "paper" is the term as printed, with weight 1/|S| and no penalty on ψ.
    doc_reg, word_reg : The penalties λ on θ and ν on the vectors. "auto" follows the corpus's spectrum.
    softmax : "exact" sums over all words, "sampled" over a sample of them, and "auto" chooses by cost.
    max_iter : Most rounds of training.
    tol : A round is the last when it promises less than this share of the loss gap closed so far.
        "auto" is from 0.06 on small corpora to 0.12 on large ones; 2e-5 all but converges.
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
        max_features: int | str | None = "auto",
        skip_top: int | str = "auto",
        ngram_range: tuple[int, int] = (1, 1),
        sentiment_weight: float | str = 1.0,
        doc_reg: float | str = "auto",
        word_reg: float | str = "auto",
        softmax: str = "auto",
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
        self.ngram_range = ngram_range
        self.sentiment_weight = sentiment_weight
        self.doc_reg = doc_reg
        self.word_reg = word_reg
        self.softmax = softmax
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

    def _settings(self) -> Settings:
        settings = Settings.of(self)
        if self._continues() and self.n_components != self.vectors_.vector_size:
            raise ValueError(f"a warm start must keep n_components={self.vectors_.vector_size}")
        return settings

    def _continues(self) -> bool:
        return self.warm_start and hasattr(self, "vectors_")

    def fit(self, X: Any, y: Any = None) -> Self:
        """Train on documents and, optionally, their ratings.

        X: texts, token lists or a count matrix, whose columns are kept as given. Generators, and `Path`s of files
        with one text a line, are read once and need not fit in memory. Dask collections stay on their workers.
        y: ratings on any scale, NaN or None where unrated; a column for each aspect; or category names.
        """
        settings = self._settings()
        return self._fit(settings, *self._read(X, y, settings))

    def fit_stream(self, batches: Iterable[tuple[Any, Any]]) -> Self:
        """Train on `(texts, ratings)` batches, read once and kept in temporary files. Ratings may be None."""
        settings = self._settings()
        store, read = read_pairs(batches, self._fit_tokenizer(), self.n_threads)
        return self._fit(settings, *self._build(store, read, settings))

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
        settings = fresh._settings()
        corpus, terms, _ = fresh._read(X, y, settings)
        with self._engine.blas():
            R, _, psi = sketch(corpus, settings)
        return WordVectors(terms.names, R, psi[:, :-1], psi[:, -1], corpus.scale.targets, corpus.fingerprints)

    @property
    def _engine(self) -> Engine:
        return Engine(self.n_threads, self.backend)

    def _fit_tokenizer(self) -> Tokenizer | None:
        if self.tokenizer is not None:
            return self.tokenizer
        if self._continues():
            return self._text_guard
        return None if self.vocabulary is None else text_guard(given_words(self.vocabulary))

    def _read(self, X: Any, y: Any, settings: Settings) -> tuple[Corpus, Terms, list[str]]:
        if is_dask(X) or not is_count_matrix(X):
            return self._build(*read_corpus(X, y, self._fit_tokenizer(), self.n_threads), settings)
        counts = self._as_counts(X, self._continues())
        return self._build(*read_corpus(counts, y, None, self.n_threads), settings, column_names(X, counts.n_columns))

    def _build(
        self, store: Store, batches: Column, settings: Settings, columns: list[str] | None = None
    ) -> tuple[Corpus, Terms, list[str]]:
        """The corpus, its terms and the words skipped. `columns` are the default names of a count matrix's."""
        if not batches:
            raise ValueError("X is empty: there is no document to train on")
        skipped, scale = [], None
        if self._continues():
            terms, skipped, scale = self._terms, self.skipped_words_, self._scale
        elif self.vocabulary is not None or columns:
            terms = Terms(given_words(columns if self.vocabulary is None else self.vocabulary), settings.ngram_range)
        else:
            terms, skipped = choose_terms(store, batches, settings)
        if columns and len(columns) != len(terms.names):
            raise ValueError(f"X has {len(columns):,} columns, but the vocabulary has {len(terms.names):,} words")
        if not (columns or self._continues()):
            for stale in _INPUT_ATTRIBUTES:
                self.__dict__.pop(stale, None)
        return build_corpus(store, batches, terms, settings, scale), terms, skipped

    def _fit(self, settings: Settings, corpus: Corpus, terms: Terms, skipped: list[str]) -> Self:
        earlier, fingerprints = None, corpus.fingerprints
        if self._continues():
            earlier, fingerprints = self._trained, fingerprints + self.vectors_.fingerprints
        with self._engine.blas(), _progress(self.verbose) as report:
            trained = train(corpus, settings, earlier, report)
        return self._adopt(terms, skipped, trained, corpus.scale, fingerprints)

    def _adopt(self, terms: Terms, skipped: list[str], trained: Trained, scale: Scale, rated: Fingerprints) -> Self:
        R, self.bias_, psi = trained.parameters
        self.vectors_: WordVectors = WordVectors(terms.names, R, psi[:, :-1], psi[:, -1], scale.targets, rated)
        self.targets_, self.psi_ = scale.targets, None
        self.psi_bias_: float | np.ndarray | None = None
        if len(psi):
            rows, biases = self.vectors_.psi, self.vectors_.psi_bias
            self.psi_, self.psi_bias_ = (rows[0], float(biases[0])) if len(psi) == 1 else (rows, biases)
        self.doc_reg_, self.word_reg_ = trained.penalties
        self.loss_curve_, self.n_iter_ = trained.losses, len(trained.losses) - 1
        self.skipped_words_: list[str] = skipped
        self._trained: Trained = trained
        self._scale: Scale = scale
        self._terms: Terms = terms
        self._text_guard: Tokenizer | None = text_guard(terms.names)
        self._n_features_out = R.shape[1]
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
        if words[0] == "x0" and words == column_names(None, len(words)):
            raise ValueError("this model was fitted on counts with no vocabulary=, so it takes counts and not texts")
        return self._terms.count(opened(X), self.tokenizer or self._text_guard, self.n_threads)

    def _features(self, X: Any) -> np.ndarray:
        return unit_rows(self._engine.sparse_matmul(self._count(X), self.vectors_.vectors, "presence"))

    def transform(self, X: Any) -> Any:
        """Each document's sum of its distinct words' vectors, at unit length; zero if it has no known word.

        float32 (D, K), or a lazy Dask array for a Dask collection.
        """
        check_is_fitted(self, "vectors_")
        if is_dask(X):
            return map_texts(self._features, _only_column(X))
        return self._features(X)

    def infer_theta(self, X: Any, tol: float = 1e-4) -> Any:
        """Each document's MAP θ, (D, K). See `kernels.newton_theta` for `tol`."""
        check_is_fitted(self, "vectors_")
        if is_dask(X):
            return map_texts(partial(self.infer_theta, tol=tol), _only_column(X))
        R, engine = self.vectors_.vectors, self._engine
        sample = inference_sample(R, self._trained.word_counts, Settings.of(self).softmax, engine)
        return ThetaSolver(R, self.bias_, self.doc_reg_, engine, sample).solve(self._count(X), tol)

    def _state(self) -> dict[str, Any]:
        check_is_fitted(self, "vectors_")
        # The threads and the checkpoint folder belong to the machine that trained the model.
        parameters = {**self.get_params(), "tokenizer": None, "n_threads": None, "checkpoint": None}
        if self.vocabulary is not None:
            parameters["vocabulary"] = self.vectors_.index_to_key
        if isinstance(self.random_state, np.random.RandomState | np.random.Generator):
            parameters["random_state"] = None
        return {
            **self._trained.state(),
            **self._scale._asdict(),
            "parameters": parameters,
            "own_tokenizer": self.tokenizer is not None,
            "words": self.vectors_.index_to_key,
            "ngram_range": self._terms.ngram_range,
            "fingerprints": self.vectors_.fingerprints.hashes,
            "skipped_words": self.skipped_words_,
            "inputs": {name: getattr(self, name) for name in _INPUT_ATTRIBUTES if hasattr(self, name)},
        }

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Self:
        require_same_tokenizer(state["own_tokenizer"], tokenizer)
        model = cls(**{"softmax": "exact", **state["parameters"], "tokenizer": tokenizer})  # format 1 had no other
        model.__dict__.update({name: state["inputs"][name] for name in _INPUT_ATTRIBUTES if name in state["inputs"]})
        terms = Terms(state["words"], Settings(1, ngram_range=state.get("ngram_range", (1, 1))).ngram_range)
        trained = Trained.from_state(state, len(terms.names), len(state["targets"]))
        scale = Scale(state["targets"], state["categorical"], state["bounds"])
        return model._adopt(terms, state["skipped_words"], trained, scale, saved_fingerprints(state))


def _only_column(X: Any) -> Any:
    """A Dask frame's column, if it has just one."""
    columns = list(X.columns) if getattr(X, "ndim", 1) == 2 and hasattr(X, "columns") else []
    return X[columns[0]] if len(columns) == 1 else X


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
