"""Measures of how good word vectors are, to print beside how long they took."""

import numpy as np
import scipy.sparse as sp
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize

import sentifast as sf
from bench import data
from sentifast.text import Vocabulary

MEASURES = ["IMDB accuracy", "word polarity", "WordSim-353", "SimLex-999"]
JUDGED_TOKENS = 150_000  # in the documents whose θ is solved exactly


def shared_words(*vectors: sf.WordVectors) -> set[str]:
    return set.intersection(*map(set, vectors))


def imdb_accuracy(words: sf.WordVectors) -> float:
    """Test accuracy of a logistic regression on each review's unit sum of its distinct words' vectors."""
    vocabulary, (train, test) = Vocabulary(words.index_to_key), (data.imdb().train, data.imdb().test)
    features = [normalize(vocabulary.count(split.texts).sign() @ words.vectors) for split in (train, test)]
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(features[0], train.labels)
    return 100 * model.score(features[1], test.labels)


def word_polarity(words: sf.WordVectors, among: set[str]) -> float:
    """Cross-validated accuracy of a logistic regression from unit vectors to the General Inquirer's signs."""
    signs = {word: sign for word, sign in data.gold_lexicon("general_inquirer").items() if word in among}
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    model = LogisticRegression(alpha=0.1, max_iter=1000)
    return 100 * cross_val_score(model, normalize(words[signs]), list(signs.values()), cv=folds).mean()


def similarity(words: sf.WordVectors, among: set[str], file_name: str) -> float:
    """100 × the rank correlation of cosines with people's ratings, in a file that comes with gensim."""
    from gensim.test.utils import datapath

    with open(datapath(file_name), encoding="utf-8") as file:
        rows = [line.lower().split() for line in file if not line.startswith("#")]
    pairs = [(words.similarity(a, b), float(rating)) for a, b, rating in rows if a in among and b in among]
    return 100 * spearmanr(pairs).statistic


def compare(*vectors: sf.WordVectors) -> list[list[float]]:
    """`MEASURES` for each set of vectors. Words and pairs count only if every set has them."""
    among, files = shared_words(*vectors), ("wordsim353.tsv", "simlex999.txt")
    return [
        [imdb_accuracy(words), word_polarity(words, among), *(similarity(words, among, name) for name in files)]
        for words in vectors
    ]


class ExactObjective:
    """The loss of models fitted without ratings, with each θ solved exactly for a fixed sample of the documents."""

    def __init__(self, counts: sp.csr_array) -> None:
        lengths = counts.sum(axis=1)
        caps = np.minimum(1, 10 * np.median(lengths[lengths > 0]) / np.maximum(lengths, 1))
        counts = sp.csr_array(counts.multiply(caps[:, None]))
        self.n_tokens = counts.sum(dtype=float)
        log_shares = np.log(counts.sum(axis=0, dtype=float) / self.n_tokens)
        self.baseline = -np.exp(log_shares) @ log_shares
        self.sample = counts[np.random.default_rng(0).random(len(lengths)) < JUDGED_TOKENS / self.n_tokens]
        self.sample_baseline = (self.sample @ log_shares).sum()
        self.best_gains: dict[int, float] = {}

    def _gain(self, model: sf.SentimentVectors, theta: np.ndarray) -> float:
        """For each token of the sample, over word frequencies alone. That varies less by sample than the loss does."""
        value = sf.kernels.semantic_gradients(self.sample, model.vectors_.vectors, model.bias_, theta).value
        return (value - model.doc_reg_ * np.square(theta, dtype=float).sum() - self.sample_baseline) / self.sample.sum()

    def loss(self, model: sf.SentimentVectors) -> float:
        R = model.vectors_.vectors
        theta = sf.kernels.newton_theta(self.sample, R, model.bias_, model.doc_reg_, tol=5e-3)
        self.best_gains[id(model)] = gain = self._gain(model, theta)
        return self.baseline - gain + model.word_reg_ * np.square(R, dtype=float).sum() / self.n_tokens

    def inference_share(self, model: sf.SentimentVectors) -> float:
        """The share of the best θ's gain that `infer_theta` reaches. Call `loss` first."""
        return self._gain(model, model.infer_theta(self.sample, tol=5e-3)) / self.best_gains[id(model)]
