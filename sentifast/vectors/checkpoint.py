"""The training state on disk, so that a killed fit goes on to the result that it would have had."""

import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from sentifast import storage
from sentifast.shards.memory import Store
from sentifast.vectors.document_step import Sums
from sentifast.vectors.loop import State
from sentifast.vectors.objective import Parameters

STATE_FILE = "state.checkpoint"
THETA_FILES = "theta-*.checkpoint"


class Checkpoint:
    """A folder with a file of θ for each shard, and one of the rest, which names them and is replaced last."""

    def __init__(self, folder: str | os.PathLike[str], identity: dict[str, Any], store: Store) -> None:
        self.folder, self.identity, self.store = Path(folder), identity, store

    def load(self) -> tuple[State, tuple[float, float]] | None:
        """The saved state and its two penalties, if there is one."""
        if not (self.folder / STATE_FILE).exists():
            return None
        saved = storage.read(self.folder / STATE_FILE).state
        if changed := [name for name, value in self.identity.items() if saved["identity"].get(name) != value]:
            raise ValueError(
                f"the checkpoint in {self.folder} is of a fit with other {', '.join(changed)}; "
                "delete it or choose another folder"
            )
        theta = self.store.keep(storage.read(self.folder / name)[1]["theta"] for name in saved["theta"])
        progress = (saved[name] for name in ("losses", "promise", "size"))
        state = State(Parameters(*saved["parameters"]), theta, Sums(*saved["sums"]), *progress)
        return state, saved["penalties"]

    def save(self, state: State, penalties: tuple[float, float]) -> None:
        stamp = secrets.token_hex(4)
        names = [THETA_FILES.replace("*", f"{stamp}-{shard}") for shard in range(len(state.theta))]
        saved = {
            **state._asdict(),
            "parameters": list(state.parameters),
            "sums": list(state.sums),
            "theta": names,
            "identity": self.identity,
            "penalties": penalties,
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
