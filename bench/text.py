"""Counting, lexicon scores and Arrow input: `python -m bench.text [speed] [score] [arrow] [huge]`."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
from sklearn.feature_extraction.text import CountVectorizer
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import sentifast as sf
from bench import data, sets
from bench.common import THREADS, median_seconds, print_table, run_sections, seconds
from sentifast.text import encode

VADER_SCALE = 4
LATIN = "abcdefghijklmnopqrstuvwxyz"


def respell(texts: list[str], letters: str) -> list[str]:
    """The same words and frequencies in another script."""
    table = str.maketrans(LATIN + LATIN.upper(), letters + letters.upper())
    return [text.replace("<br />", " ").translate(table) for text in texts]


def compare(name: str, ours: Callable[[], object], peer: Callable[[], object], repeats: int = 3) -> list[object]:
    times = median_seconds({"ours": ours, "peer": peer}, repeats)
    return [name, times["ours"], times["peer"], f"{times['peer'] / times['ours']:.2f}x"]


def speed() -> None:
    reviews = data.imdb().train.texts + data.imdb().unrated
    some = reviews[::15]
    chinese = [text.replace(" ", "") for text in respell(some[:1000], "".join(map(chr, range(0x4E00, 0x4E1A))))]
    jobs = {
        "75,000 reviews": (reviews, {}, {}),
        "5,000 reviews, 1–2-grams": (some, {"ngram_range": (1, 2)}, {}),
        "5,000 reviews in Cyrillic": (respell(some, "абцдефгхийклмнопярстувшжыз"), {}, {}),
        "1,000 reviews in Han, by character": (chinese, {}, {"analyzer": "char"}),
        "5,000 lists of tokens": (encode(some).to_lists(), {}, {"analyzer": list}),
        "10,000 sentences": (data.subjectivity()[0], {}, {}),
        "10 sentences": (data.subjectivity()[0][:10], {}, {}),
    }
    rows = []
    for name, (texts, settings, peer_settings) in jobs.items():
        ours = partial(sf.TokenCounter(**settings, n_threads=THREADS).fit_transform, texts)
        peer = partial(CountVectorizer(**settings, **peer_settings).fit_transform, texts)
        rows.append(compare(name, ours, peer))
    print_table("Tokenise and count, seconds", ["input", "TokenCounter", "CountVectorizer", "ratio"], rows)


def score() -> None:
    """Both use VADER's words, so only the reading differs."""
    vader = SentimentIntensityAnalyzer()
    lexicon = sf.Lexicon({word: valence / VADER_SCALE for word, valence in vader.lexicon.items()})
    tweets, signs = sets.texts_and_signs("tweeteval")
    sentences, sentence_signs = sets.texts_and_signs("sst")

    def ours(batches: list[list[str]]) -> list[float]:
        return [lexicon.score(batch) for batch in batches][-1]

    def peer(batches: list[list[str]]) -> list[float]:
        return [[vader.polarity_scores(text)["compound"] for text in batch] for batch in batches][-1]

    jobs = {
        f"{len(sentences):,} sentences, one a call": [[sentence] for sentence in sentences],
        f"{len(sentences):,} sentences": [sentences],
        f"{len(tweets):,} tweets": [tweets],
        "500 reviews": [data.imdb().train.texts[::50]],
    }
    ours([tweets])  # binds the lexicon to its language, as VADER's constructor has read its own
    rows = [compare(name, partial(ours, batches), partial(peer, batches)) for name, batches in jobs.items()]
    print_table("Score with a lexicon, seconds", ["input", "Lexicon.score", "VADER", "ratio"], rows)
    rows = [
        [name, sets.two_way(truth, ours([texts])), sets.two_way(truth, np.array(peer([texts])))]
        for name, texts, truth in (("sentences", sentences, sentence_signs), ("tweets", tweets, signs))
    ]
    print_table("Balanced accuracy of the sign, percent", ["input", "Lexicon.score", "VADER"], rows)


def arrow() -> None:
    """The strings of the lists are made afresh, as a file's would be."""
    corpora = {"reviews": data.imdb().train.texts, "tweets": sets.texts_and_signs("tweeteval")[0] * 20}
    calls = {"encode": partial(encode, n_threads=THREADS), "predict": sf.english().predict}
    rows = []
    for name, texts in corpora.items():
        column = pa.array(texts)
        texts = column.to_pylist()
        for call_name, call in calls.items():
            rows.append(
                compare(f"{call_name}, {len(texts):,} {name}", partial(call, column), partial(call, texts), repeats=7)
            )
    print_table("An Arrow column against a list of str, seconds", ["call", "Arrow", "list", "ratio"], rows)


def huge() -> None:
    units = {
        "prose": "A fine film, isn't it? ",
        "one token": "a",
        "accents": "e\u0301",
        "open tags": "<a ",
        "Han": "好",
    }
    rows = []
    for name, unit in units.items():
        texts = ([unit * (size // len(unit.encode()))] for size in (10**7, 10**8))
        rows.append([name, *(seconds(partial(encode, text)) for text in texts)])
    print_table("Tokenise one text, seconds", ["text", "10 MB", "100 MB"], rows)


if __name__ == "__main__":
    run_sections(speed, score, arrow, huge)
