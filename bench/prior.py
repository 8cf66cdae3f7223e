"""What the ready model adds as a prior: `python -m bench.prior [few_labels] [unrelated] [short_texts]`."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.model_selection import train_test_split

import sentifast as sf
from bench import data
from bench.common import THREADS, print_table, run_sections
from bench.sets import table, texts_and_signs, three_way

SETS = ("sst", "tweeteval", "restaurants", "alexa")
SIZES = (10, 50, 200, 1000)
N_DRAWS = 5
MAX_SCORED = 3000

classifier = partial(sf.SentimentClassifier, n_threads=THREADS)


def halves(name: str) -> tuple[list[str], list[str], np.ndarray, np.ndarray]:
    """Texts to draw labels from and texts to score, then their signs. A set with no splits is halved, less repeats."""
    if "split" not in table(name):
        rows = table(name).drop_duplicates("text")
        return train_test_split(rows.text.tolist(), rows.sign.to_numpy(int), test_size=0.5, random_state=0)
    (train, train_signs), (test, test_signs) = texts_and_signs(name, test=False), texts_and_signs(name)
    step = len(test) // MAX_SCORED + 1
    return train, test[::step], train_signs, test_signs[::step]


def draws(texts: list[str], labels: np.ndarray, size: int) -> Iterator[tuple[list[str], np.ndarray]]:
    """Random samples, of those that hold every class."""
    rng, n_drawn = np.random.default_rng(size), 0
    while n_drawn < (N_DRAWS if size < len(texts) else 1):
        rows = rng.permutation(len(texts))[:size]
        if set(labels[rows]) == set(labels):
            n_drawn += 1
            yield [texts[row] for row in rows], labels[rows]


def few_labels() -> None:
    sets = [halves(name) for name in SETS]

    def cell(size: int, **parameters: object) -> str:
        scores = []
        for train, test, train_signs, signs in sets:
            for sample in draws(train, train_signs, size):
                predicted = classifier(**parameters).fit(*sample).predict(test)
                scores.append((three_way(signs, predicted), 100 * np.mean(predicted == signs)))
        return "{:.1f} / {:.1f}".format(*np.mean(scores, axis=0))

    ready = [(signs, sf.english().predict_proba(test).argmax(axis=1) - 1) for _, test, _, signs in sets]
    alone = "{:.1f} / {:.1f}".format(*np.mean([(three_way(*one), 100 * np.mean(np.equal(*one))) for one in ready], 0))
    variants = {"defaults": {}, 'class_weight="balanced"': {"class_weight": "balanced"}, "prior=None": {"prior": None}}
    rows = [
        [name, "" if options else alone, *(cell(size, **options) for size in SIZES)]
        for name, options in variants.items()
    ]
    print_table(f"Macro-F1 / accuracy, as means of {', '.join(SETS)}", ["labels", "0", *map(str, SIZES)], rows)


def unrelated() -> None:
    sets = {name: halves(f"tweets_{name.lower()}") for name in ("Spanish", "German")}
    sets["Subjectivity"] = train_test_split(*data.subjectivity(), random_state=0)
    sizes, rows = (50, 200, 10_000), []
    for name, (train, test, train_labels, labels) in sets.items():
        rows.append([name])
        for size in sizes:
            samples = list(draws(train, train_labels, size))
            scores = [
                [classifier(prior=prior).fit(*one).score(test, labels) for prior in ("auto", None)] for one in samples
            ]
            rows[-1].append("{:.1f} / {:.1f}".format(*100 * np.mean(scores, axis=0)))
    print_table("Accuracy with defaults / with prior=None", ["labels", "50", "200", "all"], rows)


def short_texts() -> None:
    """A model of IMDB's reviews, on the sentences and tweets that are not neutral."""
    train, rows = data.imdb().train, []
    for prior in ("auto", None):
        model = classifier(prior=prior).fit(train.texts, train.labels)
        rows.append([repr(prior)])
        for texts, signs in map(texts_and_signs, SETS[:3]):
            margins = (model.decision_function(texts) * signs)[signs != 0]
            rows[-1].append(f"{np.mean(margins > 0):.1%} / {np.mean(margins < -np.log(9)):.1%}")
    print_table("Right / wrong with a confidence above 90%", ["prior", *SETS[:3]], rows)


if __name__ == "__main__":
    run_sections(few_labels, unrelated, short_texts)
