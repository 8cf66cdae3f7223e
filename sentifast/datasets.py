"""The Large Movie Review Dataset (Maas, Daly, Pham, Huang, Ng and Potts, 2011), from the user's own copy."""

import gzip
import os
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

_PARTS = ("train/neg", "train/pos", "test/neg", "test/pos", "train/unsup")
_REVIEW_NAME = re.compile(rf"(?:^|/)({'|'.join(_PARTS)})/(\d+)_(\d+)\.txt$")
_TAR_BLOCK = 512


@dataclass(frozen=True, eq=False)
class Reviews:
    """Texts with their star ratings (1 to 10) and labels (0 negative, 1 positive)."""

    texts: list[str] = field(repr=False)
    ratings: np.ndarray
    labels: np.ndarray


@dataclass(frozen=True, eq=False)
class Imdb:
    train: Reviews
    test: Reviews
    unrated: list[str] = field(repr=False)


def load_imdb(path: str | os.PathLike[str]) -> Imdb:
    """Read `aclImdb_v1.tar.gz` or its unpacked folder.

    Each split holds its negative reviews and then its positive ones, by review number: shuffle before slicing.
    """
    path = Path(path).expanduser()
    parts: dict[str, list[tuple[int, int, str]]] = {part: [] for part in _PARTS}
    for name, content in _folder_files(path) if path.is_dir() else _archive_files(path):
        if match := _REVIEW_NAME.search(name):
            parts[match[1]].append((int(match[2]), int(match[3]), content.decode()))
    for part, reviews in parts.items():
        if not reviews and part != "train/unsup":
            raise ValueError(f"{path} is not the IMDB data set (aclImdb): it has no reviews in {part}")
        reviews.sort()

    def split(name: str) -> Reviews:
        negative, positive = parts[f"{name}/neg"], parts[f"{name}/pos"]
        _, ratings, texts = zip(*negative, *positive, strict=True)
        return Reviews(list(texts), np.array(ratings), np.repeat([0, 1], [len(negative), len(positive)]))

    return Imdb(split("train"), split("test"), [text for _, _, text in parts["train/unsup"]])


def _folder_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    root = folder / "aclImdb" if (folder / "aclImdb").is_dir() else folder
    for part in _PARTS:
        for name in os.listdir(root / part) if (root / part).is_dir() else ():
            with open(f"{root}/{part}/{name}", "rb", buffering=0) as file:
                yield f"{part}/{name}", file.read()


def _archive_files(path: Path) -> Iterator[tuple[str, bytes]]:
    """Only a header's name and size are read, since `tarfile` spends most of its time on the other fields."""
    with gzip.open(path) if path.suffix.lower() in (".gz", ".tgz") else open(path, "rb") as archive:
        try:
            while name := (header := archive.read(_TAR_BLOCK))[:100].partition(b"\0")[0]:
                size = int(header[124:136].strip(b" \0"), 8)
                if header[257:262] != b"ustar" or size < 0:
                    raise ValueError("no tar header")
                yield name.decode(errors="replace"), archive.read(size + -size % _TAR_BLOCK)[:size]
            if len(header) < _TAR_BLOCK:
                raise EOFError("it ends early")
        except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise ValueError(f"{path} is not a whole .tar or .tar.gz archive ({error})") from error
