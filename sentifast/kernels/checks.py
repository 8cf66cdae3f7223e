"""Turn users' arrays into the checked, contiguous ones that compiled code may trust."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike

from sentifast.arguments import check_number

MAX_INDEX = 2**31 - 1
MAX_PENALTY = 1e9


class SparseRows(NamedTuple):
    """A trusted sparse matrix in compressed rows. A row may be unsorted, and repeated entries add up."""

    data: np.ndarray  # float32
    indices: np.ndarray  # int32
    indptr: np.ndarray  # int64
    n_columns: int

    @classmethod
    def of(cls, matrix: Any) -> SparseRows:
        """From a SciPy CSR matrix that is known to be sound."""
        with np.errstate(over="ignore"):
            data = np.ascontiguousarray(matrix.data, np.float32)
        indices, indptr = np.ascontiguousarray(matrix.indices, np.int32), np.ascontiguousarray(matrix.indptr, np.int64)
        return cls(data, indices, indptr, matrix.shape[1])

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    def between(self, start: int, stop: int) -> SparseRows:
        """A range of rows, without a copy of their entries."""
        indptr = self.indptr[start : stop + 1]
        entries = slice(indptr[0], indptr[-1])
        return SparseRows(self.data[entries], self.indices[entries], indptr - indptr[0], self.n_columns)

    def to_scipy(self) -> sp.csr_array:
        # SciPy would widen, and so copy, the indices to match an int64 indptr.
        indptr = self.indptr.astype(np.int32) if len(self.data) <= MAX_INDEX else self.indptr
        return sp.csr_array((self.data, self.indices, indptr), shape=(self.n_rows, self.n_columns))


def as_floats(name: str, value: ArrayLike, shape: tuple[int | None, ...], *, empty: bool = True) -> np.ndarray:
    """`value` as finite, contiguous float32. None in `shape` stands for any length."""
    array = np.asarray(value)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype}")
    if array.ndim != len(shape) or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True)):
        wanted = ", ".join("any" if length is None else str(length) for length in shape)
        raise ValueError(f"{name} must have shape ({wanted}), not {array.shape}")
    if not (empty or array.size):
        raise ValueError(f"{name} is empty: its shape is {array.shape}")
    with np.errstate(over="ignore"):
        array = np.require(array, np.float32, ["C", "A"])
    if not np.isfinite(array).all():
        where = f" in row {np.argwhere(~np.isfinite(array))[0, 0]}" if array.ndim else ""
        raise ValueError(f"{name} has a value{where} that is NaN, infinite or too large for float32")
    return array


def as_word_parameters(R: ArrayLike, b: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    R = as_floats("R", R, (None, None), empty=False)
    return R, as_floats("b", b, (len(R),))


def check_penalty(name: str, value: Any, *, others: tuple[str, ...] = ()) -> None:
    """Require a penalty that float32 steps can work with."""
    check_number(name, value, 0, above=True, others=others)
    if value not in others and not 1 / MAX_PENALTY <= value <= MAX_PENALTY:
        raise ValueError(f"{name} must be from {1 / MAX_PENALTY:g} to {MAX_PENALTY:g}, not {value!r}")


def _check_indices(indices: np.ndarray, n_values: int, limit: int, indptr: np.ndarray | None = None) -> None:
    if indices.shape != (n_values,) or indices.dtype.kind != "i" or not indices.dtype.isnative:
        raise ValueError("it needs one integer index for each value")
    # Read as unsigned, a negative index is a huge one, so one pass finds both faults.
    if n_values and indices.view(f"u{indices.itemsize}").max() >= min(limit, 2 ** (8 * indices.itemsize - 1)):
        entry = np.flatnonzero((indices < 0) | (indices >= limit))[0]
        where = "" if indptr is None else f" in row {np.searchsorted(indptr, entry, 'right') - 1}"
        raise ValueError(f"index {indices[entry]}{where} is out of range")


def _compressed(X: Any) -> Any:
    if X.format == "lil" and (X.rows.shape != X.shape[:1] or list(map(len, X.rows)) != list(map(len, X.data))):
        raise ValueError("each row needs one index for each value")
    if X.format == "coo":
        for indices, limit in zip(X.coords, X.shape, strict=True):
            _check_indices(indices, len(X.data), limit)
        # Conversion adds up repeated entries, which would wrap round in a narrow type.
        return sp.coo_array((X.data.astype(float), X.coords), shape=X.shape).tocsr()
    if X.format not in ("csr", "csc", "bsr"):
        return _compressed(X.copy().tocsr())
    outer, inner = np.floor_divide(X.shape[::-1] if X.format == "csc" else X.shape, getattr(X, "blocksize", 1)).tolist()
    indptr = X.indptr
    is_whole = indptr.shape == (outer + 1,) and indptr.dtype.kind == "i" and (indptr[0], indptr[-1]) == (0, len(X.data))
    if not is_whole or (indptr[1:] < indptr[:-1]).any():
        raise ValueError("indptr must rise from 0 to the number of entries")
    _check_indices(X.indices, len(X.data), inner, indptr if X.format == "csr" else None)
    return X.tocsr() if X.format == "bsr" else X


def as_compressed(name: str, X: Any) -> Any:
    """A 2-D sparse matrix as CSR or CSC. SciPy trusts the indices of what it converts, so they are checked first."""
    try:
        return _compressed(X)
    except ValueError as error:
        raise ValueError(f"{name} is a malformed sparse matrix: {error}") from None


def as_counts(X: Any, n_words: int | None = None) -> SparseRows:
    """A sparse or dense matrix of counts, checked."""
    if not sp.issparse(X):
        X = sp.csr_array(as_floats("X", X, (None, None)))
    if X.ndim != 2 or n_words not in (None, X.shape[1]):
        raise ValueError(f"X must have a column for each of the {n_words or 'vocabulary'} words, not shape {X.shape}")
    if X.dtype.kind not in "fiub":
        raise TypeError(f"X must hold real numbers, not {X.dtype}")
    if X.shape[1] > MAX_INDEX:
        raise ValueError(f"X has {X.shape[1]:,} columns; the limit is {MAX_INDEX:,}")
    counts = SparseRows.of(as_compressed("X", X).tocsr())
    if counts.data.size and not (counts.data.min() >= 0 and counts.data.max() < np.inf):
        entry = np.flatnonzero(~((counts.data >= 0) & (counts.data < np.inf)))[0]
        value, row = counts.data[entry], np.searchsorted(counts.indptr, entry, "right") - 1
        cause = "Negative values in data" if value < 0 else "NaN or inf in data"
        raise ValueError(f"{cause}: counts must be finite and not negative, but row {row} of X has {value}")
    return counts
