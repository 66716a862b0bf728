"""The options that every action takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from fastwc.base.checks import check_names, whole_number
from fastwc.errors import UsageError
from fastwc.flow.run import side_files
from fastwc.runtime.budget import ARROW_BYTES, CALLER_BYTES, MB, WORKER_BYTES, Budget
from fastwc.runtime.machine import Machine
from fastwc.runtime.settings import CLUSTER_TASK_BYTES, RunOptions, Settings, make_settings
from fastwc.shipping.modules import Module, find_modules

_PANDAS_BYTES = 50 * MB  # pyarrow imports it, if it can, to convert Python's objects.
_LEAST_TASK_BYTES, _LEAST_EVER = 8 * MB, 1 << 18
# The share of memory that items may fill. The rest covers errors in their estimated sizes, freed
# memory that Python does not reuse, and frames that are being read or written.
_USABLE = 0.7


class FlowOptions(RunOptions, total=False):
    files: side_files.FilePath | Iterable[side_files.FilePath] | None
    modules: Module | Iterable[Module] | None


class FlowSettings(NamedTuple):
    """Options that have been checked."""

    runtime: Settings
    inline: bool  # run in the caller's process, as `workers=0` asks
    side_files: dict[str, str]  # absolute paths, by file name
    modules: dict[str, list[str]]  # their files or folders, by name
    uses_arrow: bool = False  # whether the run reads or writes tables

    @property
    def budget(self) -> Budget:
        arrow = ARROW_BYTES + _PANDAS_BYTES if self.uses_arrow else 0
        least = min(_LEAST_TASK_BYTES, max((self.runtime.memory or 1 << 40) // 16, _LEAST_EVER))
        worker = 0 if self.inline else WORKER_BYTES + arrow
        caller = CALLER_BYTES + (arrow if self.inline or not arrow else ARROW_BYTES)
        return Budget(self.runtime, Machine(), least, worker, caller)

    def task_memory(self, slots: int) -> tuple[int, str]:
        """How many bytes of items one task may hold, and any warning about that."""
        if self.runtime.memory is None and self.runtime.cluster is not None:
            return CLUSTER_TASK_BYTES, ""
        share, warning = self.budget.share(slots)
        return int(share * _USABLE), warning


def make_flow_settings(options: Mapping[str, Any]) -> FlowSettings:
    check_names(options, FlowOptions.__annotations__)
    run = dict(options)
    files = side_files.find(run.pop("files", None))
    modules = find_modules(run.pop("modules", None))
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
    return FlowSettings(make_settings(**run), inline, files, modules)
