"""Tables 1 and 2 of Maas et al. (2011), beside the published figures: `python -m bench.paper`.

As in the paper, every set of vectors is trained on IMDB, over the 5,000 words after the 50 most frequent. A document's
features are the unit-length sum of its distinct words' vectors, and the SVM's C is cross-validated on training rows.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import LatentDirichletAllocation, TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import GridSearchCV, PredefinedSplit, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import sentifast as sf
from bench import data
from bench.common import THREADS, print_table
from sentifast.text import Tokens, Vocabulary, encode
from sentifast.text.weighting import delta_idf

PUBLISHED = {  # PL04, IMDB, Subjectivity
    "Bag of words (bnc)": (85.45, 87.80, 87.77),
    "Bag of words (delta idf)": (85.80, 88.23, 85.65),
    "LDA": (66.70, 67.42, 66.65),
    "LSA": (84.55, 83.96, 82.82),
    "Semantic only": (87.10, 87.30, 86.65),
    "Full": (84.65, 87.44, 86.19),
    "Full + unrated": (87.05, 87.99, 87.22),
    "Semantic only + BoW": (88.30, 88.28, 88.58),
    "Full + BoW": (87.85, 88.33, 88.45),
    "Full + unrated + BoW": (88.90, 88.89, 88.13),
}
QUERIES = ["melancholy", "ghastly", "lackluster", "romantic"]


class DeltaIdf(TransformerMixin, BaseEstimator):
    def fit(self, X: csr_array, y: np.ndarray) -> Self:
        self.weights_ = delta_idf(X.T @ y, X.T @ (1 - y), y.sum(), (1 - y).sum())
        return self

    def transform(self, X: csr_array) -> csr_array:
        return normalize(csr_array(X * self.weights_))


def tasks() -> Iterator[tuple[Tokens, np.ndarray, Any]]:
    """Each data set's documents, labels and splits."""
    texts, labels, folds = data.pl04()
    yield encode(texts), labels, PredefinedSplit(folds)
    train, test = data.imdb().train, data.imdb().test
    split = PredefinedSplit(np.repeat([-1, 0], [len(train.texts), len(test.texts)]))
    yield encode(train.texts + test.texts), np.r_[train.labels, test.labels], split
    texts, labels = data.subjectivity()
    yield encode(texts), labels, StratifiedKFold(10, shuffle=True, random_state=0)


def train_vectors(names: list[str], **vocabulary: Any) -> dict[str, sf.WordVectors]:
    imdb = data.imdb()
    rated = encode(imdb.train.texts)
    corpora = {
        "Semantic only": (rated, None),
        "Full": (rated, imdb.train.ratings),
        "Full + unrated": (rated.extend(imdb.unrated), np.r_[imdb.train.ratings, np.full(len(imdb.unrated), np.nan)]),
    }
    model = sf.SentimentVectors(max_features=5000, softmax="exact", **vocabulary, n_threads=THREADS)
    vectors = {name: model.fit(*corpus).vectors_ for name, corpus in corpora.items() if name in names}
    words = vectors["Full"].index_to_key
    counts = Vocabulary(words).count(rated)
    lsa = TruncatedSVD(50, random_state=0).fit(TfidfTransformer().fit_transform(counts))
    vectors["LSA"] = sf.WordVectors(words, lsa.components_.T)
    if "LDA" in names:
        lda = LatentDirichletAllocation(50, total_samples=len(rated), random_state=0)
        vectors["LDA"] = sf.WordVectors(words, normalize(lda.partial_fit(counts).components_, "l1").T)
    return vectors


def accuracy(name: str, vectors: dict[str, sf.WordVectors], tokens: Tokens, labels: np.ndarray, splits: Any) -> float:
    bag = tokens.counts().sign()
    steps, costs = [], [0.3, 1, 3]
    if "delta idf" in name:
        features, steps = bag, [DeltaIdf()]
    elif "bnc" in name:
        features = normalize(bag)
    else:
        words = vectors[name.removesuffix(" + BoW")]
        features = normalize(Vocabulary(words.index_to_key).count(tokens).sign() @ words.vectors)
        if "BoW" in name:
            features = hstack([csr_array(features), normalize(bag)], "csr")
        else:
            costs = [1, 10, 100]
    pipeline = make_pipeline(*steps, LinearSVC(tol=1e-3, random_state=0))
    search = GridSearchCV(pipeline, {"linearsvc__C": costs}, cv=3)
    return 100 * cross_val_score(search, features.astype(float), labels, cv=splits, error_score="raise").mean()


def table_2() -> None:
    vectors = train_vectors(list(PUBLISHED), skip_top=50)
    columns = [
        [f"{accuracy(name, vectors, *task):.2f} ({paper[column]:.2f})" for name, paper in PUBLISHED.items()]
        for column, task in enumerate(tasks())
    ]
    header = ["features", "PL04", "IMDB", "Subjectivity"]
    print_table("Table 2: accuracy (the paper's in brackets)", header, zip(PUBLISHED, *columns, strict=True))


def table_1() -> None:
    """Some of the paper's query words are too rare for the 5,000 of the training split, so they are added."""
    frequent = sf.SentimentVectors(max_features=5000, skip_top=50).sketch(data.imdb().train.texts).index_to_key
    vectors = train_vectors(["Semantic only", "Full"], vocabulary=list(dict.fromkeys(frequent + QUERIES)))
    rows = [
        [query, *(", ".join(word for word, _ in words.most_similar(query, topn=5)) for words in vectors.values())]
        for query in QUERIES
    ]
    print_table("Table 1: nearest words", ["word", *vectors], rows)


if __name__ == "__main__":
    table_1()
    table_2()
