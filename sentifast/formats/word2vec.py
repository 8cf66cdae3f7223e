"""The text and binary formats of word2vec, which gensim, spaCy and fastText read, and GloVe's text with no header."""

import codecs
import gzip
import io
import os
import re
import warnings
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sentifast.storage import PathOrFile, name_of, reading, writing

_SPACE = re.compile(r"\s", re.ASCII)
_HEADER = re.compile(rb"\s*(\d+)[ \t]+([1-9]\d*)[ \t\r]*(?:\n|$)")
# Only a space or a tab ends a word. The original tool keeps form feeds and the like within words.
_WORD = re.compile(rb"[ \t\r\n]*([^ \t\n]+)[ \t]*")
_NUMBERS = re.compile(rb"([\w.,+\- \t]*)\r?(?:\n|$)")
_FLOAT_BYTES = 4
_GZIP_LEVEL = 6  # the highest takes several times as long to save 1%


def write_word2vec(path: PathOrFile, words: Sequence[str], vectors: ArrayLike, binary: bool = False) -> None:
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


def _is_gzipped(path: PathOrFile) -> bool:
    """An open file is taken as it is: `gzip.open` gives one that has such a name and is already unpacked."""
    return isinstance(path, str | os.PathLike) and name_of(path).lower().endswith(".gz")


@contextmanager
def _create(path: PathOrFile) -> Iterator[Any]:
    with writing(path) as file:
        if _is_gzipped(path):
            with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as packed:
                yield packed
        else:
            yield file


def _content(path: PathOrFile) -> bytes:
    try:
        with reading(path) as file:
            return (gzip.open(file) if _is_gzipped(path) else file).read().removeprefix(codecs.BOM_UTF8)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{name_of(path)} is truncated or damaged ({error})") from error


def read_word2vec(path: PathOrFile, binary: bool | None = None) -> tuple[list[str], np.ndarray]:
    """The words and float32 vectors of a word2vec or GloVe file. By default its first row tells the format."""
    content, name = _content(path), name_of(path)
    try:
        if header := _HEADER.match(content):
            n_words, n_dimensions = map(int, header.groups())
            if binary is None:
                binary = _count_numbers(content, header.end()) != n_dimensions
            words, vectors = (_binary_rows if binary else _text_rows)(content, header.end(), n_dimensions)
            if len(words) != n_words:
                raise ValueError(f"its first line promises {n_words} words, but it holds {len(words)}")
        elif not binary and (n_dimensions := _count_numbers(content, 0)):
            words, vectors = _text_rows(content, 0, n_dimensions)
        else:
            raise ValueError("its first line is neither the numbers of words and of dimensions, nor a word's vector")
        if not np.isfinite(vectors).all():
            raise ValueError("some of its numbers are not finite")
    except ValueError as error:
        raise ValueError(f"{name} is not a whole word2vec {'binary ' if binary else ''}file: {error}") from error
    return _first_of_each(_decoded(words, name), vectors, name)


def _count_numbers(content: bytes, start: int) -> int:
    """How many fields follow the word at `start`, or 0 if they are not text."""
    word = _WORD.match(content, start)
    numbers = word and _NUMBERS.match(content, word.end())
    return len(numbers[1].split()) if numbers else 0


def _text_rows(content: bytes, start: int, n_dimensions: int) -> tuple[list[bytes], np.ndarray]:
    words: list[bytes] = []
    lines = io.BytesIO(content)
    lines.seek(start)

    def numbers() -> Iterator[bytes]:
        for line in lines:
            if line.strip() and (word := _WORD.match(line)):
                words.append(word[1])
                yield line[word.end() :]

    try:
        with warnings.catch_warnings(action="ignore"):  # of a file with no rows
            vectors = np.loadtxt(numbers(), np.float32, comments=None, ndmin=2)
    except ValueError:
        last = words[-1].decode(errors="replace")
        raise ValueError(f"word {len(words):,}, {last[:50]!r}, is not followed by {n_dimensions} numbers") from None
    if words and vectors.shape != (len(words), n_dimensions):
        raise ValueError(f"not every word is followed by {n_dimensions} numbers")
    return words, vectors.reshape(len(words), n_dimensions)


def _binary_rows(content: bytes, position: int, n_dimensions: int) -> tuple[list[bytes], np.ndarray]:
    words, numbers = [], bytearray()
    while (space := content.find(b" ", position)) >= 0:
        words.append(content[position:space].lstrip(b"\n"))
        position = space + 1 + _FLOAT_BYTES * n_dimensions
        numbers += content[space + 1 : position]
    if position > len(content):
        raise ValueError("it ends within a vector")
    return words, np.frombuffer(numbers, "<f4").reshape(len(words), n_dimensions)


def _decoded(words: list[bytes], name: str) -> list[str]:
    """The original tool cuts a long word at a number of bytes, which may fall inside a character."""
    texts = [word.decode(errors="replace") for word in words]
    if broken := [text for text, word in zip(texts, words, strict=True) if text.encode() != word]:
        warnings.warn(f"{name}: {len(broken):,} word(s) are not whole UTF-8, such as {broken[0]!r}", stacklevel=4)
    return texts


def _first_of_each(words: list[str], vectors: np.ndarray, name: str) -> tuple[list[str], np.ndarray]:
    first_rows: dict[str, int] = {}
    repeated = [word for row, word in enumerate(words) if first_rows.setdefault(word, row) != row]
    if not repeated:
        return words, vectors
    warnings.warn(f"{name}: kept the first vector of words that it repeats, such as {repeated[0]!r}", stacklevel=4)
    return list(first_rows), vectors[list(first_rows.values())]
