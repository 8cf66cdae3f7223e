"""Choose the ready model's words and phrases, and describe each to the student."""

import string

import numpy as np
from scipy import sparse

from bench.tune.english import texts, words, written
from bench.tune.english.student import LOG_SCALE, Terms
from sentifast.classifier.inference import FLAT_CURVE, TermIndex
from sentifast.text import ENGLISH, Reader, encode

# "An Italian" must read as "a German" does, and a phrase for a disability as one word that has no weight.
# A handle or a link is read as a mark, since it does not show that a text is English.
LANGUAGE = ENGLISH.replace(
    spellings={**ENGLISH.spellings, "an": "a", "<user>": "@", "<url>": "@"},
    idioms={**ENGLISH.idioms, **dict.fromkeys(written.terms("identity", "phrases"), "disabled")},
    negation_reach=4,
    before_but=0.4,
    after_but=1.3,
)
LEAST_TEXTS = 8  # that share a phrase, or a word that no dictionary has, so that the model quotes nobody
# Penalties on a term's own polarity, opinion and log scale.
WORD_PENALTIES = (1.5, 1.5, 5.0)
PHRASE_PENALTIES = (1.5, 1.5, np.inf)


def vocabulary(corpus: list[str]) -> list[str]:
    """English words, names, marks and emoji. Elongations and other languages' words stay unknown."""
    tokens = encode(corpus, punctuation=True)
    counts = dict(zip(tokens.words, np.bincount(tokens.counts().indices).tolist(), strict=True))
    lemmas = {lemma.lower(): 1.0 for lemma in words.wordnet_lemmas()}
    chosen = {word for word, count in counts.items() if count >= LEAST_TEXTS and not _is_elongated(word)}
    chosen |= {word for word, count in counts.items() if count > 1 and words.look_up(lemmas, word)}
    chosen |= set(texts.for_the_teacher()["words"]) & lemmas.keys()
    listed = [*written.polarities(), *written.terms("identity", "words"), *written.terms("identity", "names")]
    chosen |= set(encode([*listed, string.punctuation], punctuation=True).words)
    chosen -= set(written.terms("foreign", "words"))
    # An emoji with no label of its own is better read as the word that stands in for it.
    chosen -= LANGUAGE.stand_ins.keys() - set(listed)
    return sorted(word for word in chosen if word.isascii() or word in written.polarities())


def _is_elongated(word: str) -> bool:
    return any(letter * 3 in word for letter in string.ascii_lowercase)


def rows_of(index: TermIndex, corpus: list[str]) -> sparse.csr_array:
    data, terms, offsets = index.rows(corpus).csr()
    return sparse.csr_array((data, terms, offsets.astype(np.int32)), shape=(len(corpus), len(index)))


def choose_index(short_texts: list[str], reviews: list[str]) -> TermIndex:
    """Phrases come from the short texts, and hold no word of identity."""
    known = vocabulary([*short_texts, *reviews])
    distinct = list(dict.fromkeys(short_texts))
    read = Reader(LANGUAGE, known).read(distinct).tokens
    index, _ = TermIndex.learn(read, [LEAST_TEXTS, LEAST_TEXTS], LANGUAGE, 1, FLAT_CURVE)
    ids = np.arange(len(index))
    is_word = (ids < index.n_words) | index.is_negated(ids)
    is_shared = np.bincount(rows_of(index, distinct).indices, minlength=len(index)) >= LEAST_TEXTS
    has_identity = np.append(is_identity(index), False)[index.word_ids(ids)].any(axis=1)
    return index.pruned(is_word | (is_shared & ~has_identity))[0]


def is_identity(index: TermIndex) -> np.ndarray:
    identity = words.identity_words()
    return np.array([word in identity for word in index.ngrams.vocabulary.words])


def word_features(word: str) -> list[float]:
    label = words.look_up(written.polarities(), word, np.nan)
    spin = words.look_up(words.spin_polarities(), word)
    spin = np.sign(spin) * np.sqrt(abs(spin))
    taught = words.look_up(words.teacher_polarities(), word, np.zeros(5))
    stars = words.look_up(words.star_polarities(), word, np.zeros(5))
    guesses = np.array([*taught, *stars, min(spin, 0), max(spin, 0)])
    is_labelled, label = not np.isnan(label), np.nan_to_num(label)
    rarity = 1 / np.sqrt(1 + texts.word_counts()[word] / 100)
    labels = np.array([min(label, 0), max(label, 0)])
    is_untaught = not taught.any()  # an emoji, for which the label must do the teachers' part too
    return [1, rarity, *labels, *(labels * is_untaught), *(guesses * is_labelled), *(guesses * (not is_labelled))]


def describe(index: TermIndex) -> Terms:
    """Plain words, phrases and negated words each have their own columns of features."""
    n_words, n_plain = index.n_words, len(index.ngrams)
    spellings = index.ngrams.vocabulary.words[:]
    by_word = np.array([word_features(word) for word in spellings], np.float32)
    labels = np.array([written.polarities().get(name, 0) for name in index.names(np.arange(n_words, n_plain))])
    by_phrase = np.column_stack([labels.clip(max=0), labels.clip(min=0)])
    features = sparse.block_diag([by_word, by_phrase, by_word], "csr", np.float32).toarray()

    penalties = np.tile(WORD_PENALTIES, (len(index), 1))
    penalties[n_words:n_plain] = PHRASE_PENALTIES
    is_counted = np.isfinite(penalties[:, LOG_SCALE])
    # Degree words act through the emphasis of the next word, and must add nothing of their own. Nor must a year.
    is_degree = np.isin(spellings, list(LANGUAGE.degree_words))
    is_number = np.array([word[0].isdigit() and "/" not in word for word in spellings])
    is_silent = np.flatnonzero(is_identity(index) | is_degree | is_number)
    for ids in (is_silent, n_plain + is_silent):
        features[ids], penalties[ids], is_counted[ids] = 0, np.inf, False
    return Terms(features, penalties, is_counted)
