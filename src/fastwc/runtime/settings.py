"""The options that say how a job runs. None of them changes its answer."""

import os
import re
from typing import Any, TypedDict

from fastwc.base.checks import whole_number
from fastwc.base.tuples import NamedTuple
from fastwc.errors import NO_WORKING_FOLDER, JobError, UsageError

CLUSTER_TASK_BYTES = 512 << 20  # a task's default memory on a cluster, whose size is unknown
_MOST_WORKERS = 1024
_MOST_REDUCES = 4096
_UNIT_POWERS = {"": 0, "k": 1, "m": 2, "g": 3, "t": 4}


class RunOptions(TypedDict, total=False):
    workers: int | None
    reduces: int | None
    chunk_size: int | str | None
    memory: int | str | None
    temp_dir: str | os.PathLike[str] | None
    checkpoint: str | os.PathLike[str] | None
    cluster: Any
    progress: bool | None
    verbose: bool


class Settings(NamedTuple):
    """Run options that have been checked. `None` leaves the choice to the job."""

    workers: int | None = None
    reduces: int | None = None
    chunk_size: int | None = None
    memory: int | None = None
    temp_dir: str | None = None
    checkpoint: str | None = None
    cluster: Any = None
    progress: bool | None = None
    verbose: bool = False


def make_settings(**options: Any) -> Settings:
    given = {name: value for name, value in options.items() if value is not None}
    for name, most in (("workers", _MOST_WORKERS), ("reduces", _MOST_REDUCES)):
        if name in given:
            given[name] = whole_number(name, given[name])
            if given[name] > most:
                raise UsageError(f"{name} must be at most {most}, not {given[name]}")
    for name in given.keys() & {"chunk_size", "memory"}:
        given[name] = parse_size(name, given[name])
    for name in given.keys() & {"temp_dir", "checkpoint"}:
        if not isinstance(given[name], str | os.PathLike) or given[name] == "":
            raise UsageError(f"{name} must be the path of a folder, not {given[name]!r}")
        try:
            given[name] = os.path.abspath(os.path.expanduser(given[name]))
        except FileNotFoundError as error:
            raise JobError(f"{given[name]}: {NO_WORKING_FOLDER}") from error
    return Settings(**given)


def parse_size(option: str, size: object, least: int = 1) -> int:
    """Read a size as people type it: KB, MB, GB count in 1000s; K, M, G, KiB, MiB, GiB in 1024s.

    >>> [parse_size("memory", size) for size in ("512MB", "1.5k", "2 KiB", 4096)]
    [512000000, 1536, 2048, 4096]
    """
    match = re.fullmatch(r"(\d*)(?:\.(\d*))?\s*(?:([kmgt])(i?b?)|b)?", str(size).strip().lower())
    if match and (match[1] or match[2]):
        whole, fraction, unit, suffix = match.groups("")
        base = 1000 if suffix == "b" else 1024
        scale: int = base ** _UNIT_POWERS[unit]
        amount: int = int(whole + fraction) * scale // 10 ** len(fraction)
        if amount >= least:
            return amount
    raise UsageError(f"{option} must be a size such as 4096, 512MB or 1.5G, not {size!r}")
