"""The engine that runs tasks on a Dask cluster.

Dask places tasks, moves parts between workers, and recomputes what a dead worker held. It does not
recover from a frozen worker, so this package adds that: a `Roster` tracks which workers have
stopped sending heartbeats, and work that depends on one is run again elsewhere.
"""

from fastwc.errors import require

require("distributed", "cluster")

from fastwc.runtime.cluster.engine import ClusterEngine  # noqa: E402

__all__ = ["ClusterEngine"]
