"""Pictures of fitted models. Each function draws on `ax`, or on a new figure, and returns the axes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
lazy from sklearn.manifold import TSNE

from sentifast.highlight import AGAINST, FOR
from sentifast.tables import import_extra
lazy from sentifast.lexicon import SpinModel
lazy from sentifast.vectors import SentimentVectors, WordVectors

_POSITIVE, _NEGATIVE, _NEUTRAL = (tuple(np.divide(colour, 255)) for colour in (FOR, AGAINST, (125, 125, 125)))
_COMMON_WORDS = 2000  # the map chooses among these, as rarer words' vectors are noisy
_LABEL_STYLE = {
    "size": 8.5,
    "ha": "center",
    "va": "center",
    "bbox": {"facecolor": "white", "linewidth": 0, "pad": 0.5},
    "in_layout": False,
    "parse_math": False,
}


def _axes(ax: Any, size: tuple[float, float] = (6, 3.6)) -> Any:
    if ax is None:
        ax = import_extra("matplotlib.pyplot", "plot").subplots(figsize=size, layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def loss_curve(model: SentimentVectors, *, ax: Any = None) -> Any:
    """The loss at the start and after each round."""
    losses, ax = model.loss_curve_, _axes(ax)
    ax.plot(losses, marker="o", markersize=4, color=_POSITIVE)
    ax.set(xlabel="round", ylabel="loss per token")
    ax.locator_params(axis="x", integer=True)
    ax.ticklabel_format(axis="y", useOffset=False)
    return ax


def magnetization(spin: SpinModel, *, ax: Any = None) -> Any:
    """The mean spin against β, with the value that the model chose."""
    trace, ax = spin.trace_, _axes(ax)
    ax.plot(trace.beta, trace.magnetization, marker="o", markersize=4, color=_POSITIVE)
    ax.axvline(spin.beta_, color=_NEGATIVE, linestyle="--", label=f"chosen β = {spin.beta_:.3g}")
    ax.set(xlabel="β", ylabel="magnetisation (mean spin)")
    ax.legend(frameon=False)
    return ax


def word_map(
    model: SentimentVectors | WordVectors,
    words: Iterable[str] | None = None,
    *,
    n_words: int = 150,
    target: Any = None,
    ax: Any = None,
) -> Any:
    """Words placed near their neighbours by t-SNE, and coloured by polarity.

    By default these are the `n_words` most polar of the common words or, without ratings, those with the longest
    vectors. A label moves by up to two lines to clear the others, and if it cannot, its word stays a dot.
    """
    vectors: Any = getattr(model, "vectors_", model)
    if isinstance(words, str):
        raise TypeError("words must be a list of words, not a single string")
    if words is None:
        words = [vectors.index_to_key[row] for row in _striking_rows(vectors, target)[:n_words]]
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
    dots = ax.scatter(*points.T, s=4, c=polarities, cmap=colours, vmin=-limit, vmax=limit, linewidths=0)
    ax.set_axis_off()
    ax.margins(0.07)
    if vectors.targets:
        ax.figure.colorbar(dots, ax=ax, label="polarity", shrink=0.5, aspect=25, extend="both")
    _label(ax, words, points, dots.to_rgba(polarities))
    return ax


def _striking_rows(vectors: WordVectors, target: Any) -> np.ndarray:
    if not vectors.targets:
        return np.argsort(-np.linalg.norm(vectors.vectors[:_COMMON_WORDS], axis=1), kind="stable")
    order = np.argsort(vectors.polarities(target)[:_COMMON_WORDS], kind="stable")
    return np.column_stack([order[::-1], order]).ravel()  # from the two ends in turn


def _plane(vectors: np.ndarray, polarities: np.ndarray) -> np.ndarray:
    """Points that keep neighbours together, turned so that polarity rises to the right."""
    perplexity = min(30, len(vectors) / 3)
    points = TSNE(perplexity=perplexity, metric="cosine", init="random", random_state=0).fit_transform(vectors)
    points -= points.mean(axis=0)
    angle = np.arctan2(*(polarities @ points)[::-1])
    return points @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _label(ax: Any, words: list[str], points: np.ndarray, colours: np.ndarray) -> None:
    ax.figure.draw_without_rendering()  # settles the layout, so that the labels' boxes are final
    taken: list[Any] = []
    for word, point, colour in zip(words, points, colours, strict=True):
        label = ax.annotate(word, point, (0, 0), textcoords="offset points", color=colour, **_LABEL_STYLE)
        for lines in (0, 1, -1, 2, -2):
            label.set_position((0, 1.15 * lines * label.get_size()))
            if not (box := label.get_window_extent()).count_overlaps(taken):
                taken.append(box)
                break
        else:
            label.remove()
