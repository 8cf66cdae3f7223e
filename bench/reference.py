"""The vector model's objective, written again for optimisers that share nothing with the training loop."""

import time
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
from torch.nn.functional import logsigmoid

import sentifast as sf
from sentifast.text import Vocabulary


@dataclass
class Problem:
    X: sp.csr_array
    positive: np.ndarray
    negative: np.ndarray
    reg: float
    K: int

    @classmethod
    def of(cls, model: sf.SentimentVectors, texts: list[str], ratings: np.ndarray | None) -> Problem:
        """The problem that `model` solved: its words and penalty, and counts capped at ten median lengths."""
        X = sp.csr_array(Vocabulary(model.vectors_.index_to_key).count(texts))
        lengths = np.maximum(X.sum(axis=1), 1)
        X = (sp.diags_array(np.minimum(1, 10 * np.median(lengths) / lengths)) @ X).astype(np.float32).tocsr()
        weights = s = np.zeros(len(texts))
        if ratings is not None:
            s = (ratings - np.nanmin(ratings)) / (np.nanmax(ratings) - np.nanmin(ratings))
            low, high = s < 0.5, s >= 0.5
            weights, s = (low / low.sum() + high / high.sum()) * (low.sum() + high.sum()) / 2, np.nan_to_num(s)
        return cls(X, (weights * s) @ X, (weights * (1 - s)) @ X, model.doc_reg_, model.n_components)

    def __post_init__(self) -> None:
        self.lengths, self.counts = self.X.sum(axis=1), self.X.sum(axis=0, dtype=float)
        self.tokens = self.counts.sum()
        self.log_frequencies = np.log(self.counts / self.tokens)
        unexplained = (self.positive + self.negative).sum() * np.log(2)
        self.baseline = (unexplained - self.counts @ self.log_frequencies) / self.tokens

    def random_start(self, spread: float) -> list[torch.Tensor]:
        """R, b, θ, ψ and b_c."""
        torch.manual_seed(0)
        D, V = self.X.shape
        b = torch.tensor(self.log_frequencies, dtype=torch.float32)
        return [spread * torch.randn(V, self.K), b, torch.zeros(D, self.K), torch.zeros(self.K), torch.zeros(())]

    def loss_and_gradients(self, parameters: list[torch.Tensor]) -> tuple[float, list[np.ndarray]]:
        R, b, theta, psi, psi_bias = (tensor.detach().numpy() for tensor in parameters)
        words = sf.kernels.semantic_gradients(self.X, R, b, theta)
        rated = sf.kernels.sentiment_gradients(self.positive, self.negative, R, psi, psi_bias)
        penalty = self.reg * sum(np.square(array).sum(dtype=float) for array in (R, theta, psi))
        ridge = 2 * self.reg
        gradients = [ridge * R - words.R - rated.R, -words.b, ridge * theta - words.theta, ridge * psi - rated.psi]
        return penalty - words.value - rated.value, [*gradients, np.float32(-rated.psi_bias)]

    def scales(self) -> list[torch.Tensor]:
        """A diagonal preconditioner: about one over the root of each parameter's curvature."""
        ridge, rated = 2 * self.reg, (self.positive + self.negative).sum() / 4 + 1
        curvatures = [0.02 * self.counts[:, None] + ridge, self.counts, 0.15 * self.lengths[:, None] + ridge]
        return [torch.tensor(c**-0.5, dtype=torch.float32) for c in (*curvatures, 0.15 * rated + ridge, rated)]


def lbfgs_optimum(problem: Problem, passes: int = 200) -> float:
    """The loss per token that PyTorch's L-BFGS reaches over all parameters at once, from a random start."""
    scales = problem.scales()
    free = [(start / scale).requires_grad_() for start, scale in zip(problem.random_start(0.1), scales, strict=True)]
    losses = []

    def closure() -> float:
        loss, gradients = problem.loss_and_gradients([x * scale for x, scale in zip(free, scales, strict=True)])
        for x, scale, gradient in zip(free, scales, gradients, strict=True):
            x.grad = scale * torch.as_tensor(gradient)
        losses.append(loss)
        return loss - losses[0]

    options = {"history_size": 8, "line_search_fn": "strong_wolfe", "tolerance_change": 0}
    torch.optim.LBFGS(free, max_iter=passes, max_eval=passes, **options).step(closure)
    return min(losses) / problem.tokens


def pytorch_fit(
    problem: Problem,
    target: float,
    word_rate: float = 0.3,
    theta_rate: float = 1.5,
    batch: int = 256,
    longest: float = 1.5,
    epochs: int = 30,
) -> tuple[float, list[float]]:
    """Seconds for PyTorch to reach `target`, and its loss after each epoch, which is checked off the clock.

    Words take Adagrad steps on minibatches. A θ is met once an epoch, so it takes a preconditioned gradient step,
    no longer than `longest`, which shrinks each epoch. Of the settings tried, with Adam and L-BFGS, these were fastest.
    """
    R, b, theta, psi, psi_bias = parameters = problem.random_start(0.2)
    shared = [tensor.requires_grad_() for tensor in (R, b, psi, psi_bias)]
    optimiser = torch.optim.Adagrad(shared, word_rate, initial_accumulator_value=1, fused=True)
    sides = [torch.tensor(side, dtype=torch.float32) for side in (problem.positive, problem.negative)]
    lengths, step_sizes = torch.tensor(problem.lengths), theta_rate * problem.scales()[2] ** 2
    order, spent, losses = np.random.default_rng(0).permutation(len(theta)), 0.0, []
    batches = [(rows, problem.X[rows].tocoo()) for rows in np.array_split(order, len(order) // batch)]
    batches = [
        (torch.tensor(rows), torch.tensor(X.row * X.shape[1] + X.col).long(), torch.tensor(X.data))
        for rows, X in batches
    ]
    while len(losses) < epochs and not (losses and losses[-1] <= target):
        start = time.perf_counter()
        for rows, cells, counts in batches:
            local, logits = theta[rows].requires_grad_(), R @ psi + psi_bias
            loss = (
                problem.reg * local.square().sum() - counts @ torch.addmm(b, local, R.T).log_softmax(1).view(-1)[cells]
            )
            once = (
                problem.reg * (R.square().sum() + psi @ psi)
                - sides[0] @ logsigmoid(logits)
                - sides[1] @ logsigmoid(-logits)
            )
            optimiser.zero_grad()
            (loss + once * len(rows) / len(lengths)).backward()
            optimiser.step()
            theta[rows] -= (step_sizes[rows] * local.grad).renorm(2, 0, longest)
        longest *= 0.7
        spent += time.perf_counter() - start
        losses.append(problem.loss_and_gradients(parameters)[0] / problem.tokens)
    return spent if losses[-1] <= target else np.inf, losses
