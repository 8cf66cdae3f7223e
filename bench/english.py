"""The ready English model beside VADER, TextBlob and its teacher: accuracy, speed and start-up time."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial

import numpy as np
from textblob import TextBlob
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import sentifast as sf
from bench import data, sets
from bench.common import THREADS, median_seconds, print_table, run_sections
from bench.tune.english import teacher

VADER_NEUTRAL = 0.05  # its authors' threshold, used for TextBlob too
TEACHER_ROWS = 800  # of each set
SENTENCE = "The room was lovely but the staff were not very helpful."
Judge = Callable[[list[str]], tuple[np.ndarray, np.ndarray]]  # scores, and -1, 0 or 1 for each text


def ours(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    result = sf.analyze(texts)
    return result.score, np.array([sets.SIGNS.get(label, 2) for label in result.label])


def by_score(score: Callable[[str], float], texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    scores = np.array([score(text) for text in texts])
    return scores, np.sign(scores) * (np.abs(scores) >= VADER_NEUTRAL)


def distilbert(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    odds = teacher.read(texts)[:, 0].astype(float)
    return odds, np.sign(odds)


def _accuracy_rows(name: str, judge: Judge, n_rows: int | None = None) -> list[list[object]]:
    scores = []
    for texts, signs in map(sets.texts_and_signs, sets.SETS):
        rows = np.random.default_rng(0).permutation(len(texts))[:n_rows]
        score, predicted = judge([texts[row] for row in rows])
        scores.append((sets.two_way(signs[rows], score), sets.three_way(signs[rows], predicted)))
    return [[name, *(f"{value:.1f}" for value in (*column, column.mean()))] for column in np.array(scores).T]


def accuracy() -> None:
    vader = SentimentIntensityAnalyzer()
    results = [
        _accuracy_rows("sentifast", ours),
        _accuracy_rows("VADER", partial(by_score, lambda text: vader.polarity_scores(text)["compound"])),
        _accuracy_rows("TextBlob", partial(by_score, lambda text: TextBlob(text).polarity)),
        _accuracy_rows(f"sentifast, {TEACHER_ROWS} rows", ours, TEACHER_ROWS),
        _accuracy_rows("DistilBERT, the same rows", distilbert, TEACHER_ROWS),
    ]
    for title, rows in zip(("Two-way", "Three-way"), zip(*results, strict=True), strict=True):
        print_table(title, ["", *sets.SETS, "mean"], rows)


def other_texts() -> None:
    test = data.imdb().test
    rows = [["IMDB test, two-way", sets.two_way(2 * test.labels - 1, sf.analyze(test.texts).score)]]
    for name in ("tweeteval", "tweets_spanish", "tweets_german"):
        labels = sf.analyze(sets.texts_and_signs(name)[0]).label
        rows.append([f"{name}, texts with no label", 100 * np.mean([label is None for label in labels])])
    print_table("Long reviews and other languages", ["", "percent"], rows)


def speed() -> None:
    vader, tweets, repeats = SentimentIntensityAnalyzer(), sets.texts_and_signs("tweeteval")[0], range(2000)
    jobs = {
        f"{len(tweets):,} tweets": (
            lambda: sf.analyze(tweets, n_threads=THREADS),
            lambda: [vader.polarity_scores(tweet) for tweet in tweets],
        ),
        f"one sentence, {len(repeats):,} times": (
            lambda: [sf.analyze(SENTENCE) for _ in repeats],
            lambda: [vader.polarity_scores(SENTENCE) for _ in repeats],
        ),
    }
    rows = []
    for name, (our_call, their_call) in jobs.items():
        our_call()
        times = median_seconds({"ours": our_call, "theirs": their_call})
        rows.append([name, 1e3 * times["ours"], 1e3 * times["theirs"], times["theirs"] / times["ours"]])
    print_table("Against VADER", ["job", "sentifast ms", "VADER ms", "ratio"], rows)

    programs = {"analyze": f"import sentifast; sentifast.analyze({SENTENCE!r})", "numpy": "import numpy"}
    calls = {name: partial(subprocess.run, [sys.executable, "-c", code], check=True) for name, code in programs.items()}
    times = median_seconds(calls, repeats=7)
    row = [times["analyze"], times["numpy"], times["analyze"] / times["numpy"]]
    print_table("A fresh process", ["one text analysed, s", "import numpy, s", "ratio"], [row])


if __name__ == "__main__":
    run_sections(accuracy, other_texts, speed)
