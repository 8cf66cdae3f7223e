"""What counts as a collection of documents, and clear errors for what does not."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

Tokenizer = Callable[[str], Iterable[str]]


def as_documents(documents: Any) -> Iterable[Any]:
    """An iterable with one text or token list for each row. Rows are checked as they are read."""
    if type(documents) is list:
        return documents
    if isinstance(documents, str | bytes | os.PathLike):
        raise ValueError("expected a list of texts, but got a single string or path; for one text, write [text]")
    if isinstance(documents, Mapping) or hasattr(documents, "nnz") or not isinstance(documents, Iterable):
        raise TypeError(f"expected texts or lists of tokens, but got a {type(documents).__name__}")
    shape = getattr(documents, "shape", None)
    if shape is not None and len(shape) != 1:
        # Iterating over a table would yield its column names, or take each row of texts for a list of tokens.
        if shape[1:] != (1,):
            raise ValueError(f"expected one column of texts, but got a table of shape {shape}; select the column")
        return np.asarray(documents).ravel().tolist()
    # Columns of Arrow, pandas, Polars and NumPy hand over Python strings fastest all at once.
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(documents, method):
            return getattr(documents, method)()
    return documents


def as_tokens(document: Any, row: int, tokenizer: Tokenizer | None = None) -> Iterable[str]:
    """The tokens of a document that the built-in tokenizer does not read."""
    if isinstance(document, str) and tokenizer is not None:
        tokens = tokenizer(document)
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise TypeError(f"the tokenizer must return a list of str, but gave a {type(tokens).__name__} at row {row}")
        return tokens
    if isinstance(document, bytes | bytearray):
        raise TypeError(f"row {row} is bytes; decode it to str first")
    if isinstance(document, Iterable) and not isinstance(document, Mapping):
        return document
    if document is None or str(document) in ("nan", "<NA>", "NaT"):
        raise ValueError(f"the text at row {row} is missing ({document}); drop that row, or fill it with ''")
    raise TypeError(f"row {row} is of type {type(document).__name__}; expected a text or a list of tokens")


def require_order(documents: Any) -> None:
    """Refuse a set of texts that is to be paired with labels or ratings."""
    if isinstance(documents, set | frozenset):
        raise TypeError("the texts are in a set, which has no order to match their labels or ratings; pass a list")
