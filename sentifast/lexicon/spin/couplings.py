"""From a graph to the spin systems that are solved: normalised weights, connected parts and removed modes."""

from functools import cached_property

import numpy as np
from scipy import sparse

from sentifast.kernels import spin_layout
from sentifast.kernels.spin import SpinSystem
from sentifast.lexicon.graph import links
from sentifast.lexicon.spin.spectrum import dot, leading_pair

MIN_DEGREE = 1e-36  # keeps the factor of a word without links finite
START_OFFSET = 0.3  # the leading mode mostly has one sign, so a start that leans that way finds it sooner
# A mode counts as one side's own cluster if its mean on the other side's seeds is below this share of that on its own.
CLUSTER_SHARE = 0.4
CLUSTER_WORDS = 200  # in a larger graph the share falls to this over the number of words
FLAT_SHARE = 0.25  # of the strongest removed mode: what remains counts as at least this strong
MIN_EIGENVALUE = 1e-12
NEARLY_ALL = 0.9


def normalizers(adjacency: sparse.csr_array, regularization: float) -> np.ndarray:
    """1 / √(d + τ) for each word, where τ is `regularization` times the mean degree of the linked words.

    With τ = 0 every tight little cluster has an eigenvalue near 1 and sets the transition; τ damps those.
    """
    sizes = links.with_weights(adjacency, np.abs(adjacency.data))
    degrees = (sizes @ np.ones(sizes.shape[0], np.float32)).astype(np.float64)
    degrees += regularization * degrees.sum() / max(np.count_nonzero(degrees), 1)
    return np.maximum(degrees, MIN_DEGREE) ** -0.5


class Part:
    """Whole connected components of W, and the modes removed from them.

    `rows` are their words, and `places[row]` is the place of such a word among them.
    """

    def __init__(self, W: sparse.csr_array, rows: np.ndarray, places: np.ndarray, n_threads: int, backend: str) -> None:
        self.rows = rows
        if len(rows) < W.shape[0]:
            W = W[rows]
            W = sparse.csr_array((W.data, places.take(W.indices), W.indptr), shape=(len(rows), len(rows)))
        self.layout = spin_layout.SpinLayout(W, n_threads)
        self.n_threads, self.backend = n_threads, backend
        self.removed: list[tuple[float, np.ndarray]] = []  # vectors in the layout's order

    def _product(self, x: np.ndarray) -> np.ndarray:
        result = self.layout.product(x, self.n_threads, self.backend)
        for value, vector in self.removed:
            result -= value * dot(vector, x) * vector
        return result

    def product(self, x: np.ndarray) -> np.ndarray:
        """The field s that the spins x put on each other."""
        return self._product(x.take(self.layout.order)).take(self.layout.position)

    @cached_property
    def leading(self) -> tuple[float, np.ndarray]:
        """The strongest mode that remains."""
        start = np.random.default_rng(len(self.removed)).standard_normal(len(self.rows), np.float32) + START_OFFSET
        return leading_pair(self._product, start)

    def remove_leading(self) -> None:
        if self.leading[0] > 0:
            self.removed.append(self.leading)
            del self.leading

    def leading_ignores_polarity(self, field: np.ndarray) -> bool:
        """Whether the strongest mode gives one sign to words that the field holds apart.

        If it parts them, it is the polarity. If it lies mostly on one side, it is that side's cluster and does no
        harm, provided that the graph is small enough for the other side's seeds to hold their own.
        """
        mode, field = self.leading[1], field.take(self.layout.order)
        means = [dot(mode, side) / side.sum() for side in (field.clip(0), field.clip(None, 0)) if side.any()]
        if len(means) == 2:
            weaker, stronger = sorted(means, key=abs)
            is_cluster = abs(weaker) <= min(CLUSTER_SHARE, CLUSTER_WORDS / len(mode)) * abs(stronger)
            return weaker * stronger > 0 and not is_cluster
        # With seeds of one sign, the negative links tell: such a mode gives both their ends the same sign.
        opposites = links.with_weights(self.layout.matrix, self.layout.links.data.clip(None, 0))
        return dot(mode, opposites @ mode) < 0

    @property
    def critical_beta(self) -> float:
        """Below this the spins have one stable state. A part that its removed modes leave flat gets a finite one."""
        strongest = self.removed[0][0] if self.removed else 0
        return 1 / max(self.leading[0], FLAT_SHARE * strongest, MIN_EIGENVALUE) if self.layout.norm else 1.0

    @cached_property
    def system(self) -> SpinSystem:
        vectors = np.array([vector for _, vector in self.removed]).reshape(-1, len(self.rows))
        modes = ([value for value, _ in self.removed], vectors.T[self.layout.position])
        return SpinSystem(self.layout, modes, self.n_threads, self.backend)


def split(W: sparse.csr_array, field: np.ndarray, n_modes: int | str, n_threads: int, backend: str) -> list[Part]:
    """The parts of W that the field reaches, the largest component's first, each with its modes removed.

    A given number of modes comes from all of them together. With "auto", each component that has both signs is a
    part of its own, since each has its own mode of one sign and its own transition.
    """
    n_words, components = len(field), spin_layout.components(W)
    # These three are indexed by component.
    has_positive = np.bincount(components[field > 0], minlength=n_words) > 0
    has_negative = np.bincount(components[field < 0], minlength=n_words) > 0
    sizes = np.bincount(components, minlength=n_words) * (has_positive | has_negative)  # 0 if it is not reached
    has_both, n_reached = has_positive & has_negative, sizes.sum()

    part_of = np.full(n_words, n_words)  # the components that get no part of their own share the last
    if n_modes == "auto":
        part_of[has_both] = np.flatnonzero(has_both)
        part_of[sizes.argmax()] = -1
    reached = np.flatnonzero(sizes[components])
    reached_parts = part_of[components[reached]]
    by_part = np.argsort(reached_parts, kind="stable")
    reached = reached[by_part]

    parts, places = [], np.zeros(n_words, np.int32)
    for rows in np.split(reached, np.flatnonzero(np.diff(part_of[components[reached]])) + 1):
        places[rows] = np.arange(len(rows))
        part = Part(W, rows, places, n_threads, backend)
        if isinstance(n_modes, int):
            for _ in range(min(n_modes, len(rows))):
                part.remove_leading()
        else:
            component = components[rows[0]]
            # A component that is nearly the whole graph has both polarities, even if one sign's seeds lie outside it.
            is_mixed = has_both[component] or sizes[component] > NEARLY_ALL * n_reached
            if is_mixed and part.leading_ignores_polarity(field[rows]):
                part.remove_leading()
        parts.append(part)
    return parts
