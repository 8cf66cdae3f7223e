"""The leading eigenpair of a symmetric operator."""

from collections.abc import Callable

import numpy as np

MAX_STEPS = 100
TOLERANCE = 1e-3  # of the residual; the eigenvalue's error is about its square


def dot(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.add.reduce(first * second))


def leading_pair(product: Callable[[np.ndarray], np.ndarray], start: np.ndarray) -> tuple[float, np.ndarray]:
    """The largest eigenvalue and its unit vector, by Lanczos iteration.

    ARPACK would do, but its threaded BLAS changes the bits and spins against the kernel's threads. The first pair
    converges before the basis loses its orthogonality, so the plain three-term recurrence is enough.
    """
    basis = [start / np.float32(dot(start, start) ** 0.5)]
    tridiagonal = np.zeros((MAX_STEPS + 1, MAX_STEPS + 1))
    for step in range(MAX_STEPS):
        residual = product(basis[-1])
        if step:
            residual -= np.float32(tridiagonal[step, step - 1]) * basis[-2]
        tridiagonal[step, step] = diagonal = dot(residual, basis[-1])
        residual -= diagonal * basis[-1]
        tridiagonal[step + 1, step] = length = dot(residual, residual) ** 0.5
        values, vectors = np.linalg.eigh(tridiagonal[: step + 1, : step + 1])
        if length * abs(vectors[-1, -1]) <= TOLERANCE * max(values[-1], -values[0]):
            break
        basis.append(residual / length)
    vector = np.zeros_like(start)
    for weight, direction in zip(vectors[:, -1].tolist(), basis, strict=False):
        vector += weight * direction
    return float(values[-1]), vector / dot(vector, vector) ** 0.5
