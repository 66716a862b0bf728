"""How many CPUs and how much memory this process may use, containers' limits included."""

from __future__ import annotations

import os
from collections.abc import Iterator

_PROC, _CGROUPS = "/proc", "/sys/fs/cgroup"


class Machine:
    """What a plan may use. A figure that is not given is read when it is first asked for.

    `engine` names an engine that is running already. `cpus` is then its slots.
    """

    def __init__(self, cpus: int = 0, memory: int = 0, engine: str | None = None) -> None:
        self._cpus, self._memory, self.engine = cpus, memory, engine

    @property
    def cpus(self) -> int:
        self._cpus = self._cpus or cpus()
        return self._cpus

    @property
    def memory(self) -> int:
        """The bytes that are available."""
        self._memory = self._memory or available_memory()
        return self._memory


def cpus() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [count or 1]
    for group in _groups("cpu"):
        quota = _words(group, "cpu.max") or (
            _words(group, "cpu.cfs_quota_us") + _words(group, "cpu.cfs_period_us")
        )
        if len(quota) == 2 and quota[0].isdigit():
            limits.append(-(-int(quota[0]) // int(quota[1])))
    return min(limits)


def available_memory() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    meminfo = _words(_PROC, "meminfo")
    if "MemAvailable:" in meminfo:
        limits.append(int(meminfo[meminfo.index("MemAvailable:") + 1]) * 1024)
    for group in _groups("memory"):
        words = _words(group, "memory.stat")
        figures = dict(zip(words[::2], words[1::2], strict=False))
        # In v1 this figure is the only sign of a limit on a group that the container cannot see.
        stated = [figures.get("hierarchical_memory_limit", "")]
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            stated += _words(group, name)
        limits += [int(limit) - _in_use(group, figures) for limit in stated if limit.isdigit()]
    return max(min(limits), 1)


def _in_use(group: str, figures: dict[str, str]) -> int:
    """The bytes that a control group holds, without the cached files that it would give up."""
    used = _words(group, "memory.current") or _words(group, "memory.usage_in_bytes") or ["0"]
    names = ("active_file", "inactive_file")  # In v1, the totals include the groups below.
    cached = sum(int(figures.get(f"total_{name}", figures.get(name, 0))) for name in names)
    return max(int(used[0]) - cached, 0)


def _groups(controller: str) -> Iterator[str]:
    """Yield the folders of this process's control groups and their ancestors, v1 and v2."""
    for entry in _words(_PROC, "self/cgroup"):
        controllers, _, path = entry.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            names = [name for name in path.split("/") if name]
            for depth in range(len(names) + 1):
                yield os.path.join(_CGROUPS, controllers, *names[:depth])


def _words(folder: str, name: str) -> list[str]:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return os.fsdecode(file.read()).split()
    except OSError:
        return []


def return_free_memory() -> None:
    """glibc keeps freed memory that lies below any that is still in use, unless it is asked."""
    import ctypes

    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
