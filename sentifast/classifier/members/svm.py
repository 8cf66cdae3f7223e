"""A linear SVM on terms scaled by how well they tell the classes apart (Wang and Manning's NBSVM)."""

from dataclasses import dataclass

import numpy as np

from sentifast import runtime
from sentifast.classifier.calibration import Expectation
from sentifast.classifier.members import _svm
from sentifast.classifier.members.member import Member, TermWeights
from sentifast.classifier.members.subset import LabelledTerms, Subset

TOLERANCE = 0.1  # root mean square of the projected gradient, in margins; a tighter one changes no accuracy
MAX_EPOCHS = 100
CONSTANT = 0.2  # the feature behind the bias; a long one that all rows share would slow the solver

# A short text is weak evidence and its label is often arguable, so by default its errors cost less, and less still
# among very many such texts.
TERMS_PER_COST, MAX_COST = 600, 2.0
SHORT_TEXT_COSTS, SHORT_TEXT_ROWS = (0.3, 0.1), (10_000, 50_000)
STRICT_COST = 2.0  # of a second SVM, which the mix can prefer if the labels are clean

MAX_MIXED_CLASSES = 12  # up to these, a class may draw on the others' scores, as neighbouring star ratings should
LANES = (4, 8, 16)  # floats in a register, for each of runtime.INSTRUCTION_SETS
CACHE_LINE = 64
MIN_RUNS, MAX_RUN_LENGTH = 5000, 8


@dataclass(frozen=True)
class Svm(Member):
    """Each class against the rest, with both sides weighing the same. `cost` is C."""

    cost: float
    seed: int
    is_second: bool = False

    def expectation(self, subset: Subset) -> Expectation:
        if self.is_second:
            return Expectation(0.0, spread=1.5)
        mixes = 2 < subset.labelled.n_classes <= MAX_MIXED_CLASSES
        return Expectation(3.0, spread=1.5, least=0.25, cross_spread=0.3 if mixes else 0.0)

    def share_out(self, targets: range) -> list[range]:
        lanes = LANES[runtime.isa]
        return [targets[first : first + lanes] for first in range(0, len(targets), lanes)]

    def fit(self, subset: Subset, targets: range) -> TermWeights:
        labelled, n_targets = subset.labelled, len(targets)
        lanes = next(width for width in (1, *LANES) if width >= n_targets)
        classes = np.resize(np.array(targets, np.int32), lanes)  # spare lanes repeat a class, and are not read
        first_scale = labelled.targets.index(targets[0])
        table = _aligned_zeros((len(subset.length_scales) + 1, 2, lanes))
        table[:-1, 1, :n_targets] = subset.scales[first_scale : first_scale + n_targets].T
        table[-1, 1] = CONSTANT**2

        shares = subset.class_sizes[classes] / subset.class_sizes.sum()
        # A side with the share s has the cost C / 2s, and the damping is 1 / (2 · cost).
        inside_damping, outside_damping = np.array([shares, 1 - shares], np.float32) / np.float32(self.cost)
        duals = [np.zeros((len(factors), lanes), np.float32) for factors in subset.factors]
        rng = np.random.default_rng([self.seed, targets[0]])
        for _ in range(MAX_EPOCHS):
            violations, n_rows = np.zeros(lanes), 0
            for (shard, factors), shard_duals in zip(subset, duals, strict=True):
                order = _shuffled(shard.outside(subset.fold), rng)
                n_rows += len(order)
                for first, last in runtime.even_slices(len(order), labelled.terms_per_row):
                    violations += _svm.descend(
                        order=order[first:last],
                        offsets=shard.rows.offsets,
                        terms=shard.rows.terms,
                        emphasis=shard.rows.emphasis,
                        labels=shard.labels,
                        factors=factors,
                        weights=shard.weights,
                        classes=classes,
                        inside_damping=inside_damping,
                        outside_damping=outside_damping,
                        duals=shard_duals,
                        table=table,
                    )
            if violations[:n_targets].max() < TOLERANCE**2 * n_rows:
                break
        weights = np.ascontiguousarray(table[:, 0, :n_targets])
        return TermWeights(weights[:-1].T, weights[-1].astype(float))


def svm_members(labelled: LabelledTerms, cost: float | None, seed: int) -> list[Member]:
    """The SVM with this cost, or else those that suit the texts."""
    if cost is not None:
        return [Svm(cost, seed)]
    least = np.interp(labelled.n_rows, SHORT_TEXT_ROWS, SHORT_TEXT_COSTS)
    cost = float(np.clip(labelled.terms_per_row / TERMS_PER_COST, least, MAX_COST))
    if cost == least and labelled.suits_strict_members:
        return [Svm(STRICT_COST, seed, is_second=True), Svm(cost, seed)]
    return [Svm(cost, seed)]


def _shuffled(rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Many rows are shuffled in short runs. That converges as fast, and neighbours share their cache lines."""
    length = min(1 + len(rows) // MIN_RUNS, MAX_RUN_LENGTH)
    n_in_runs = len(rows) // length * length
    runs = rows[:n_in_runs].reshape(-1, length)
    return np.append(rows[n_in_runs:], runs[rng.permutation(len(runs))])


def _aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """float32 zeros that start on a cache line, so that no term's entry straddles one more than it must."""
    n_bytes = 4 * int(np.prod(shape))
    memory = np.zeros(n_bytes + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + n_bytes].view(np.float32).reshape(shape)
