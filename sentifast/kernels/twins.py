"""NumPy twins of the vector kernels: float32, tiled and on BLAS. They are an oracle and a baseline."""

from itertools import pairwise

import numpy as np

from sentifast.kernels.checks import SparseRows
from sentifast.kernels.sampling import Panels
from sentifast.kernels.search import Search

TILE_ELEMENTS = 1 << 21
MIN_TILE_DOCUMENTS = 64
TILE_ENTRIES = 2048


def softmax_pass(
    R: np.ndarray,
    b: np.ndarray,
    theta: np.ndarray,
    weights: np.ndarray | None,
    ceiling: np.ndarray | None,
    log_z: np.ndarray,
    mean: np.ndarray | None,
    sums: np.ndarray | None,
) -> None:
    # A column of ones lets BLAS add the biases and take the sums over words and over documents.
    words = np.column_stack([R, b])
    ones = np.ones(len(R), np.float32)
    size = max(MIN_TILE_DOCUMENTS, TILE_ELEMENTS // len(R))
    buffer = np.empty((min(size, len(theta)), len(R)), np.float32)
    for start in range(0, len(theta), size):
        tile = slice(start, start + size)
        documents = np.column_stack([theta[tile], np.ones(len(theta[tile]), np.float32)])
        with np.errstate(over="ignore", invalid="ignore"):
            exps = np.matmul(documents, words.T, out=buffer[: len(documents)])
            shift = exps.max(axis=1)
            exps -= shift[:, None]
            np.exp(exps, out=exps)
        total = exps @ ones
        log_z[tile] = shift + np.log(total, dtype=np.float64)
        if mean is not None:
            np.divide(exps @ R, total[:, None], out=mean[tile])
        if sums is not None and weights is not None:
            scale = weights[tile] / total
            if ceiling is not None:
                scale[log_z[tile] > ceiling[tile]] = 0
            sums += exps.T @ (documents * scale[:, None])


def _some_entries(X: SparseRows, kept: np.ndarray) -> SparseRows:
    return SparseRows(X.data[kept], X.indices[kept], np.append(0, np.cumsum(kept))[X.indptr], X.n_columns)


def _own_logits(X: SparseRows, A: np.ndarray, B: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row i of each entry (i, j) of X, and A_i·B_j + offsets_j."""
    rows, logits = np.arange(X.n_rows).repeat(np.diff(X.indptr)), offsets[X.indices]
    for start in range(0, len(rows), TILE_ENTRIES):
        tile = slice(start, start + TILE_ENTRIES)
        logits[tile] += row_dots(A[rows[tile]], B[X.indices[tile]])
    return rows, logits


def sampled_pass(
    R: np.ndarray,
    b: np.ndarray,
    theta: np.ndarray,
    X: SparseRows,
    panels: Panels,
    weights: np.ndarray | None,
    ceiling: np.ndarray | None,
    log_z: np.ndarray,
    mean: np.ndarray | None,
    sums: np.ndarray | None,
) -> None:
    X = _some_entries(X, panels.inclusion[X.indices] < 1)
    entry_rows, own_logits = _own_logits(X, theta, R, b)
    own_shifts, filled = np.full(len(theta), -np.inf, np.float32), np.flatnonzero(np.diff(X.indptr))
    own_shifts[filled] = np.maximum.reduceat(own_logits, X.indptr[filled])
    own_exps = X._replace(data=np.exp(own_logits - own_shifts[entry_rows])).to_scipy()
    own_totals, own_means = own_exps.sum(axis=1), None if mean is None else own_exps @ R
    places = np.full(len(R), -1)
    for sample, (start, stop) in zip(panels.samples, pairwise(panels.starts), strict=True):
        rows, words = panels.documents[start:stop], R[sample]
        exps = theta[rows] @ words.T + (b[sample] - np.log(panels.inclusion[sample]))
        own = own_exps[rows].tocoo()
        places[sample] = np.arange(len(sample))
        repeated = places[own.col] >= 0
        exps[own.row[repeated], places[own.col[repeated]]] = -np.inf
        places[sample] = -1

        shifts = np.maximum(exps.max(axis=1), own_shifts[rows])
        np.exp(exps - shifts[:, None], out=exps)
        own_scales = np.exp(own_shifts[rows] - shifts)
        totals = exps.sum(axis=1) + own_scales * own_totals[rows]
        log_z[rows] = shifts + np.log(totals, dtype=np.float64)
        if mean is not None and own_means is not None:
            mean[rows] = (exps @ words + own_scales[:, None] * own_means[rows]) / totals[:, None]
        if sums is not None and weights is not None:
            scales = weights[rows] / totals
            if ceiling is not None:
                scales[log_z[rows] > ceiling[rows]] = 0
            sums[sample] += exps.T @ np.column_stack([theta[rows] * scales[:, None], scales])


def add_own_sums(
    R: np.ndarray,
    b: np.ndarray,
    theta: np.ndarray,
    by_word: SparseRows,
    inclusion: np.ndarray,
    log_scales: np.ndarray,
    sums: np.ndarray,
) -> None:
    by_word = _some_entries(by_word, (inclusion < 1).repeat(np.diff(by_word.indptr)))
    entry_words, logits = _own_logits(by_word, R, theta, log_scales)
    exps = by_word._replace(data=np.exp(logits + b[entry_words])).to_scipy()
    sums += exps @ np.column_stack([theta, np.ones(len(theta), np.float32)])


def gram(A: np.ndarray, B: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    total = np.zeros((A.shape[1], B.shape[1]))
    for start in range(0, len(A), 4096):
        tile = slice(start, start + 4096)
        weighted_rows = B[tile]
        if weights is not None:
            weighted_rows = weighted_rows * weights[tile, None]
        total += A[tile].T @ weighted_rows
    return total


def weighted(X: SparseRows, weighting: str) -> SparseRows:
    if weighting == "raw":
        return X
    return X._replace(data=np.sqrt(X.data) if weighting == "root" else np.sign(X.data))


def row_dots(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", x, y)


def _soften(step: np.ndarray, variances: np.ndarray, softness: float) -> np.ndarray:
    length = np.maximum(softness * np.sqrt((step * step) @ variances), 1e-20)
    return step * (np.log1p(length) / length)[:, None]


def newton_rows(
    gradient: np.ndarray,
    counts: np.ndarray,
    variances: np.ndarray,
    ridge: np.ndarray,
    stiff: np.ndarray | None,
    stiffness: float,
    softness: float,
) -> np.ndarray:
    diagonal = counts[:, None] * variances + ridge[:, None]
    step = gradient / diagonal
    if stiff is not None:
        solved = (stiffness * counts)[:, None] * stiff / diagonal
        step -= (row_dots(stiff, step) / (1 + row_dots(stiff, solved)))[:, None] * solved
    return _soften(step, variances, softness) if softness else step


def advance_search(search: Search, rows: np.ndarray, log_z: np.ndarray, mean: np.ndarray) -> np.ndarray:
    counts, trial, observed = search.counts[rows], search.trial[rows], search.observed[rows]
    fresh = observed - counts[:, None] * mean - search.ridge * trial
    moved, old = trial - search.theta[rows], search.gradient[rows]
    before, after, fit = row_dots(old, moved), row_dots(fresh, moved), row_dots(observed, trial)
    reached = fit - counts * log_z - 0.5 * search.ridge * row_dots(trial, trial)
    gain = reached - search.value[rows]
    gain = np.where(abs(gain) < 1e-5 * (abs(fit) + counts * (1 + abs(log_z))), 0.5 * (before + after), gain)
    started = search.accepted[rows] > 0
    good = ~started | (gain > 0) | (after >= 0)
    search.trial[rows[~good]] -= 0.7 * moved[~good]

    history, paired = search.pairs.shape[1], good & started
    slots = (search.accepted[rows[paired]] - 1) % history
    search.pairs[rows[paired], slots] = np.stack([moved[paired], (old - fresh)[paired]], axis=1)
    kept = rows[good]
    search.theta[kept], search.gradient[kept], search.value[kept] = trial[good], fresh[good], reached[good]
    search.accepted[kept] += 1
    done = good & (np.sqrt(row_dots(fresh, fresh)) <= search.tol * np.maximum(counts, 1))

    going = good & ~done
    kept, step, newest = rows[going], fresh[going], search.accepted[rows[going]] - 2
    corrections = []
    for age in range(min(history, newest.max(initial=-1) + 1)):
        pair = search.pairs[kept, (newest - age) % history]
        curvature = row_dots(pair[:, 0], pair[:, 1])
        inverse = np.divide(1, curvature, out=np.zeros_like(curvature), where=curvature > 1e-30)
        alpha = inverse * row_dots(pair[:, 0], step)
        step -= alpha[:, None] * pair[:, 1]
        corrections.append((pair, inverse, alpha))
    step /= counts[going, None] * search.variances + search.ridge
    for pair, inverse, alpha in reversed(corrections):
        step += (alpha - inverse * row_dots(pair[:, 1], step))[:, None] * pair[:, 0]
    search.trial[kept] += _soften(step, search.variances, 1)
    return done


def logistic_rows(
    positive: np.ndarray, negative: np.ndarray, R: np.ndarray, psi: np.ndarray, psi_bias: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    logit = (R @ psi).astype(np.float64) + psi_bias
    log_positive = -np.logaddexp(0, -logit)
    log_negative = log_positive - logit
    up, down = np.exp(log_positive), np.exp(log_negative)
    slope, curvature = positive * down - negative * up, (positive + negative) * up * down
    return positive * log_positive + negative * log_negative, slope.astype(np.float32), curvature.astype(np.float32)
