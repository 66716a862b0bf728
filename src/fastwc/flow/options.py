"""The options that every action takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from fastwc.errors import UsageError, check_names, whole_number
from fastwc.flow import side_files
from fastwc.runtime import machine
from fastwc.runtime.settings import CLUSTER_TASK_BYTES, RunOptions, Settings, make_settings

_PROCESS_BYTES = 30 << 20  # an interpreter with fastwc imported
_SMALLEST_TASK_BYTES = 1 << 18
# The share of memory that items may fill. The rest covers errors in their estimated sizes, freed
# memory that Python does not reuse, and frames that are being read or written.
_USABLE = 0.7


class FlowOptions(RunOptions, total=False):
    files: side_files.FilePath | Iterable[side_files.FilePath] | None


class FlowSettings(NamedTuple):
    """Options that have been checked."""

    runtime: Settings
    inline: bool  # run in the caller's process, as `workers=0` asks
    side_files: dict[str, str]  # absolute paths, by file name

    def task_memory(self, slots: int) -> int:
        """How many bytes of items one task may hold."""
        memory = self.runtime.memory
        if memory is None and self.runtime.cluster is not None:
            return CLUSTER_TASK_BYTES
        memory = memory or machine.available_memory() // 2
        for_items = max(memory - (slots + 1) * _PROCESS_BYTES, memory // 8)
        return max(int(for_items * _USABLE) // slots, _SMALLEST_TASK_BYTES)


def make_flow_settings(options: Mapping[str, Any]) -> FlowSettings:
    check_names(options, FlowOptions.__annotations__)
    run = dict(options)
    files = side_files.find(run.pop("files", None))
    if run.get("checkpoint") is not None:
        raise UsageError(
            "checkpoint is for word counts: nothing can tell whether a flow's functions and "
            "items are still those of the run that stopped; save a step with save_text instead"
        )
    inline = run.get("workers") is not None and whole_number("workers", run["workers"], 0) == 0
    if inline and run.get("cluster") is not None:
        raise UsageError("workers=0 runs a flow in this process, so it cannot go with cluster")
    if inline:
        del run["workers"]
    return FlowSettings(make_settings(**run), inline, files)
