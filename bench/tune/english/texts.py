"""The texts that the ready model learns from. None is from an evaluation set, or from IMDB's labelled halves."""

import random
import re
import tarfile
from collections import Counter
from functools import cache

import pandas as pd

from bench import data
from bench.common import data_folder

NEGATIVE, NEUTRAL, POSITIVE = range(3)
SIDES = {"negative": NEGATIVE, "neutral": NEUTRAL, "none": NEUTRAL, "positive": POSITIVE}
SIDE_OF_STARS = {1: NEGATIVE, 2: NEGATIVE, 3: NEUTRAL, 4: POSITIVE, 5: POSITIVE}

# These choose the teacher's texts. They do not use the library's tokenizer, so that its cache outlives a change there.
WORD = re.compile(r"[A-Za-z]+(?:'[a-z]+)?")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?:<br />)+")
SENTENCE_WORDS = range(3, 19)
MIN_WORD_COUNT = 5
USES_OF_A_WORD = 5


def _table(name: str) -> pd.DataFrame:
    return pd.read_csv(data_folder() / f"{name}.csv.gz", keep_default_na=False)


@cache
def labelled(name: str) -> pd.DataFrame:
    """The columns `text` and `side` of a set that people labelled. The side is -1 where their label has none."""
    table = _table(name if name == "product_sentences" else f"train/{name}")
    table["side"] = table.label.map(SIDE_OF_STARS if name == "cebab" else SIDES).fillna(-1).astype(int)
    return table


@cache
def wordnet_file(name: str) -> str:
    with tarfile.open(data_folder() / "wordnet-3.0.tar.gz") as archive:
        return archive.extractfile(f"wordnet/{name}").read().decode("latin-1")


def wordnet_examples() -> list[str]:
    files = (wordnet_file(f"data.{part}") for part in ("adj", "adv", "verb", "noun"))
    examples = (example for file in files for example in re.findall(r'"([^"\n]+)"', file))
    return list(dict.fromkeys(example for example in examples if len(example.split()) <= SENTENCE_WORDS.stop))


def reviews() -> list[str]:
    return list(data.imdb().unrated)


@cache
def review_sentences() -> list[str]:
    sentences = list(dict.fromkeys(part.strip() for review in reviews() for part in SENTENCE_END.split(review)))
    random.Random(0).shuffle(sentences)
    return [sentence for sentence in sentences if sentence]


@cache
def word_counts() -> Counter[str]:
    """How often each word is written in lower case, which leaves out names."""
    texts = [*review_sentences(), *wordnet_examples()]
    for name in ("goemotions", "dynasent_yelp", "product_sentences"):
        texts += labelled(name).text.tolist()
    return Counter(word for text in texts for word in WORD.findall(text) if word.islower())


def words() -> list[str]:
    """Common words, and all of WordNet's adjectives and adverbs."""
    listed = re.findall(r"^([a-z]+) ", wordnet_file("index.adj") + wordnet_file("index.adv"), re.MULTILINE)
    common = [word for word, count in word_counts().most_common() if count >= MIN_WORD_COUNT]
    return list(dict.fromkeys([*common, *listed]))


def covering_sentences() -> list[str]:
    """Short sentences of the reviews, each of which holds a word that those before it show too seldom."""
    counts, uses, chosen = word_counts(), Counter(), []
    for sentence in review_sentences():
        own = WORD.findall(sentence)
        if len(own) in SENTENCE_WORDS and any(
            counts[word] >= 2 * MIN_WORD_COUNT and uses[word] < USES_OF_A_WORD * counts[word] ** 0.25 / 2
            for word in own
        ):
            uses.update(own)
            chosen.append(sentence)
    return chosen


@cache
def for_the_teacher() -> dict[str, list[str]]:
    return {
        "dynasent_yelp": labelled("dynasent_yelp").text.tolist(),
        "product_sentences": labelled("product_sentences").text.tolist(),
        "words": words(),
        "wordnet_examples": wordnet_examples(),
        "goemotions": labelled("goemotions").text.tolist(),
        "review_sentences": covering_sentences(),
    }
