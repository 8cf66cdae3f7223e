"""The text and binary formats of word2vec, which gensim, spaCy and fastText read."""

import gzip
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike

from sentifast.storage import StrPath, atomic_write

_SPACE = re.compile(r"\s", re.ASCII)


def write_word2vec(path: StrPath, words: Sequence[str], vectors: ArrayLike, binary: bool = False) -> None:
    """Write word2vec's text or binary format. It ends a word at a space, so spaces in words become underscores."""
    matrix = np.asarray(vectors, dtype="<f4")
    if matrix.ndim != 2 or len(matrix) != len(words):
        raise ValueError(f"{len(words)} words need a matrix with a row each, not one of shape {matrix.shape}")
    names = _word2vec_names(words)
    numbers = b" ".join([b"%.9g"] * matrix.shape[1])  # nine digits bring every float32 back exactly
    with _create(path) as file:
        file.write(b"%d %d\n" % matrix.shape)
        file.writelines(
            b"%b %b\n" % (name.encode(), row.tobytes() if binary else numbers % tuple(row.tolist()))
            for name, row in zip(names, matrix, strict=True)
        )


def _word2vec_names(words: Sequence[str]) -> Sequence[str]:
    if not all(words):
        raise ValueError("the word2vec format cannot hold an empty word")
    if not _SPACE.search("".join(words)):
        return words
    names = [_SPACE.sub("_", word) for word in words]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise ValueError(f"the word2vec format cannot hold spaces, and with underscores {count} words become {name!r}")
    example = next(word for word in words if _SPACE.search(word))
    warnings.warn(f"the word2vec format cannot hold spaces: words like {example!r} get underscores", stacklevel=4)
    return names


@contextmanager
def _create(path: StrPath) -> Iterator[Any]:
    with atomic_write(path) as file:
        if str(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                yield packed
        else:
            yield file


def read_word2vec(path: StrPath, binary: bool | None = None) -> tuple[list[str], np.ndarray]:
    """The words and float32 vectors of a word2vec file, gzipped or not. By default its first row tells the format."""
    file: IO[bytes] | gzip.GzipFile
    with gzip.open(path) if str(path).lower().endswith(".gz") else open(path, "rb") as file:
        header, body = file.readline(100), file.read()
    try:
        if not (shape := re.fullmatch(r"\s*(\d+)\s+([1-9]\d*)\s*", header.decode("utf-8-sig"))):
            raise ValueError("its first line must give the numbers of words and of dimensions")
        n_words, n_dimensions = map(int, shape.groups())
        if binary is None:
            first_row = re.match(rb"\s*\S+[ \t]+([\w.,+\- \t]*)\r?(\n|$)", body)
            binary = not first_row or len(first_row[1].split()) != n_dimensions
        words, vectors = (_binary_rows if binary else _text_rows)(body, n_dimensions)
        if len(words) != n_words:
            raise ValueError(f"its first line promises {n_words} words, but it holds {len(words)}")
        if not np.isfinite(vectors).all():
            raise ValueError("some of its numbers are not finite")
        return [word.decode() for word in words], vectors
    except ValueError as error:
        raise ValueError(f"{path} is not a whole word2vec {'binary ' if binary else ''}file: {error}") from error


def _text_rows(body: bytes, n_dimensions: int) -> tuple[list[bytes], np.ndarray]:
    rows = [line.split(None, 1) for line in body.splitlines() if line.strip()]
    if not rows:
        return [], np.empty((0, n_dimensions), np.float32)
    vectors = np.loadtxt((row[-1].decode() for row in rows), np.float32, comments=None, ndmin=2)
    if vectors.shape[1] != n_dimensions:
        raise ValueError(f"its first line promises {n_dimensions} dimensions, but its rows have {vectors.shape[1]}")
    return [row[0] for row in rows], vectors


def _binary_rows(body: bytes, n_dimensions: int) -> tuple[list[bytes], np.ndarray]:
    words, numbers, position = [], bytearray(), 0
    while (space := body.find(b" ", position)) >= 0:
        words.append(body[position:space].lstrip(b"\n"))
        position = space + 1 + 4 * n_dimensions
        numbers += body[space + 1 : position]
    if position > len(body):
        raise ValueError("it ends within a vector")
    return words, np.frombuffer(numbers, "<f4").reshape(len(words), n_dimensions)
