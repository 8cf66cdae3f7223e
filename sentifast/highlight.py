"""Colour the parts of a text by their weights, as HTML or for a terminal."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

Span = tuple[int, int, float]  # start, end and weight; where spans overlap, their weights add up
# Blue and orange stay apart for colour-blind readers.
FOR, AGAINST = (33, 113, 181), (217, 95, 2)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text that cannot send commands to a terminal."""
    return _CONTROL.sub(" ", text)


def _pieces(text: str, spans: Iterable[Span]) -> list[tuple[str, float, tuple[int, ...] | None]]:
    """The text cut at every span's ends, each piece with its weight and a colour light enough for black letters."""
    changes: defaultdict[int, float] = defaultdict(float, {0: 0.0, len(text): 0.0})
    for start, end, weight in spans:
        changes[start] += weight
        changes[end] -= weight
    pieces, weight = [], 0.0
    for start, end in pairwise(sorted(changes)):
        weight += changes[start]
        pieces.append((text[start:end], weight))
    largest = max((abs(weight) for _, weight in pieces), default=0.0)

    def tint(weight: float) -> tuple[int, ...] | None:
        if abs(weight) <= 0.05 * largest:
            return None
        strength = 0.1 + 0.55 * abs(weight) / largest
        return tuple(round(255 - strength * (255 - channel)) for channel in (FOR if weight > 0 else AGAINST))

    return [(piece, weight, tint(weight)) for piece, weight in pieces]


def to_html(text: str, spans: Iterable[Span]) -> str:
    marked = (
        f'<span style="color:#000;background:rgb{colour}" title="{weight:+.3f}">{html.escape(piece)}</span>'
        if colour
        else html.escape(piece)
        for piece, weight, colour in _pieces(text, spans)
    )
    # The classes keep a notebook from reading dollar signs as mathematics.
    return f'<p class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap">{"".join(marked)}</p>'


def to_ansi(text: str, spans: Iterable[Span]) -> str:
    return "".join(
        "\x1b[30;48;2;{};{};{}m{}\x1b[0m".format(*colour, piece) if colour else piece
        for piece, _, colour in _pieces(printable(text), spans)
    )
