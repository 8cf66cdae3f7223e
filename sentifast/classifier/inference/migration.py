"""Bring a predictor's state from format 1 to the present one."""

from typing import Any

import numpy as np

from sentifast.classifier.inference.term_index import EMPHASIS_UNIT
from sentifast.text import ENGLISH, Language

# Format 1 gave each word a role, and had one curve of emphasis for every model.
NEGATION, CONTRAST, MARK = 1, 2, 3
CURVE = np.round(100 + 150 * np.exp(-np.arange(512) / 80)) / EMPHASIS_UNIT


def _language(words: list[str], roles: np.ndarray, reach: int) -> Language:
    if roles.shape != (len(words),):
        raise ValueError("the classifier needs a role for each word")

    def having(*wanted: int) -> list[str]:
        return [words[word] for word in np.flatnonzero(np.isin(roles, wanted)).tolist()]

    return Language(
        negations=having(NEGATION),
        clause_marks=having(CONTRAST, MARK),
        sentence_marks=(),
        negation_reach=reach,
        respell=False,
        function_words=[*ENGLISH.function_words, *ENGLISH.stop_words, *ENGLISH.light_words],  # only for top terms
    )


def from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    """A state that predicts what the old one did."""
    index = {name: state[name] for name in ("words", "prefixes", "last_words", "max_length", "punctuation")}
    index["language"] = _language(state["words"], state["roles"], state["negation_scope"]).state()
    index["curve"], index["dictionary"] = CURVE, False
    embedding = {"row_of_word": state["row_of_word"], "vectors": state["vectors"], "weights": state["vector_weights"]}
    model = {
        "index": index,
        "weights": state["terms"][:, :-1],
        "scales": state["terms"][:, -1],
        "bias": state["bias"],
        "unknown_logits": state["prior"],
        "embedding": embedding if state["vectors"].size else None,
        "prior": None,
    }
    unchanged = {name: state[name] for name in ("classes", "positive", "negative", "own_tokenizer")}
    return {**unchanged, "model": model, "threshold": None, "fingerprints": np.empty(0, np.uint32)}
