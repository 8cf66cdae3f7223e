"""The evaluation files in SENTIFAST_DATA. Labels are 1 for positive (or subjective) and 0 otherwise."""

import csv
import gzip
import tarfile
from functools import cache
from pathlib import PurePosixPath

import numpy as np

from bench.common import data_folder
from sentifast.datasets import Imdb, load_imdb


@cache
def imdb() -> Imdb:
    archive = data_folder() / "aclImdb_v1.tar.gz"
    return load_imdb(archive if archive.exists() else data_folder() / "aclImdb")


def _files(archive_name: str) -> list[tuple[PurePosixPath, bytes]]:
    with tarfile.open(data_folder() / archive_name) as archive:
        return sorted((PurePosixPath(item.name), archive.extractfile(item).read()) for item in archive if item.isfile())


def pl04() -> tuple[list[str], np.ndarray, np.ndarray]:
    """Polarity v2.0 (Pang and Lee, 2004): texts, labels and each text's published fold."""
    files = [(path, content) for path, content in _files("polarity_v2.tar.gz") if path.name.startswith("cv")]
    labels = np.array([int(path.parent.name == "pos") for path, _ in files])
    return [content.decode() for _, content in files], labels, np.array([int(path.name[2]) for path, _ in files])


def subjectivity(encoding: str = "utf-8") -> tuple[list[str], np.ndarray]:
    """Subjectivity v1.0 (Pang and Lee, 2004): texts and labels. The authors' own archive is Latin-1."""
    files = {path.name.partition(".")[0]: content for path, content in _files("subjectivity.tar.gz")}
    objective, subjective = ([line.decode(encoding) for line in files[name].splitlines()] for name in ("plot", "quote"))
    return objective + subjective, np.repeat([0, 1], [len(objective), len(subjective)])


def products() -> tuple[list[str], np.ndarray, np.ndarray]:
    """Product sentences (Hu and Liu, 2004): texts, labels ("positive", "negative" or "none") and product names."""
    with gzip.open(data_folder() / "product_sentences.csv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    labels, names = (np.array([row[column] for row in rows]) for column in ("label", "product"))
    return [row["text"] for row in rows], labels, names


def gold_lexicon(name: str) -> dict[str, int]:
    """Words and their signs from "general_inquirer" (for scoring) or "tuning_lexicon" (for choosing settings)."""
    with open((data_folder() / name).with_suffix(".tsv"), encoding="utf-8", newline="") as file:
        return {row["word"]: int(row["polarity"]) for row in csv.DictReader(file, delimiter="\t")}
