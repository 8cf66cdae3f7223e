"""Files of every format, saved from made-up text, must keep giving the results beside them. Never save them anew."""

import json
from pathlib import Path

import numpy as np
import pytest

import sentifast as sf
from sentifast import storage

FILES = Path(__file__).parent
TEXTS = ["So crisp and good =)", "Not good, truly soggy", "très bad!", "unheard-of"]
RESULTS = {
    "classifier": lambda model: (model.predict(TEXTS).tolist(), model.predict_proba(TEXTS)),
    "graph": lambda model: (model.words, model.adjacency.toarray()),
    "lexicon": lambda model: ([*model, *dict(model.explain("fine"))], model.score(TEXTS)),
    "vectors": lambda model: (model.vectors_.index_to_key, model.transform(TEXTS)),
    "word_vectors": lambda model: (sorted(dict(model.most_similar("good", 2))), model.polarities()),
}


@pytest.mark.parametrize("kind", RESULTS)
@pytest.mark.parametrize("number", range(1, storage.FORMAT + 1))
def test_an_old_file_gives_the_same_results(number, kind):
    folder = FILES / f"format{number}"
    assert storage.read(folder / f"{kind}.sf").format == number
    expected_names, expected_numbers = json.loads((folder / "results.json").read_text("utf-8"))[kind]
    names, numbers = RESULTS[kind](sf.load(folder / f"{kind}.sf"))
    assert names == expected_names
    # Instruction sets round float32 sums differently.
    assert numbers.ravel().tolist() == pytest.approx(expected_numbers, abs=1e-6)


@pytest.mark.parametrize("load", [sf.load, sf.load_predictor])
@pytest.mark.parametrize("name", ["format1/classifier_of_stars", "format2/classifier"])
def test_an_old_classifier_reads_texts_by_its_old_rules(name, load, tmp_path):
    """The texts try negations, "but", marks, unknown words, and what format 2 respells or stresses."""
    expected = json.loads((FILES / f"{name}.json").read_text("utf-8"))
    old = load(FILES / f"{name}.sf")
    old.save(tmp_path / "saved again")
    for model in (old, load(tmp_path / "saved again")):
        np.testing.assert_allclose(model.decision_function(list(expected)), list(expected.values()), atol=1e-5)
