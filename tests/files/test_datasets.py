import tarfile

import numpy as np
import pytest

from sentifast.datasets import load_imdb

FILES = {
    "train/neg/10_1.txt": "dreadful",
    "train/neg/2_4.txt": "dull " * 200,
    "train/pos/0_10.txt": "très bien",
    "train/unsup/0_0.txt": "",
    "test/neg/0_2.txt": "poor",
    "test/pos/0_7.txt": "fine",
    "train/urls_pos.txt": "no review",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        path = tmp_path / "aclImdb" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    for name, mode, format in [("a.tar.gz", "w:gz", tarfile.PAX_FORMAT), ("a.tar", "w", tarfile.GNU_FORMAT)]:
        with tarfile.open(tmp_path / name, mode, format=format) as archive:
            archive.add(tmp_path / "aclImdb", "aclImdb")
    return tmp_path


@pytest.mark.parametrize("name", ["", "aclImdb", "a.tar.gz", "a.tar"])
def test_archives_and_folders_agree(folder, name):
    imdb = load_imdb(folder / name)
    assert imdb.train.texts == ["dull " * 200, "dreadful", "très bien"]
    assert imdb.train.ratings.tolist() == [4, 1, 10] and imdb.train.labels.tolist() == [0, 0, 1]
    assert imdb.test.texts == ["poor", "fine"] and imdb.unrated == [""]


def test_other_files_are_refused(folder):
    for name in ("a.tar.gz", "a.tar"):
        whole = (folder / name).read_bytes()
        (folder / name).write_bytes(whole[: len(whole) // 3])
    for name in ("a.tar.gz", "a.tar", "aclImdb/train/neg/2_4.txt"):
        with pytest.raises(ValueError, match="not a whole"):
            load_imdb(folder / name)
    with pytest.raises(ValueError, match="no reviews in train/neg"):
        load_imdb(folder / "aclImdb" / "test")


def test_the_real_archive(data):
    imdb = load_imdb(data / "aclImdb_v1.tar.gz")
    assert (len(imdb.train.texts), len(imdb.test.texts), len(imdb.unrated)) == (25_000, 25_000, 50_000)
    np.testing.assert_array_equal(imdb.test.ratings >= 7, imdb.test.labels == 1)
