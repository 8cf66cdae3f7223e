"""Rebuild the ready English model's file, and score it on the rows where its settings are chosen.

The first run downloads the two teachers and takes about an hour. Later ones take three minutes.
"""

import os

from bench import sets
from bench.common import print_table
from bench.tune.english.build import build
from sentifast.english import PATH

model = build()
model.save(PATH)
print(f"{PATH}: {os.path.getsize(PATH):,} bytes, {len(model.model.index):,} terms, {len(model.lexicon):,} polar words")

rows = []
for name in sets.SETS:
    texts, signs = sets.texts_and_signs(name, test=False)
    if texts:
        probabilities = model.predict_proba(texts)
        scores, predicted = probabilities[:, -1] - probabilities[:, 0], probabilities.argmax(axis=1) - 1
        rows.append([name, sets.two_way(signs, scores), sets.three_way(signs, predicted)])
print_table("Training and development rows", ["set", "two-way", "three-way"], rows)
