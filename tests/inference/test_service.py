"""The service of docs/pipelines.md, loaded once and answering from forked workers."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from sentifast.classifier.inference import Predictor

WORKERS = """
import io, multiprocessing

def ask(texts):
    body = json.dumps(texts).encode()
    [answer] = app({"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": len(body)}, lambda *_: None)
    return json.loads(answer)

requests = [[f"w{number} not w{number + 1}", None] for number in range(20)]
expected = [[model.predict(texts[:1] * 5000, n_threads=2)[0], None] for texts in requests]
with multiprocessing.get_context("fork").Pool(3) as workers:
    assert workers.map(ask, requests) == expected
"""


def test_forked_workers_answer_as_their_parent_would(chained, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "pipelines.md").read_text("utf-8")
    service = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[-1]
    Predictor(chained, np.array(["a", "b", "c"]), None, None).save(tmp_path / "reviews.sf")
    subprocess.run([sys.executable, "-c", service + WORKERS], cwd=tmp_path, check=True, timeout=120)
