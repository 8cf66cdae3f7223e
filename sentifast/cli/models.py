"""The model that a command names: a saved file, or the word `english`."""

from typing import Any

import sentifast
lazy from sentifast import loading
lazy from sentifast.targets import label_key

ENGLISH = "english"
_DESCRIPTIONS = {"vectors": "word vectors", "word_vectors": "word vectors"}


def load(path: str, *kinds: str) -> tuple[str, Any]:
    """The kind and the model, which for a classifier is its `Predictor`: that needs no scikit-learn."""
    if path == ENGLISH:
        if "classifier" in kinds:
            return "classifier", sentifast.english()
        if "lexicon" in kinds:
            return "lexicon", sentifast.english().lexicon
        raise _wrong_kind("the english model is", "classifier", kinds)
    with loading.opened(path) as (kind, state):
        if kind == "classifier" and kind in kinds:
            state = {"predictor": state["predictor"]}
        elif kind == "classifier" and "word_vectors" in kinds:
            if state.get("vectors") is None:
                raise ValueError("this classifier has no word vectors; train some with --vectors-only")
            kind, state = "word_vectors", state["vectors"]
        elif kind not in kinds:
            raise _wrong_kind("it holds", kind, kinds)
        return kind, loading.restore(kind, state)


def _wrong_kind(subject: str, kind: str, kinds: tuple[str, ...]) -> ValueError:
    held, *wanted = (_DESCRIPTIONS.get(name, f"a {name}") for name in (kind, *kinds))
    return ValueError(f"{subject} {held}, but this needs {' or '.join(dict.fromkeys(wanted))}")


def prior(name: str, *kinds: str) -> Any:
    """What `--prior` names, as the library's `prior` takes it."""
    return {"auto": "auto", "none": None}[name] if name in ("auto", "none") else load(name, *kinds)[1]


def word_vectors(path: str) -> sentifast.WordVectors:
    model = load(path, "vectors", "word_vectors")[1]
    return getattr(model, "vectors_", model)


def target(vectors: sentifast.WordVectors, name: str | None) -> Any:
    """The aspect or category that `--target` names."""
    if name is None and len(vectors.targets) <= 1:
        return None
    for candidate in vectors.targets:
        if name is not None and label_key(str(candidate)) == label_key(name):
            return candidate
    raise ValueError(f"--target must be one of: {', '.join(map(str, vectors.targets))}")
