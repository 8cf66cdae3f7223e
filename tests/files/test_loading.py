"""Every kind of model through a file and back, whole and damaged. SENTIFAST_FUZZ_ROUNDS sets how much damage."""

import os
import random
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import sentifast as sf
from sentifast import storage
from sentifast.classifier.inference import Predictor, Prior, unigram_model
from sentifast.text import Language

ROUNDS = int(os.environ.get("SENTIFAST_FUZZ_ROUNDS", 100))
KINDS = ["classifier", "predictor", "graph", "lexicon", "vectors", "word_vectors"]
OLD_CLASSIFIER = Path(__file__).parent / "format1" / "classifier.sf"
SIDES = {"up": ["good", "fine", "crisp", "=)"], "down": ["bad", "poor", "soggy", "très"]}
TEXTS, LABELS = zip(
    *((f"so {a} and {b}, truly", label) for label, words in SIDES.items() for a, b in permutations(words, 2)),
    strict=True,
)
JUNK = [None, True, -1, 0, 2, 2**31, 10**30, 0.5, float("nan"), "", "good", [], [[]], {}, ["a", "a"], np.empty(0)]


@pytest.fixture(scope="module")
def models():
    vectors = sf.SentimentVectors(3).fit(TEXTS, [label == "up" for label in LABELS])
    graph = sf.LexicalGraph.from_edges([("good", "fine"), ("fine", "poor", -1), ("poor", "bad"), ("bad", "soggy")])
    classifier = sf.SentimentClassifier("up", vectors=vectors, prior=None).fit(TEXTS, LABELS)
    words = unigram_model({"crisp": 1.0, "stale": -1.0}, Language(negations=["not"]))
    prior = Prior(words, [0, 10], [0, 1], [[[2]], [[1]]], [[0], [0]])
    return {
        "classifier": classifier,
        "predictor": Predictor(
            replace(classifier.predictor_.model, prior=prior), classifier.classes_, 1, 0, threshold=3
        ),
        "graph": graph,
        "lexicon": sf.SpinModel().fit(graph, ["good"], ["bad"]).lexicon_,
        "vectors": vectors,
        "word_vectors": vectors.vectors_,
    }


def use(kind, model):
    """Results that between them read all of a model's arrays."""
    if kind in ("classifier", "predictor", "old classifier"):
        return [
            model.predict_proba(TEXTS),
            model.predict(TEXTS[:1]),
            model.explain(TEXTS[0]).terms,
            model.top_terms(TEXTS),
            dict(model.predict_details(TEXTS)),
            dict(model.term_table()),
        ]
    if kind == "graph":
        return [sf.SpinModel().fit(model, ["good"], ["bad"]).spins_]
    if kind == "lexicon":
        return [model.score(TEXTS), model.table(), model.explain("fine")]
    if kind == "vectors":
        return [model.transform(TEXTS), model.infer_theta(TEXTS[:2]), *use("word_vectors", model.vectors_)]
    return [model.most_similar("good"), model.polarities()]


@pytest.mark.parametrize("kind", KINDS)
def test_a_loaded_model_gives_identical_results(models, kind, tmp_path):
    models[kind].save(tmp_path / "first")
    loaded = sf.load(tmp_path / "first")
    np.testing.assert_equal(use(kind, loaded), use(kind, models[kind]))
    loaded.save(tmp_path / "second")
    np.testing.assert_equal(use(kind, sf.load(tmp_path / "second")), use(kind, loaded))


@pytest.mark.parametrize(
    ("name", "method"), [("SentimentVectors", "transform"), ("SentimentClassifier", "predict_proba")]
)
def test_an_own_tokenizer_is_needed_again(name, method, tmp_path):
    model = getattr(sf, name)(tokenizer=str.split).fit(TEXTS, LABELS)
    model.save(tmp_path / "model")
    with pytest.raises(ValueError, match="tokenizer"):
        sf.load(tmp_path / "model")
    loaded = sf.load(tmp_path / "model", tokenizer=str.split)
    np.testing.assert_array_equal(getattr(loaded, method)(TEXTS), getattr(model, method)(TEXTS))


def places(node):
    """Each (container, key) of a state, with one item standing for the rest of a list."""
    for key in node if isinstance(node, dict) else range(len(node))[:1]:
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def damaged(value, draw):
    if sp.issparse(value):
        if draw.random() < 0.5:
            return draw.choice(
                [value[:-1], value[:, :-1], value.astype(np.int8), value.astype(complex), sp.triu(value)]
            )
        name = draw.choice(["data", "indices", "indptr"])
        getattr(value, name)[draw.randrange(value.shape[0])] = draw.choice([-1, 0, 1, 1000])
        return value
    if isinstance(value, np.ndarray) and value.size and value.dtype.kind in "fiu" and draw.random() < 0.9:
        if draw.random() < 0.5:
            extremes = [np.nan, np.inf, 3e38, -1, 0] if value.dtype.kind == "f" else [-2, -1, 0, len(value), 2**31 - 1]
            value.flat[draw.randrange(value.size)] = np.array(draw.choice(extremes)).astype(value.dtype)
            return value
        shapes = [value[:-1], value[..., :-1], value.T, value[None], value.ravel(), value[::-1], np.tile(value, 2)]
        return draw.choice([*shapes, *(value.astype(dtype) for dtype in ("i1", "i8", "f2", "f8", "c8", "U3", "O"))])
    if isinstance(value, list) and value and draw.random() < 0.7:
        return draw.choice([value[:-1], value[1:], value * 2, value[::-1], [value[0]] * len(value)])
    return draw.choice(JUNK)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [*KINDS, "old classifier"])
def test_a_damaged_state_is_refused_or_harmless(models, kind, tmp_path):
    """These files have sound checksums, so the damage reaches each model's own checks."""
    whole, path, refused = tmp_path / "whole", tmp_path / "damaged", 0
    if kind == "old classifier":
        whole = OLD_CLASSIFIER
    else:
        models[kind].save(whole)
    for seed in range(ROUNDS):
        draw, (saved_kind, state, _) = random.Random(seed), storage.read(whole)
        every = list(places(state))
        arrays = [(node, key) for node, key in every if hasattr(node[key], "shape")]
        node, key = draw.choice(arrays if seed % 2 else every)
        node[key] = damaged(node[key], draw)
        storage.write(path, saved_kind, state)
        try:
            model = sf.load(path)
        except ValueError as error:
            assert str(path) in str(error)
            refused += 1
            continue
        try:
            use(kind, model)
        except ValueError, KeyError, OverflowError:
            pass  # such as a word that is no longer there
        except Exception as error:
            pytest.fail(f"seed {seed}: {key} = {node[key]!r} was loaded, and then raised {error!r}")
    assert refused > ROUNDS / 5


def test_damaged_bytes_are_refused_or_change_nothing(models, tmp_path):
    path, expected = tmp_path / "model", use("lexicon", models["lexicon"])
    models["lexicon"].save(path)
    whole = path.read_bytes()
    for seed in range(5 * ROUNDS):
        draw = random.Random(seed)
        start, size = draw.randrange(len(whole)), draw.choice([1, 1, 4, 50])
        path.write_bytes(whole[:start] + draw.randbytes(draw.choice([size, size, 0])) + whole[start + size :])
        try:
            model = sf.load(path)
        except ValueError as error:
            assert str(path) in str(error)
        else:
            np.testing.assert_equal(use("lexicon", model), expected)
