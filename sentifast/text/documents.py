"""What counts as a collection of documents, and clear errors for what does not."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from itertools import chain, islice
from typing import Any

import numpy as np

from sentifast.missing import is_null
from sentifast.shards.partitioned import is_dask
from sentifast.text._arrow import of_arrow
from sentifast.text._texts import Texts, of_strings

Sequence.register(Texts)
Tokenizer = Callable[[str], Iterable[str]]
SAMPLE_ROWS = 100
SENTENCE_WORDS, SENTENCE_CHARACTERS = 4, 16  # less may be one token, such as a name


def _arrow_texts(documents: Any) -> Texts | None:
    """Views of a column whose strings already lie in Arrow's buffers."""
    if hasattr(documents, "iloc"):  # pandas would copy any other column to export it
        column = documents.iloc[:, 0] if documents.shape[1:] == (1,) else documents
        if column.ndim != 1 or getattr(column.dtype, "storage", None) != "pyarrow":
            return None
        documents = column.array.__arrow_array__()
    if not (hasattr(documents, "__arrow_c_array__") or hasattr(documents, "__arrow_c_stream__")):
        return None
    if str(getattr(documents, "dtype", "")) == "Object":  # polars cannot export it
        return None
    if hasattr(type(documents), "validate"):  # only pyarrow knows the sizes of its buffers
        documents.validate()
    return of_arrow(documents)


def texts_of_rows(documents: Iterable[Any], any_phrase: bool = False) -> Iterable[Any]:
    """Tell the rows of a table, such as `cursor.fetchall()` gives, from lists of tokens by the first few.

    Rows all have the same length, and hold a sentence or are tuples of one cell or of phrases. With
    `any_phrase`, lists count as tuples do once a cell has two words.
    """
    rest = iter(documents)
    sample = list(islice(rest, 1))
    if sample and _is_row(sample[0]):
        sample += islice(rest, SAMPLE_ROWS)
    documents = chain(sample, rest) if rest is documents or not isinstance(documents, Sized) else documents
    if not (sample and all(_is_row(row) and len(row) == len(sample[0]) for row in sample)):
        return documents
    phrases = [cell for row in sample for cell in row if isinstance(cell, str) and len(cell.split()) > 1]
    has_sentence = any(len(cell) >= SENTENCE_CHARACTERS and len(cell.split()) >= SENTENCE_WORDS for cell in phrases)
    is_tuple = not isinstance(sample[0], list | np.ndarray)
    if len(sample[0]) == 1 and (has_sentence or (any_phrase and phrases) or is_tuple):
        cells = (row[0] if _is_row(row) and len(row) == 1 else row for row in documents)
        return list(cells) if isinstance(documents, Sized) else cells
    most_have_phrases = 2 * len(phrases) > len(sample)
    if has_sentence or (most_have_phrases and (is_tuple or (any_phrase and len(sample) > 1))):
        raise ValueError(f"expected one column of texts, but got rows of {len(sample[0])} values; select the column")
    return documents


def _is_row(document: Any) -> bool:
    if isinstance(document, np.ndarray):
        return document.ndim == 1
    return isinstance(document, Sequence) and not isinstance(document, str | bytes | bytearray)


def _python_documents(documents: Any) -> Iterable[Any]:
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
    # Columns of Arrow, pandas, Polars and NumPy hand over Python objects fastest all at once.
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(documents, method):
            return texts_of_rows(getattr(documents, method)())
    return texts_of_rows(documents)


def _in_place(documents: Any) -> Iterable[Any]:
    if isinstance(documents, Texts):
        return documents
    if type(documents) is list:
        return documents if documents and isinstance(documents[0], str) else texts_of_rows(documents)
    if is_dask(documents):  # iterating over one fails once Dask has merged its partitions
        return _in_place(documents.compute())
    texts = _arrow_texts(documents)
    return _python_documents(documents) if texts is None else texts


def _missing_text(row: int, value: Any) -> ValueError:
    return ValueError(f"the text at row {row} is missing ({value}); drop that row, or fill it with ''")


def as_column(documents: Any, keep: bool = False) -> Any:
    """The documents for compiled code: `Texts` if they are all texts at hand, and else an iterable of them.

    With `keep`, a stream is gathered, so that the result can be read twice.
    """
    column = _in_place(documents)
    if keep and not isinstance(column, list | Texts):
        column = list(column)
    if type(column) is list:
        return of_strings(column) or column
    if column is not documents and isinstance(column, Texts) and (missing := column.missing).any():
        raise _missing_text(int(missing.argmax()), None)
    return column


def as_documents(documents: Any) -> Iterable[Any]:
    """An iterable with one text or token list for each row, as Python objects. Rows are checked as they are read."""
    column = _in_place(documents)
    if not isinstance(column, Texts):
        return column
    texts: list[str | None] = list(column[:])
    for row in np.flatnonzero(column.missing).tolist() if column is not documents else ():
        texts[row] = None
    return texts


def fill_missing(documents: Any) -> tuple[Any, np.ndarray]:
    """The documents with an empty text for each missing one, and a mask of those. Arrow strings are not copied."""
    if hasattr(documents, "ids") and hasattr(documents, "lacks_marks"):  # Tokens have none
        return documents, np.zeros(len(documents), bool)
    column = as_column(_in_place(documents), keep=True)
    if isinstance(column, Texts):
        return column, column.missing
    missing = [not isinstance(document, str | list) and is_null(document) for document in column]
    filled = ["" if is_missing else document for document, is_missing in zip(column, missing, strict=True)]
    return filled, np.array(missing, bool)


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
    if is_null(document):
        raise _missing_text(row, document)
    raise TypeError(f"row {row} is of type {type(document).__name__}; expected a text or a list of tokens")


def require_order(documents: Any) -> None:
    """Refuse a set of texts that is to be paired with labels or ratings."""
    if isinstance(documents, set | frozenset):
        raise TypeError("the texts are in a set, which has no order to match their labels or ratings; pass a list")
