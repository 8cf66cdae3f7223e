"""What a classifier says of itself against the truth, when its rows hold copies: `python -m bench.honesty`."""

import re
from collections.abc import Callable
from functools import partial
from itertools import chain

import numpy as np

import sentifast as sf
from bench.common import THREADS, median_seconds, print_table, run_sections
from bench.data import imdb, products
from bench.sets import table
from sentifast.targets import find_copies
from sentifast.text import encode

N_SPLITS, N_TRAIN, MAX_UNSEEN = 3, 2500, 5000
Rows = tuple[list[str], np.ndarray]


def take(rows: Rows, chosen: np.ndarray) -> Rows:
    return [rows[0][row] for row in chosen], rows[1][chosen]


def with_copies(change: Callable[[str], str], rows: Rows) -> Rows:
    return [*rows[0], *map(change, rows[0])], np.tile(rows[1], 2)


def oversampled(rows: Rows) -> Rows:
    """The rare class, drawn again until it is as common as the other."""
    random, counts = np.random.default_rng(0), np.bincount(rows[1])
    extra = random.choice(np.flatnonzero(rows[1] == counts.argmin()), np.ptp(counts))
    return take(rows, random.permutation(np.append(np.arange(len(rows[1])), extra)))


def signed(text: str) -> str:
    return f"{text} Kind regards, customer{len(text) % 97} of shop{len(text) % 89}"


CHANGES = {
    "As it is": lambda rows: rows,
    "Given twice": partial(with_copies, str),
    "With copies in capitals": partial(with_copies, str.upper),
    "With copies after a prefix": partial(with_copies, "Verified purchase: {}".format),
    'With copies that end "Thanks!"': partial(with_copies, "{} Thanks!".format),
    "With copies under varied signatures": partial(with_copies, signed),
    "The rare class oversampled": oversampled,
    "Sorted by label": lambda rows: take(rows, np.argsort(rows[1], kind="stable")),
}


def corpora() -> dict[str, tuple[Rows, str | None]]:
    """Each corpus, and its prior. The ready model has learnt from the product sentences, so none are new to it."""
    sentences, sides, _ = products()
    opinions = take((sentences, (sides == "positive").astype(int)), np.flatnonzero(sides != "none"))
    tweets = table("tweeteval").query("sign != 0")
    return {
        "product sentences": (opinions, None),
        "tweets": ((tweets.text.tolist(), (tweets.sign > 0).to_numpy(int)), "auto"),
        "IMDB reviews": ((imdb().train.texts, imdb().train.labels), "auto"),
    }


def figures() -> None:
    fits = {name: lambda model, rows, change=change: model.fit(*change(rows)) for name, change in CHANGES.items()}
    fits["Given twice, as a stream"] = lambda model, rows: model.fit_stream([rows, rows])
    fits["With vectors trained on the same labels"] = lambda model, rows: model.set_params(
        vectors=sf.SentimentVectors(n_threads=THREADS).fit(*rows)
    ).fit(*rows)
    for title, (corpus, prior) in corpora().items():
        orders = [np.random.default_rng(seed).permutation(len(corpus[1])) for seed in range(N_SPLITS)]
        splits = [(take(corpus, order[:N_TRAIN]), take(corpus, order[N_TRAIN:][:MAX_UNSEEN])) for order in orders]
        lines = []
        for name, fit in fits.items():
            found = []
            for train, (texts, labels) in splits:
                model = fit(sf.SentimentClassifier(prior=prior, n_threads=THREADS), train)
                confidence = model.predict_proba(texts).max(axis=1).mean()
                found.append([model.n_copies_, model.held_out_accuracy_, model.score(texts, labels), confidence])
            n_copies, *shares = np.mean(found, axis=0)
            lines.append([name, f"{n_copies:,.0f}", *(f"{100 * share:.1f}" for share in shares)])
        header = ["the training rows", "copies found", "held-out accuracy", "true accuracy", "mean confidence"]
        print_table(f"{N_TRAIN:,} {title}, mean of {N_SPLITS} splits, prior={prior!r}", header, lines)


def speed() -> None:
    sets = {name: rows for name, (rows, _) in corpora().items()}
    sentences = [re.split(r"(?<=[.!?]) ", review) for review in imdb().train.texts]
    sets["IMDB sentences"] = list(chain(*sentences)), np.repeat(imdb().train.labels, list(map(len, sentences)))
    lines = []
    for name, (texts, labels) in sets.items():
        calls = {
            "copies": partial(find_copies, encode(texts, punctuation=True), THREADS),
            "fit": partial(sf.SentimentClassifier(n_threads=THREADS).fit, texts, labels),
        }
        times = median_seconds(calls, repeats=3)
        lines.append([name, f"{len(texts):,}", *times.values(), f"{times['copies'] / times['fit']:.1%}"])
    print_table("Finding the copies", ["data", "texts", "seconds", "seconds of the whole fit", "share"], lines)


if __name__ == "__main__":
    run_sections(figures, speed)
