"""Results with one row for each text or mention."""

import numpy as np


class Columns(dict[str, np.ndarray]):
    """Named columns of equal length, as keys and as attributes.

    It is a `dict` because pandas, polars and pyarrow all build a table from one.
    """

    def __getattr__(self, name: str) -> np.ndarray:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__} has no column {name!r}; it has {list(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]
