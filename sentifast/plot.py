"""Pictures of fitted models. Each function draws on `ax`, or on a new figure, and returns the axes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from sentifast.highlight import AGAINST, FOR
from sentifast.tables.sources import import_extra

if TYPE_CHECKING:
    from sentifast import SentimentVectors, SpinModel, WordVectors

_POSITIVE, _NEGATIVE, _NEUTRAL = (tuple(np.divide(colour, 255)) for colour in (FOR, AGAINST, (125, 125, 125)))
_COMMON_WORDS = 2000  # the map chooses among these, as rarer words' vectors are noisy


def _axes(ax: Any, size: tuple[float, float] = (6, 3.6)) -> Any:
    if ax is None:
        ax = import_extra("matplotlib.pyplot", "plot").subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def loss_curve(model: "SentimentVectors", *, ax: Any = None) -> Any:
    """The loss at the start and after each round."""
    losses, ax = model.loss_curve_, _axes(ax)
    ax.plot(losses, marker="o", markersize=4, color=_POSITIVE)
    ax.set(xlabel="round", ylabel="loss per token")
    ax.locator_params(axis="x", integer=True)
    ax.ticklabel_format(axis="y", useOffset=False)
    return ax


def magnetization(spin: "SpinModel", *, ax: Any = None) -> Any:
    """The mean spin against β, with the value that the model chose."""
    trace, ax = spin.trace_, _axes(ax)
    ax.plot(trace.beta, trace.magnetization, marker="o", markersize=4, color=_POSITIVE)
    ax.axvline(spin.beta_, color=_NEGATIVE, linestyle="--", label=f"chosen β = {spin.beta_:.3g}")
    ax.set(xlabel="β", ylabel="magnetisation (mean spin)")
    ax.legend(frameon=False)
    return ax


def word_map(
    model: "SentimentVectors | WordVectors",
    words: Iterable[str] | None = None,
    *,
    n_words: int = 200,
    target: Any = None,
    ax: Any = None,
) -> Any:
    """Words placed by the two principal components of their directions, and coloured by polarity.

    By default these are the `n_words` common words with the longest vectors. A label that would cover an earlier
    one is left out, and its word stays a dot.
    """
    vectors: Any = getattr(model, "vectors_", model)
    if isinstance(words, str):
        raise TypeError("words must be a list of words, not a single string")
    if words is None:
        lengths = np.linalg.norm(vectors.vectors[:_COMMON_WORDS], axis=1)
        words = [vectors.index_to_key[row] for row in np.argsort(-lengths, kind="stable")[:n_words]]
    words = list(dict.fromkeys(words))
    if len(words) < 2:
        raise ValueError("a map needs at least two words")
    polarities = np.array([vectors.polarity(word, target) if vectors.targets else 0.0 for word in words])
    points = _plane(vectors[words].astype(float), polarities)

    ax = _axes(ax, (9, 5.5))
    colours = import_extra("matplotlib.colors", "plot").LinearSegmentedColormap.from_list(
        "polarity", [_NEGATIVE, _NEUTRAL, _POSITIVE]
    )
    limit = np.quantile(np.abs(polarities), 0.9) or 1
    dots = ax.scatter(*points.T, s=7, c=polarities, cmap=colours, vmin=-limit, vmax=limit, alpha=0.5, linewidths=0)
    ax.set_axis_off()
    ax.margins(0.07, 0.05)
    if vectors.targets:
        bar = ax.figure.colorbar(dots, ax=ax, label="polarity", shrink=0.5, aspect=25, extend="both")
        bar.solids.set_alpha(1)
    _label(ax, words, points, dots.to_rgba(polarities))
    return ax


def _plane(vectors: np.ndarray, polarities: np.ndarray) -> np.ndarray:
    """The first two principal components, turned so that polarity rises to the right."""
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-30)
    left, sizes, _ = np.linalg.svd(np.pad(directions - directions.mean(axis=0), ((0, 0), (0, 1))), full_matrices=False)
    points = left[:, :2] * sizes[:2]
    angle = np.arctan2(*(polarities @ points)[::-1])
    return points @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _label(ax: Any, words: list[str], points: np.ndarray, colours: np.ndarray) -> None:
    ax.figure.draw_without_rendering()  # settles the layout, so that the labels' boxes are final
    taken: list[Any] = []
    for word, point, colour in zip(words, points, colours, strict=True):
        label = ax.annotate(
            word, point, (0, 2), textcoords="offset points", ha="center", color=colour, size=9, parse_math=False
        )
        label.set_in_layout(False)
        if (box := label.get_window_extent()).count_overlaps(taken):
            label.remove()
        else:
            taken.append(box)
