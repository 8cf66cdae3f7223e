"""Where shards live: in memory, on disk or on Dask workers.

A *column* is a list of handles, one for each shard, to immutable items such as counts or θ. Training only maps pure
functions over columns and adds up their sums in shard order, so it is the same code wherever the items are.
"""

from sentifast.shards.partitioned import is_dask, map_texts

__all__ = ["is_dask", "map_texts"]
