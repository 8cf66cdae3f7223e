"""Load the part of a saved model that a command needs. A classifier's parts load without scikit-learn."""

from typing import Any

import sentifast

_DESCRIPTIONS = {"vectors": "word vectors", "word_vectors": "word vectors"}


def load(path: str, *kinds: str) -> tuple[str, Any]:
    """The kind and the model, which for a classifier is its `Predictor`."""
    from sentifast import loading

    with loading.opened(path) as (kind, state):
        if kind == "classifier" and kind in kinds:
            from sentifast.classifier import Predictor

            return kind, Predictor.from_state(state["predictor"])
        if kind == "classifier" and "word_vectors" in kinds:
            if state["vectors"] is None:
                raise ValueError("this classifier had too few texts to use word vectors; train with --vectors-only")
            kind, state = "word_vectors", state["vectors"]
        if kind not in kinds:
            held, *wanted = (_DESCRIPTIONS.get(name, f"a {name}") for name in (kind, *kinds))
            raise ValueError(f"it holds {held}, but this needs {' or '.join(dict.fromkeys(wanted))}")
        return kind, loading.restore(kind, state)


def word_vectors(path: str) -> "sentifast.WordVectors":
    model = load(path, "vectors", "word_vectors")[1]
    return getattr(model, "vectors_", model)


def target(vectors: "sentifast.WordVectors", name: str | None) -> Any:
    """The aspect or category that `--target` names."""
    from sentifast.cli.labels import label_key

    if name is None and len(vectors.targets) <= 1:
        return None
    for candidate in vectors.targets:
        if name is not None and label_key(str(candidate)) == label_key(name):
            return candidate
    raise ValueError(f"--target must be one of: {', '.join(map(str, vectors.targets))}")
