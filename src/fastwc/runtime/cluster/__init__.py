"""The engine that runs tasks on a Dask cluster.

Dask places tasks, moves parts between workers, and redoes what a dead worker took with it. It has
no answer to a worker that is frozen, so that is what this package adds: a `Roster` tells which
workers are silent, and whatever waits on one is done again elsewhere.
"""

from fastwc.errors import require

require("distributed", "cluster")

from fastwc.runtime.cluster.engine import ClusterEngine  # noqa: E402

__all__ = ["ClusterEngine"]
