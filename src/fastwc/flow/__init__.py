"""Flows: map, filter, reduce and join in Python, here or on a Dask cluster.

A `Dataset` is a graph of nodes, and nothing runs until a result is asked for. The planner then
fuses the nodes' `Step`s into stages that end at shuffles. A `FlowRun` hands each stage to the
runtime, as one task for each partition.
"""

from fastwc.flow.constructors import frame, items, mongodb, records, source, text
from fastwc.flow.dataset import Dataset
from fastwc.flow.run.side_files import side_file

__all__ = ["Dataset", "frame", "items", "mongodb", "records", "side_file", "source", "text"]
