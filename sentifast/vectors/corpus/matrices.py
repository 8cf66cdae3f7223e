"""Count matrices given in place of texts."""

from numbers import Number
from typing import Any

import numpy as np
import scipy.sparse as sp

from sentifast.kernels.checks import SparseRows, as_counts
from sentifast.runtime import require_memory

BYTES_PER_NAME = 500  # of a word in the lists and tables that hold it


def is_count_matrix(X: Any) -> bool:
    """Whether X is a matrix of numbers rather than a collection of texts or token lists."""
    if sp.issparse(X) or (isinstance(X, np.ndarray) and X.size and X.dtype.kind in "fiubc"):
        return True
    if isinstance(X, list | tuple):
        first = X[0] if X else None
        return isinstance(first, list | tuple | np.ndarray) and len(first) > 0 and isinstance(first[0], Number)
    if not hasattr(X, "__array__") or len(getattr(X, "shape", (0, 0))) != 2:
        return False
    array = np.asarray(X)
    return array.dtype.kind in "fiubc" or (array.size > 0 and all(isinstance(cell, Number) for cell in array[-1]))


def canonical_counts(X: Any) -> SparseRows:
    """Checked counts with one entry for each word of a document, as roots and presence need."""
    counts = as_counts(X)
    matrix = counts.to_scipy()
    if matrix.has_canonical_format:
        return counts
    matrix = matrix.copy()
    matrix.sum_duplicates()
    return SparseRows.of(matrix)


def column_names(X: Any, n_columns: int) -> list[str]:
    """A table's own names for its columns, or else x0, x1 and so on."""
    names = list(getattr(X, "columns", ()))
    if names and all(isinstance(name, str) for name in names):
        return names
    require_memory(BYTES_PER_NAME * n_columns, f"A vocabulary of {n_columns:,} words")
    return [f"x{column}" for column in range(n_columns)]
