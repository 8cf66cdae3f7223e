"""Fitting the classifier: `python -m bench.classifier [accuracy] [against_tf_idf] [speed] [unrated] [tiny]`.

The peers use no pretrained model, so these use `prior=None` unless they say otherwise.
"""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_score, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

import sentifast as sf
from bench import data
from bench.common import THREADS, median_seconds, print_table, run_sections
from bench.peers import train_fasttext
from bench.prediction import Task, emotions, sentences, write_examples

classifier = partial(sf.SentimentClassifier, prior=None, n_threads=THREADS)
Split = tuple[list[str], list[str], np.ndarray, np.ndarray]  # training and test texts, then their labels


def tf_idf() -> Pipeline:
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC(class_weight="balanced"))


def calibration_error(confidence: np.ndarray, right: np.ndarray, n_bins: int = 15) -> float:
    return np.abs(np.bincount((confidence * n_bins).astype(int), confidence - right)).sum() / len(right)


def accuracy() -> None:
    imdb, rows = data.imdb(), []
    for name, extras in {"IMDB": {}, "IMDB with the 50,000 unrated": {"unlabeled": imdb.unrated}}.items():
        details = classifier().fit(imdb.train.texts, imdb.train.labels, **extras).predict_details(imdb.test.texts)
        right = details.labels == imdb.test.labels
        rows.append([name, 100 * right.mean(), calibration_error(details.confidence, right)])
    texts, labels, folds = data.pl04()
    rows.append(["PL04", 100 * cross_val_score(classifier(), texts, labels, cv=PredefinedSplit(folds)).mean(), ""])
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    rows.append(["Subjectivity", 100 * cross_val_score(classifier(), *data.subjectivity(), cv=folds).mean(), ""])
    print_table("Accuracy with prior=None", ["data", "accuracy", "expected calibration error"], rows)


def review_splits(size: int, stars: bool = False, skewed: bool = False) -> Iterator[Split]:
    """Samples of IMDB's training and test halves. With all 25,000, only the order and the test sample change."""
    for seed in range(5):
        rng, texts, labels = np.random.default_rng(seed), [], []
        for half, n in ((data.imdb().train, size), (data.imdb().test, 5000)):
            kept = (half.labels == 1) | (rng.random(len(half.labels)) < (1 / 9 if skewed else 1))
            rows = rng.permutation(np.flatnonzero(kept))[:n]
            texts.append([half.texts[row] for row in rows])
            labels.append((np.digitize(half.ratings, [3, 5, 9]) if stars else half.labels)[rows])
        yield *texts, *labels


def product_splits(classes: list[str]) -> Iterator[Split]:
    texts, labels, _ = data.products()
    rows = np.flatnonzero(np.isin(labels, classes))
    for seed in range(5):
        yield train_test_split([texts[row] for row in rows], labels[rows], stratify=labels[rows], random_state=seed)


def against_tf_idf() -> None:
    macro_f1 = partial(f1_score, average="macro")
    jobs = {
        **{f"{size:,} reviews": (review_splits(size), accuracy_score) for size in (200, 2000, 25_000)},
        "product sentences, two classes": (product_splits(["negative", "positive"]), accuracy_score),
        "product sentences, three classes": (product_splits(["negative", "none", "positive"]), accuracy_score),
        "5,000 reviews, four star classes": (review_splits(5000, stars=True), accuracy_score),
        "5,000 reviews at 9:1, macro-F1": (review_splits(5000, skewed=True), macro_f1),
    }
    rows = []
    for name, (splits, metric) in jobs.items():
        scores, peer = [], None
        for train, test, y_train, y_test in splits:
            if peer is None or len(train) < 25_000:  # the peer's solution does not depend on the order of its rows
                peer = tf_idf().fit(train, y_train)
            scores.append([metric(y_test, model.predict(test)) for model in (classifier().fit(train, y_train), peer)])
        rows.append([name, *100 * np.mean(scores, axis=0)])
    print_table("Means of five splits", ["task", "sentifast", "tf-idf + LinearSVC"], rows)


def fit_shapes() -> Iterator[Task]:
    """Sentences take their review's label, and are scored on those of a sample of the test reviews."""
    train, test = data.imdb().train, data.imdb().test
    for n_classes, column in {2: "labels", 8: "ratings"}.items():
        labels, test_labels = (np.asarray(getattr(half, column), int) for half in (train, test))
        yield Task(f"IMDB reviews, {n_classes} classes", train.texts, labels, test.texts, test_labels)
        split = *sentences(train.texts, labels, every=1), *sentences(test.texts, test_labels)
        yield Task(f"IMDB sentences, {n_classes} classes", *split)
    yield Task("GoEmotions, 28 classes", *emotions(True), *emotions(False))


def race(task: Task, variants: dict[str, dict[str, Any]]) -> list[str]:
    """The cells of one task: fastText, and then each variant of ours, given as its arguments to `fit` and its prior."""
    models: dict[str, Any] = {}

    def fit(name: str, prior: str | None, **extras: Any) -> None:
        models[name] = sf.SentimentClassifier(prior=prior, n_threads=THREADS)
        models[name].fit(task.train_texts, task.train_labels, **extras)

    def fit_peer() -> None:
        models["peer"] = train_fasttext(examples)

    with tempfile.TemporaryDirectory() as folder:
        examples = write_examples(Path(folder, "train"), task.train_texts, task.train_labels)
        calls = {"peer": fit_peer, **{name: partial(fit, name, **options) for name, options in variants.items()}}
        times = median_seconds(calls, 3)
        peer_accuracy = models["peer"].test(write_examples(Path(folder, "test"), task.test_texts, task.test_labels))[1]
    cells = [f"{task.name}, {len(task.train_texts):,} texts", f"{times['peer']:.2f} s, {peer_accuracy:.1%}"]
    for name in variants:
        accuracy = models[name].score(task.test_texts, task.test_labels)
        cells.append(f"{times[name]:.2f} s ({times['peer'] / times[name]:.1f}x), {accuracy:.1%}")
    return cells


def speed() -> None:
    """We are given raw text, and fastText a shuffled file of tokens."""
    variants = {"prior=None": {"prior": None}, "defaults": {"prior": "auto"}}
    rows = [race(task, variants) for task in fit_shapes()]
    print_table("Time to fit, and test accuracy", ["task", "fastText", *variants], rows)


def unrated() -> None:
    variants = {"prior=None, with the 50,000 unrated": {"prior": None, "unlabeled": data.imdb().unrated}}
    print_table("Time to fit, and test accuracy", ["task", "fastText", *variants], [race(next(fit_shapes()), variants)])


def tiny() -> None:
    texts, labels = data.imdb().train.texts[::2500], data.imdb().train.labels[::2500]
    models = {"defaults": sf.SentimentClassifier(), "prior=None": classifier(), "tf-idf + LinearSVC": tf_idf()}
    times = median_seconds({name: partial(model.fit, texts, labels) for name, model in models.items()}, 11)
    print_table("Fitting 10 reviews", ["model", "ms"], [[name, 1000 * time] for name, time in times.items()])


if __name__ == "__main__":
    run_sections(accuracy, against_tf_idf, speed, unrated, tiny)
