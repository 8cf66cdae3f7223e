"""The tokenizer and counter against scikit-learn's: `python -m bench.text [speed] [huge]`."""

from functools import partial

from sklearn.feature_extraction.text import CountVectorizer

import sentifast as sf
from bench import data
from bench.common import THREADS, median_seconds, print_table, run_sections, seconds
from sentifast.text import encode

LATIN = "abcdefghijklmnopqrstuvwxyz"


def respell(texts: list[str], letters: str) -> list[str]:
    """The same words and frequencies in another script."""
    table = str.maketrans(LATIN + LATIN.upper(), letters + letters.upper())
    return [text.replace("<br />", " ").translate(table) for text in texts]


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
        ours_time = median_seconds({"ours": ours})["ours"]
        peer_time = median_seconds({"peer": peer}, 5 if len(texts) < 100 else 1)["peer"]
        rows.append([name, ours_time, peer_time, f"{peer_time / ours_time:.1f}x"])
    print_table("Tokenise and count, seconds", ["input", "TokenCounter", "CountVectorizer", "ratio"], rows)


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
    run_sections(speed, huge)
