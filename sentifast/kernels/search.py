"""The state of `newton_theta`'s search, which the compiled step and its twin both advance."""

import numpy as np

HISTORY = 8  # secant pairs for each document


class Search:
    """A block of documents, in the basis where their shared curvature is diagonal."""

    def __init__(
        self,
        observed: np.ndarray,
        counts: np.ndarray,
        start: np.ndarray,
        variances: np.ndarray,
        ridge: float,
        tol: float,
    ) -> None:
        n_documents, K = start.shape
        self.observed = observed  # X R
        self.counts = counts  # each document's length
        self.variances, self.ridge, self.tol = variances, ridge, tol
        self.theta = start.copy()  # the best point so far, with its gradient and value
        self.gradient = np.zeros_like(start)
        self.value = np.zeros(n_documents)
        self.trial = start.copy()  # the next point to judge
        self.accepted = np.zeros(n_documents, np.int64)  # how many trials have been kept
        self.pairs = np.zeros((n_documents, HISTORY, 2, K), np.float32)  # a move, and the gradient's fall
