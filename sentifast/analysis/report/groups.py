"""The groups that a report compares, such as products or shops."""

from typing import Any, NamedTuple, Self

import numpy as np

from sentifast.targets import plain, read_column

MAX_GROUPS = 20_000
NO_GROUP = "(blank)"


class Groups(NamedTuple):
    codes: np.ndarray  # each row's position in `names`
    names: np.ndarray  # the group with the most rows comes first

    @classmethod
    def of(cls, by: Any, n_rows: int) -> Self:
        """Names that differ only in case or spacing are one group, under the commonest spelling."""
        column = read_column(by, "by", n_rows)
        if len(column.values) > MAX_GROUPS:
            raise ValueError(
                f"there are {len(column.values):,} groups, and the limit is {MAX_GROUPS:,}; "
                "group by a column whose values repeat, such as the product"
            )
        spellings = [*map(_name, column.values.tolist()), NO_GROUP]
        codes = column.codes % len(spellings)  # a missing value's -1 becomes the last
        members: dict[str, list[int]] = {}
        sizes = np.bincount(codes, minlength=len(spellings))
        for code in sorted(np.flatnonzero(sizes).tolist(), key=lambda code: (-sizes[code], spellings[code])):
            members.setdefault(plain(spellings[code]), []).append(code)
        merged = sorted(members.values(), key=lambda same: -sizes[same].sum())
        positions = np.zeros(len(spellings), np.int32)
        for position, same in enumerate(merged):
            positions[same] = position
        return cls(positions[codes], np.array([spellings[same[0]] for same in merged], object))


def _name(value: Any) -> str:
    """A column of whole numbers turns into floats when it has a gap, but product 7 is not "7.0"."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else " ".join(str(value).split())
