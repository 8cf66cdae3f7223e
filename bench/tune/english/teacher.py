"""Read texts with pretrained transformers. This takes about an hour of one core, so the results are cached."""

import hashlib
import os
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

FILM_TEACHER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"  # negative or positive
PRODUCT_TEACHER = "nlptown/bert-base-multilingual-uncased-sentiment"  # one to five stars
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "sentifast", "teacher")
TEXTS_PER_FILE = 4000
TOKENS_PER_BATCH = 768
MAX_TOKENS = 64
# The last layers know little but positive from negative. A middle one still tells a fact from an opinion.
MIDDLE_LAYER = 4


@cache
def load(name: str, quantized: bool) -> tuple[Any, Any]:
    """The tokenizer and the model. With 8-bit weights it is nearly twice as fast."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    model = AutoModelForSequenceClassification.from_pretrained(name).eval()
    if quantized:
        layers = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
        model = torch.ao.quantization.quantize_dynamic(model, layers)
    return AutoTokenizer.from_pretrained(name), model


def run(texts: list[str], name: str, quantized: bool = True) -> np.ndarray:
    """A row for each text: each class's log-odds against the one before, then its mean states in two layers."""
    import torch

    tokenizer, model = load(name, quantized)
    ids = tokenizer(texts, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    rows_by_length = defaultdict(list)  # texts of one length need no padding
    for row, own in enumerate(ids):
        rows_by_length[len(own)].append(row)
    result = np.empty((len(texts), model.config.num_labels - 1 + 2 * model.config.hidden_size), np.float16)
    for length, rows in rows_by_length.items():
        for batch in np.array_split(rows, 1 + len(rows) * length // TOKENS_PER_BATCH):
            with torch.inference_mode():
                output = model(torch.tensor([ids[row] for row in batch]), output_hidden_states=True)
            states = [output.hidden_states[layer].mean(dim=1) for layer in (MIDDLE_LAYER, -1)]
            result[batch] = torch.hstack([output.logits.diff(), *states]).numpy()
    return result


def cache_file(texts: list[str], name: str = FILM_TEACHER) -> Path:
    return CACHE / name / f"{hashlib.sha256(repr(texts).encode()).hexdigest()[:24]}.npy"


def read(texts: list[str], name: str = FILM_TEACHER) -> np.ndarray:
    """The result of `run`, from the cache where it is there."""
    (CACHE / name).mkdir(parents=True, exist_ok=True)
    parts = []
    for start in range(0, len(texts), TEXTS_PER_FILE):
        part = texts[start : start + TEXTS_PER_FILE]
        if not (file := cache_file(part, name)).exists():
            np.save(file.with_suffix(".part.npy"), run(part, name))
            file.with_suffix(".part.npy").replace(file)
        parts.append(np.load(file))
    return np.vstack(parts)


def stars(texts: list[str]) -> np.ndarray:
    """The probabilities of one to five stars."""
    steps = read(texts, PRODUCT_TEACHER)[:, :4].astype(np.float64)
    return softmax(np.pad(steps.cumsum(axis=1), [(0, 0), (1, 0)]), axis=1)
