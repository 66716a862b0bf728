"""How a job is divided, and how much memory each task gets."""

from __future__ import annotations

import os
import warnings
from typing import NamedTuple

from fastwc.counting.corpus import Corpus
from fastwc.errors import FastwcWarning
from fastwc.inputs.chunks import EXCERPT_BYTES
from fastwc.runtime import machine
from fastwc.runtime.settings import CLUSTER_TASK_BYTES, Settings

_MB = 1_000_000
# What a process takes before it holds any tokens; a worker's includes NumPy and pyarrow.
_CALLER_BYTES = 50 * _MB
_WORKER_BYTES = 80 * _MB
_LEAST_BUDGET = 16 * _MB
_LEAST_CHUNK = 1 << 20
# A lost task is done again, so none is large. But each one's vocabulary must be merged again.
_MOST_CHUNK = 256 << 20
_TASKS_PER_WORKER = 2
# The caller can merge so many bytes of rows sooner than reducers would start and finish.
_LEAST_MERGED, _MOST_MERGED = 8 << 20, 128 << 20
_SMALL_TABLE = 4 << 20  # However many tasks there are, the caller keeps up with tables like this.
LARGEST_TABLE = 256_000_000  # Past this, a flush costs less than the fresh pages to grow into.


class Plan(NamedTuple):
    """The choices that a task's output depends on. A resumed job takes them from its checkpoint."""

    seed: int  # for spans
    second_seed: int  # for rows, which may arrive in the first seed's order and would pile up
    workers: int
    reduces: int
    chunk_size: int
    fed_size: int
    candidates: list[str]  # the sieve's; none if it is not to run


def new_seed() -> int:
    return int.from_bytes(os.urandom(8))


def make_plan(settings: Settings, workers: int, corpus: Corpus, budget: int) -> Plan:
    weight = corpus.weight
    least_rounds = 1 if corpus.divides_evenly else _TASKS_PER_WORKER
    rounds = max(least_rounds, -(-weight // (workers * _MOST_CHUNK)))
    chunk_size = settings.chunk_size or max(-(-weight // (workers * rounds)), _LEAST_CHUNK)
    # A fed chunk is held by its worker, by the caller, and once more while the next is read.
    fed_size = min(settings.chunk_size or EXCERPT_BYTES, EXCERPT_BYTES, budget // 8)
    reduces = settings.reduces or min(workers * _TASKS_PER_WORKER, max(workers, 16))
    return Plan(new_seed(), new_seed(), workers, reduces, chunk_size, fed_size, [])


def fit_workers(settings: Settings) -> Settings:
    """Unless told how many workers to start, start no more than the memory can hold."""
    if settings.workers or settings.cluster is not None:
        return settings
    room = (_memory(settings) - _CALLER_BYTES) // (_WORKER_BYTES + 2 * _LEAST_BUDGET)
    return settings._replace(workers=max(1, min(machine.cpus(), room)))


def budget_of(settings: Settings, workers: int, kernel: str) -> int:
    """The bytes that one task may fill with tokens."""
    if settings.cluster is not None and not settings.memory:
        return CLUSTER_TASK_BYTES
    budget = (_memory(settings) - _CALLER_BYTES) // workers - _WORKER_BYTES
    if settings.memory and kernel == "python":
        message = "--memory does not apply to the python kernel, which holds the whole vocabulary"
        warnings.warn(message, FastwcWarning, stacklevel=2)
    elif settings.memory and budget < _LEAST_BUDGET:
        least = (_CALLER_BYTES + workers * (_WORKER_BYTES + _LEAST_BUDGET)) // _MB
        message = f"--memory is less than the processes themselves need; using {least} MB"
        warnings.warn(message, FastwcWarning, stacklevel=2)
    return max(budget, _LEAST_BUDGET)


def merged_by_caller(settings: Settings, budget: int) -> int:
    """The bytes of rows that the caller may merge by itself. A memory cap leaves it few."""
    if settings.checkpoint or settings.reduces:
        return 0  # A checkpoint is to hold all the work, and reducers asked for are to run.
    spare = 0 if settings.memory or settings.cluster is not None else budget // 8
    return min(max(spare, _LEAST_MERGED), _MOST_MERGED)


def left_to_caller(plan: Plan, corpus: Corpus, mergeable: int) -> int:
    """The size under which a task leaves its table to the caller: its share of `mergeable`."""
    if not mergeable:
        return 0
    tasks = -(-corpus.weight // plan.chunk_size)
    return max(_SMALL_TABLE, mergeable // max(tasks, 2))


def _memory(settings: Settings) -> int:
    return settings.memory or machine.available_memory() // 2
