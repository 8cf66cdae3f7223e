"""Write a file whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

StrPath = str | os.PathLike[str]

_NEW_FILE_MODE = 0o666  # less the umask, as `open` has it
_DESCRIPTORS = "/proc/self/fd"


def _open_nameless(folder: str) -> int | None:
    """A file that vanishes with the process, however that ends, until it is given a name. Only Linux has them."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir(_DESCRIPTORS):
        with suppress(OSError):  # nor does every file system
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, _NEW_FILE_MODE)
    return None


@contextmanager
def atomic_write(path: StrPath, mode: str = "wb") -> Iterator[IO[Any]]:
    """Open a file that replaces `path` only once the block ends well. Mode "w" writes UTF-8 with newlines as given."""
    options: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or device must not be replaced
        with open(path, mode, **options) as file:
            yield file
        return
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    draft = os.path.join(folder, f".sentifast-{os.urandom(6).hex()}.tmp")
    try:
        nameless = _open_nameless(folder)
        with open(draft if nameless is None else nameless, mode.replace("w", "x"), **options) as file:
            if os.path.exists(target):
                os.fchmod(file.fileno(), stat.S_IMODE(os.stat(target).st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless is not None:
                # Python follows the descriptor's link only if it is given a `src_dir_fd`, which is otherwise unused.
                os.link(f"{_DESCRIPTORS}/{nameless}", draft, src_dir_fd=nameless)
        os.replace(draft, target)
    except OSError as error:
        if error.errno and (error.filename in (None, draft) or error.filename2 == draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        if os.path.exists(draft):
            os.remove(draft)
