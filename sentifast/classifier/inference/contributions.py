"""Split a model's logits among the terms of some texts.

A model with priors is a sum of linear models, each counted as much as the text's length says. So the split is exact.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sentifast.classifier.inference._row_sums import embed_rows, renumber_terms, squared_lengths, term_totals
from sentifast.classifier.inference.model import LinearModel
from sentifast.classifier.inference.term_index import TermRows


class Influence(NamedTuple):
    """One way in which a model's logits reach the result: each text's share times its logits @ `mixing`."""

    shares: np.ndarray
    mixing: np.ndarray


class Contributions(NamedTuple):
    """What one model of a chain adds to each class's logit against the rest, summed over the texts."""

    model: LinearModel
    terms: np.ndarray  # ids, rising
    n_texts: np.ndarray  # that hold each term
    logits: np.ndarray  # (terms, classes)
    baseline: np.ndarray  # by class: what it adds apart from the terms


def against_the_rest(n_scores: int) -> np.ndarray:
    """The matrix that turns logits into each class's less the mean of the others'."""
    if n_scores == 1:
        return np.array([[-1.0, 1.0]])
    return (n_scores * np.eye(n_scores) - 1) / (n_scores - 1)


def contributions(model: LinearModel, texts: Any, n_threads: int) -> list[Contributions]:
    """The contributions of `model`, then those of each prior that has a say. `texts` is read more than once."""
    whole = Influence(np.ones(1), against_the_rest(model.n_scores))
    return list(_split(model, texts, [whole], n_threads))


def _split(model: LinearModel, texts: Any, influences: list[Influence], n_threads: int) -> Iterator[Contributions]:
    scores = model.score(texts, n_threads)
    is_known = scores.is_known
    baseline = np.zeros(influences[0].mixing.shape[1])
    for shares, mixing in influences:
        baseline += (shares * ~is_known).sum() * model.unknown_logits @ mixing
    own = [Influence(shares * is_known, mixing) for shares, mixing in influences]
    borrowed = []
    if prior := model.prior:  # each of its lengths passes on a part of each influence
        by_length = prior.shares(scores.n_tokens)
        for shares, mixing in own:
            baseline += (by_length @ shares) @ prior.biases @ mixing
            for length_shares, prior_mixing in zip(by_length * shares, prior.mixings, strict=True):
                if length_shares.any() and prior_mixing.any():
                    borrowed.append(Influence(length_shares, prior_mixing @ mixing))
        own = [Influence(shares * (prior.own_weights @ by_length), mixing) for shares, mixing in own]
    baseline += sum(shares.sum() * model.bias @ mixing for shares, mixing in own)
    yield Contributions(model, *_by_term(model, model.index.rows(texts, n_threads), own, n_threads), baseline)
    if prior and borrowed:
        yield from _split(prior.model, texts, borrowed, n_threads)


def _by_term(
    model: LinearModel, rows: TermRows, influences: list[Influence], n_threads: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The terms that move the logits, their numbers of texts, and what they add, also through their vectors."""
    terms, n_texts = renumber_terms(rows)  # so that one text costs no pass over the whole model
    rows = replace(rows, n_terms=len(terms))
    weights = model.weights[terms].astype(np.float64)
    lengths = np.sqrt(model.length_floor + squared_lengths(rows, model.scales[terms].astype(np.float32)))
    # A term reaches the logits by its weights, and a word by its vector too. Each route has a factor for each text.
    routes = [(np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0), weights)]
    if embedding := model.embedding:
        plain_words = terms[terms < model.index.n_words]
        row_of_word = embedding.row_of_word[plain_words]
        has_vector = np.flatnonzero(row_of_word >= 0)
        through_vectors = np.zeros_like(weights)
        through_vectors[has_vector] = np.einsum(
            "wk,ck->wc", embedding.vectors[row_of_word[has_vector]], embedding.weights
        )
        routes.append((embed_rows(rows, row_of_word, embedding.vectors, n_threads)[1], through_vectors))

    logits = np.zeros((len(terms), influences[0].mixing.shape[1]))
    for factors, by_score in routes:
        for shares, mixing in influences:
            logits += term_totals(rows, factors * shares)[:, None] * np.einsum("ts,sc->tc", by_score, mixing)
    moves = np.any(logits, axis=1)
    return terms[moves], n_texts[moves], logits[moves]
