"""The ready English model. docs/english.md is its card, and `python -m bench.tune.english` builds its file."""

import os
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sentifast.english.model import ReadyModel

PATH = os.path.join(os.path.dirname(__file__), "english.sf")


@cache
def english() -> ReadyModel:
    """The classifier of negative, neutral and positive English that ships with sentifast, with its `lexicon`."""
    # Imported here because `import sentifast` loads this file, and should not wait for NumPy.
    from sentifast import storage
    from sentifast.english.model import ReadyModel

    return ReadyModel._from_state(storage.read(PATH).state)
