"""Split a linear model's logits among the terms of some texts."""

from typing import NamedTuple

import numpy as np

from sentifast.classifier._rows import Rows
from sentifast.classifier.model import LinearModel
from sentifast.classifier.training import inverse_root
from sentifast.text import Tokens


class Contributions(NamedTuple):
    terms: np.ndarray  # ids, rising
    n_texts: np.ndarray  # that hold each
    logits: np.ndarray  # (terms, classes), summed over the texts


def against_the_rest(logits: np.ndarray) -> np.ndarray:
    """Each class's logit less the mean of the others'. A lone column is the second class's against the first's."""
    n_scores = logits.shape[-1]
    if n_scores == 1:
        return logits * [-1, 1]
    return (logits - logits.mean(axis=-1, keepdims=True)) * (n_scores / (n_scores - 1))


def contributions(model: LinearModel, tokens: Tokens, n_threads: int) -> Contributions:
    """A word's part includes what it adds through its vector."""
    rows = Rows(model.index.find(tokens, n_threads), tokens.offsets, len(model.terms), n_threads)
    numbers = np.arange(len(tokens))
    lengths = np.empty(len(tokens), np.float32)
    rows.dot(numbers, model.terms[:, -1], True, lengths)
    factors = inverse_root(lengths), rows.embed(model.row_of_word, model.vectors, n_threads)[1]
    if len(tokens) == 1:  # spares a pass over every term of the model
        terms, emphasis = rows.row(0)
        order = np.argsort(terms)
        terms, totals = terms[order], np.column_stack([np.outer(emphasis[order], factors), np.ones(len(terms))])
    else:
        totals = np.zeros((len(model.terms), 3), np.float32)
        for column, factor in enumerate(factors):
            rows.tally(numbers, np.full(len(tokens), column), factor, True, totals)
        terms = np.flatnonzero(totals[:, 2])
        totals = totals[terms] * [1, 1, 0.5]
    logits = totals[:, :1] * model.terms[terms, :-1]
    vector_rows = model.row_of_word[terms[: terms.searchsorted(len(model.row_of_word))]]
    words = np.flatnonzero(vector_rows >= 0)
    through_vectors = np.einsum("wk,ck->wc", model.vectors[vector_rows[words]], model.vector_weights)
    logits[words] += totals[words, 1:2] * through_vectors
    return Contributions(terms, totals[:, 2].astype(np.int64), against_the_rest(logits))
