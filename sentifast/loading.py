"""Read any saved model back."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from sentifast import storage
lazy from sentifast.classifier.inference import Predictor

Tokenizer = Callable[[str], Iterable[str]]

# A class is imported only when its kind turns up, since some need scikit-learn, which is slow to import.
_CLASSES = {
    "classifier": ("sentifast.classifier", "SentimentClassifier"),
    "graph": ("sentifast.lexicon", "LexicalGraph"),
    "lexicon": ("sentifast.lexicon", "Lexicon"),
    "vectors": ("sentifast.vectors", "SentimentVectors"),
    "word_vectors": ("sentifast.vectors", "WordVectors"),
}
_PREDICTOR = "sentifast.classifier.inference", "Predictor"
_READY_MODEL = "sentifast.english.model", "ReadyModel"


def load(path: storage.PathOrFile, tokenizer: Tokenizer | None = None) -> Any:
    """The vectors, classifier, graph or lexicon that `save` wrote to a path or binary file. No code in it is run.

    A file holds no functions, so a model that was fitted with your own `tokenizer` needs it again here.
    """
    with opened(path) as (kind, state):
        return restore(kind, state, tokenizer)


def load_predictor(path: storage.PathOrFile, tokenizer: Tokenizer | None = None) -> Predictor:
    """A saved classifier that only predicts and explains. It loads much sooner, since it needs no scikit-learn."""
    with opened(path) as (kind, state):
        if kind != "classifier":
            raise ValueError(f"its kind is {kind!r}, not 'classifier'; read it with sentifast.load")
        return restore(kind, {"predictor": state["predictor"]}, tokenizer)


def restore(kind: str, state: dict[str, Any], tokenizer: Tokenizer | None = None) -> Any:
    """The model of a state. A classifier that was saved without its training settings comes back as a Predictor."""
    module, name = _CLASSES[kind]
    if kind == "classifier" and "parameters" not in state:
        module, name = _READY_MODEL if "word_lists" in state else _PREDICTOR
    return getattr(import_module(module), name)._from_state(state, tokenizer=tokenizer)


@contextmanager
def opened(path: storage.PathOrFile) -> Iterator[tuple[str, dict[str, Any]]]:
    """The kind and state of a saved model. Whatever the block finds wrong with them is reported with the path."""
    saved, name = storage.read(path), storage.name_of(path)
    if saved.kind not in _CLASSES:
        raise ValueError(f"{name} holds a {saved.kind!r}, not one of: {', '.join(_CLASSES)}")
    try:
        yield saved.kind, saved.state
    except ValueError as error:
        raise ValueError(f"cannot load {name}: {error}") from error
    except storage.DAMAGE as error:
        raise ValueError(f"cannot load {name}: its {saved.kind} is damaged ({error!r})") from error
