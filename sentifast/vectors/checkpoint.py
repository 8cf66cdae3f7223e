"""The training state on disk, so that a killed fit goes on to the result that it would have had."""

import secrets
import zlib
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import Any

from sentifast import storage
from sentifast.kernels.engine import floats
from sentifast.vectors.corpus import Corpus, Shard
from sentifast.vectors.objective import Parameters, Penalties
from sentifast.vectors.rounds import State
from sentifast.vectors.settings import Settings
from sentifast.vectors.sums import Sums
from sentifast.vectors.trained import Trained

STATE_FILE = "state.checkpoint"
THETA_FILES = "theta-*.checkpoint"


def _checksums(shard: Shard) -> list[int]:
    counts = shard.by_document
    return [zlib.crc32(array.data) for array in (counts.data, counts.indices, counts.indptr)]


def _identity(corpus: Corpus, settings: Settings, earlier: Trained | None) -> dict[str, Any]:
    """What may not change between a fit and its resumption, under the names that an error gives."""
    ratings = zlib.crc32(corpus.totals.rated_counts.tobytes())
    return {
        "documents, ratings or vocabulary": [*corpus.store.sum(_checksums, corpus.shards), ratings],
        "vectors to warm-start from": earlier and zlib.crc32(earlier.parameters.R.tobytes()),
        "random_state": settings.random_state if isinstance(settings.random_state, Integral) else None,
        "softmax": None if settings.softmax == "auto" else settings.softmax,
        **{name: getattr(settings, name) for name in ("n_components", "sentiment_weight", "doc_reg", "word_reg")},
    }


class Checkpoint:
    """A folder with a file of θ for each shard, and one of the rest, which names them and is replaced last."""

    def __init__(self, corpus: Corpus, settings: Settings, earlier: Trained | None) -> None:
        self.folder, self.store = Path(settings.checkpoint), corpus.store
        self.identity = _identity(corpus, settings, earlier)

    def load(self) -> tuple[State, Penalties] | None:
        """The saved state and its two penalties, if there is one."""
        if not (self.folder / STATE_FILE).exists():
            return None
        saved = storage.read(self.folder / STATE_FILE).state
        if changed := [name for name, value in self.identity.items() if saved["identity"].get(name) != value]:
            raise ValueError(
                f"the checkpoint in {self.folder} is of a fit with other {', '.join(changed)}; "
                "delete it or choose another folder"
            )
        theta = self.store.keep(storage.read(self.folder / name).state["theta"] for name in saved["theta"])
        sums = Sums(*saved["sums"])
        sums.expected = floats(sums.expected)  # format 1 held float64
        state = State(Parameters(*saved["parameters"]), theta, sums, saved["losses"], saved["promise"], saved["size"])
        return state, Penalties(*saved["penalties"])

    def save(self, state: State, penalties: Penalties) -> None:
        stamp = secrets.token_hex(4)
        names = [THETA_FILES.replace("*", f"{stamp}-{shard}") for shard in range(len(state.theta))]
        saved = {
            **state._asdict(),
            "parameters": list(state.parameters),
            "sums": list(vars(state.sums).values()),
            "theta": names,
            "identity": self.identity,
            "penalties": list(penalties),
        }
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            for name, theta in zip(names, self.store.fetch(state.theta), strict=True):
                storage.write(self.folder / name, "checkpoint", {"theta": theta})
            storage.write(self.folder / STATE_FILE, "checkpoint", saved)
        except OSError as error:
            for name in names:
                with suppress(OSError):
                    (self.folder / name).unlink()
            message = f"cannot write the checkpoint in {self.folder}: {error.strerror}; an earlier one there is whole"
            raise OSError(error.errno, message) from error
        for stale in set(self.folder.glob(THETA_FILES)) - {self.folder / name for name in names}:
            stale.unlink()
