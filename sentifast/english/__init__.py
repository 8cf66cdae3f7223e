"""The ready English model. docs/english.md is its card, and `python -m bench.tune.english` builds its file."""

import os
from functools import cache

# `import sentifast` loads this file, and should not wait for NumPy.
lazy from sentifast import storage
lazy from sentifast.english.model import ReadyModel

PATH = os.path.join(os.path.dirname(__file__), "english.sf")


@cache
def english() -> ReadyModel:
    """The classifier of negative, neutral and positive English that ships with sentifast, with its `lexicon`."""
    return ReadyModel._from_state(storage.read(PATH).state)
