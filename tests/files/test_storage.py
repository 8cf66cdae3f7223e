import gzip
import io
import json
import os
import zipfile

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

import sentifast as sf
from sentifast import storage


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("storage") / "model.sf"


def round_trip(path, value):
    storage.write(path, "test", {"value": value})
    kind, state, _ = storage.read(path)
    assert kind == "test"
    return state["value"]


keys = st.text(max_size=3) | st.just("$") | st.integers()
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=10,
)


@given(values)
def test_plain_values_come_back_with_their_types(path, value):
    assert repr(round_trip(path, value)) == repr(value)


@given(npst.arrays(npst.scalar_dtypes() | npst.unicode_string_dtypes(), npst.array_shapes(min_dims=0, min_side=0)))
def test_arrays_come_back_exactly(path, array):
    loaded = round_trip(path, array.T)
    np.testing.assert_array_equal(loaded, array.T.astype(array.dtype.newbyteorder("=")), strict=True)
    assert loaded.flags.writeable and loaded.flags.c_contiguous


def test_labels_sets_scalars_and_sparse_arrays(path):
    labels = np.array(["good", 3, None, (1, 2)], dtype=object)
    matrix = sp.coo_array(np.array([[0, 1.5], [2, 0]], dtype=np.float32))
    loaded = round_trip(path, [labels, frozenset("ab"), np.float32(0.5), np.bool_(True), matrix])
    assert loaded[0].tolist() == labels.tolist()
    assert repr(loaded[2:4]) == "[0.5, True]" and loaded[1] == frozenset("ab")
    np.testing.assert_array_equal(loaded[4].toarray(), matrix.toarray(), strict=True)


def test_a_failed_save_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "model.sf"
    storage.write(path, "test", {"a": 1})
    with pytest.raises(TypeError, match="cannot save"):
        storage.write(path, "test", {"a": len})
    with pytest.raises(OSError, match=r"No space.*model\.sf"), storage.atomic_write(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert storage.read(path) == ("test", {"a": 1}, storage.FORMAT)
    assert os.listdir(tmp_path) == ["model.sf"]


def test_saving_keeps_permissions_and_links(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(mode=0o600)
    link.symlink_to(real)
    storage.write(link, "test", {})
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert storage.read(real) == ("test", {}, storage.FORMAT)


def test_truncated_foreign_and_newer_files(path, monkeypatch):
    storage.write(path, "test", {"a": np.arange(100)})
    whole = path.read_bytes()
    for content, message in [
        (whole[:-30], "truncated"),
        (whole[:500] + b"\xff" + whole[501:], "damaged"),
        (b"text,label\n", "not a file saved by sentifast"),
        (b"", "not a file saved by sentifast"),
        (whole, "holds a 'test'"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            sf.load(path)
    with monkeypatch.context() as patch:
        patch.setattr(storage, "FORMAT", 99)
        storage.write(path, "lexicon", {})
    with pytest.raises(ValueError, match=r"format 99, from a newer sentifast.*upgrade"):
        sf.load(path)


@pytest.mark.parametrize(("dtype", "shape"), [("|O", [1]), ("<f4", [10**12]), ("<U2", [1]), ("<i4,O", [1])])
def test_arrays_that_lie_are_refused(path, dtype, shape):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("sentifast.json", '{"format": 1, "kind": "test"}')
        archive.writestr("state.json", json.dumps({"a": {"$": "array", "index": 0, "dtype": dtype, "shape": shape}}))
        archive.writestr("arrays/0", b"\xff" * 8)
    with pytest.raises(ValueError, match="damaged"):
        storage.read(path)


def test_sparse_indices_out_of_range_are_refused(path):
    matrix = sp.csr_array(np.eye(3))
    matrix.indices[1] = 7
    with pytest.raises(ValueError, match="damaged"):
        round_trip(path, matrix)


def test_open_files_hold_what_a_path_does(path):
    lexicon, buffer = sf.Lexicon({"good": 1, "bad": -1}), io.BytesIO()
    lexicon.save(path)
    with gzip.open(buffer, "wb") as file:  # it cannot seek backwards
        lexicon.save(file)
    assert gzip.decompress(buffer.getvalue()) == path.read_bytes()
    with gzip.open(io.BytesIO(buffer.getvalue())) as file:
        assert storage.read(file)[::2] == ("lexicon", storage.FORMAT)
        assert not file.closed
    with open(path, "rb") as file:
        assert dict(sf.load(file)) == dict(lexicon)
    with open(path) as file, pytest.raises(TypeError, match="binary mode"):
        sf.load(file)
    with pytest.raises(TypeError, match="a path or an open binary file"):
        storage.read(path.read_bytes())
    with pytest.raises(ValueError, match="the file is truncated"):
        storage.read(io.BytesIO(path.read_bytes()[:-30]))


def test_an_array_of_many_chunks_comes_back_writable(path):
    array = np.arange(300_001, dtype=np.float64)
    found = round_trip(path, array)
    assert found.flags.writeable and found.flags.aligned and (found == array).all()
