"""Read any saved model back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sentifast
from sentifast import storage

_CLASSES = {
    "classifier": "SentimentClassifier",
    "graph": "LexicalGraph",
    "lexicon": "Lexicon",
    "vectors": "SentimentVectors",
    "word_vectors": "WordVectors",
}


def load(path: storage.StrPath, tokenizer: Callable[[str], Any] | None = None) -> Any:
    """The vectors, classifier, graph or lexicon that `save` wrote to `path`. No code in the file is run.

    A file holds no functions, so a model that was fitted with your own `tokenizer` needs it again here.
    """
    with opened(path) as (kind, state):
        return restore(kind, state, tokenizer)


def restore(kind: str, state: dict[str, Any], tokenizer: Callable[[str], Any] | None = None) -> Any:
    return getattr(sentifast, _CLASSES[kind])._from_state(state, tokenizer=tokenizer)


@contextmanager
def opened(path: storage.StrPath) -> Iterator[tuple[str, dict[str, Any]]]:
    """The kind and state of a saved model. Whatever the block finds wrong with them is reported with the path."""
    kind, state, _ = storage.read(path)
    if kind not in _CLASSES:
        raise ValueError(f"{path} holds a {kind!r}, not one of: {', '.join(_CLASSES)}")
    try:
        yield kind, state
    except ValueError as error:
        raise ValueError(f"cannot load {path}: {error}") from error
    except storage.DAMAGE as error:
        raise ValueError(f"cannot load {path}: its {kind} is damaged ({error!r})") from error
