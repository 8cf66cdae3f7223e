"""Aspects against those that people marked in the restaurant sentences of SemEval-2014."""

from collections import Counter

import numpy as np
import pandas as pd

import sentifast as sf
from bench import sets
from bench.common import print_table, run_sections
from sentifast.analysis.aspects.terms import singulars
from sentifast.text import ENGLISH

OFTEN = 10


def judged(split: str) -> pd.DataFrame:
    """The annotated mentions, with the `score` and `predicted` label of each one's first occurrence in its sentence."""
    rows = sets.table("restaurants").query("split == @split").copy()
    rows["score"], rows["predicted"] = 0.0, None
    for aspect, own in rows.groupby("aspect"):
        mentions = sf.aspects(own.text.tolist(), [aspect])
        found, first = np.unique(mentions.row, return_index=True)
        rows.loc[own.index[found], "score"] = mentions.score[first]
        rows.loc[own.index[found], "predicted"] = np.asarray(mentions.label)[first]
    rows["is_mixed"] = rows.groupby("text").sign.transform(lambda signs: signs.max() - signs.min() == 2)
    return rows


def signs() -> None:
    polar = judged("test").query("sign != 0")
    rows = [
        [name, len(own), 100 * (np.sign(own.score) == own.sign).mean(), 100 * (own.predicted == own.label).mean()]
        for name, own in (("all", polar), ("in a sentence with both signs", polar[polar.is_mixed]))
    ]
    print_table("Polar mentions of the test split", ["", "mentions", "right sign", "right label"], rows)


def found() -> None:
    rows = sets.table("restaurants")
    annotated = Counter(form for term in rows.aspect.str.lower() for form in {term, *singulars(term, ENGLISH)})
    commonest = [name for name, _ in Counter(sf.aspects(rows.text.unique()).aspect).most_common(20)]
    missed = [name for name in commonest if annotated[name] < OFTEN]
    print_table("The 20 aspects found most often", [f"annotated {OFTEN} times", "others"], [[20 - len(missed), missed]])


if __name__ == "__main__":
    run_sections(found, signs)
