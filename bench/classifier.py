"""Every figure of the classifier: `python -m bench.classifier [accuracy] [against_tf_idf] [speed] [solver]`."""

import pickle
import tempfile
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import PredefinedSplit, StratifiedKFold, cross_val_score, train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

import sentifast as sf
from bench import data
from bench.common import THREADS, median_seconds, print_table, run_sections
from sentifast.text import encode

classifier = partial(sf.SentimentClassifier, n_threads=THREADS)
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
    print_table("Accuracy with defaults", ["data", "accuracy", "expected calibration error"], rows)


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


def speed() -> None:
    """fastText is given tokens, and its time to predict is the best of its ways: from a file or from a list."""
    import fasttext

    train, test = data.imdb().train, data.imdb().test
    sentence = "the plot was dull but the acting is really great"
    with tempfile.TemporaryDirectory() as folder:
        lines = {}
        for name, half in {"train": train, "test": test}.items():
            lines[name] = [" ".join(tokens) for tokens in encode(half.texts).to_lists()]
            rows = [f"__label__{label} {line}\n" for label, line in zip(half.labels, lines[name], strict=True)]
            order = np.random.default_rng(0).permutation(len(rows))
            Path(folder, name).write_text("".join(rows[row] for row in order), "utf-8")
        settings = {"wordNgrams": 2, "dim": 10, "lr": 0.5, "epoch": 5, "thread": THREADS, "verbose": 0}
        fit_peer = partial(fasttext.train_supervised, f"{folder}/train", **settings)
        fit = partial(classifier().fit, train.texts, train.labels)
        ours, peer = fit(), fit_peer()
        ours.save(f"{folder}/model")
        calls = {
            "fit": fit,
            "fit peer": fit_peer,
            "predict": partial(ours.predict, test.texts),
            "peer file": partial(peer.test, f"{folder}/test"),
            "peer list": partial(peer.predict, lines["test"]),
            "load": partial(sf.load, f"{folder}/model"),
            "pickle": lambda: pickle.loads(pickle.dumps(ours)),
            "one": partial(timeit.timeit, partial(ours.predict, [sentence]), number=10_000),
            "one peer": partial(timeit.timeit, partial(peer.predict, sentence), number=10_000),
            "tiny": partial(classifier().fit, train.texts[::2500], train.labels[::2500]),
            "tiny peer": partial(tf_idf().fit, train.texts[::2500], train.labels[::2500]),
        }
        times = median_seconds(calls, 3)
        peer_accuracy, megabytes = peer.test(f"{folder}/test")[1], Path(folder, "model").stat().st_size / 1e6
    pairs = {
        "fit 25,000 reviews, s": (times["fit"], times["fit peer"]),
        "predict 25,000 reviews, s": (times["predict"], min(times["peer file"], times["peer list"])),
        "predict one sentence, µs": (100 * times["one"], 100 * times["one peer"]),
        "fit 10 reviews, against tf-idf + LinearSVC, ms": (1000 * times["tiny"], 1000 * times["tiny peer"]),
    }
    rows = [[name, a, b, f"{b / a:.1f}x"] for name, (a, b) in pairs.items()]
    print_table(f"Against fastText, which scores {peer_accuracy:.1%}", ["job", "sentifast", "peer", "ratio"], rows)
    print(
        f"\nThe {megabytes:.0f} MB model loads in {times['load']:.3f} s; pickled and back in {times['pickle']:.3f} s."
    )


def solver() -> None:
    """What scikit-learn would spend on the SVM alone. The classifier needs one for each fold, and a final one."""
    from sklearn.preprocessing import normalize

    train = data.imdb().train
    counter = sf.TokenCounter(ngram_range=(1, 3), min_df=4, binary=True, punctuation=True)
    features = normalize(counter.fit_transform(train.texts).astype(float))
    calls = {
        "SentimentClassifier.fit, from raw text": partial(classifier().fit, train.texts, train.labels),
        "one LinearSVC.fit, at a loose tolerance": partial(LinearSVC(tol=0.5).fit, features, train.labels),
    }
    print_table("Seconds", ["call", "seconds"], median_seconds(calls, 3).items())


if __name__ == "__main__":
    run_sections(accuracy, against_tf_idf, speed, solver)
