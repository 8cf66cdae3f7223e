import os
from pathlib import Path

import pytest
from hypothesis import settings

from sentifast import runtime

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data; tests that ask for it are skipped without it."""
    folder = os.environ.get("SENTIFAST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SENTIFAST_DATA does not name a folder of real data")
    return Path(folder).resolve()


@pytest.fixture(params=[*runtime.supported_instruction_sets(), "numpy"])
def backend(request, monkeypatch):
    """Each instruction set that this processor has, then the NumPy twins."""
    if request.param == "numpy":
        return "numpy"
    monkeypatch.setattr(runtime, "isa", runtime.INSTRUCTION_SETS.index(request.param))
    return "native"


@pytest.fixture(scope="session")
def imdb(data):
    from sentifast.datasets import load_imdb

    return load_imdb(data / "aclImdb_v1.tar.gz")
