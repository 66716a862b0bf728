"""One timed count. It has a process of its own, so that it starts cold and owns its memory."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

from fastwc.counting import pipeline
from fastwc.counting.corpus import Files
from fastwc.counting.query import Query
from fastwc.errors import FastwcError, JobError
from fastwc.inputs.sources import Source
from fastwc.inputs.stats import InputStats
from fastwc.runtime.job import Job
from fastwc.runtime.pool import forking, processes
from fastwc.runtime.settings import Settings

_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from fastwc.api.bench.trial import serve; serve()"


class Trial(NamedTuple):
    sources: list[Source]
    query: Query
    settings: Settings


class TrialResult(NamedTuple):
    top: list[tuple[str, int]]
    tokens: int
    stats: InputStats
    peak: int  # bytes: each process's own peak, added up


def run(trial: Trial) -> tuple[float, TrialResult]:
    """Return the seconds from the start of the process to its end, and what it found."""
    command = [sys.executable, "-c", _BOOT, *map(str, sys.path)]
    began = time.perf_counter()
    done = subprocess.run(command, input=pickle.dumps(trial), capture_output=True)
    seconds = time.perf_counter() - began
    if done.returncode:
        said = done.stderr.decode(errors="replace").splitlines()
        cause = said[-1] if said else f"status {done.returncode}; it may have run out of memory"
        raise JobError(f"the count with the {trial.query.kernel} kernel ended with {cause}")
    reply = pickle.loads(done.stdout)
    if isinstance(reply, FastwcError):
        raise reply
    return seconds, reply


def serve() -> None:
    """The trial's process: a `Trial` comes in, and a `TrialResult` or an error goes out."""
    forking.allow()  # Workers start as the command's do.
    reply: TrialResult | FastwcError
    try:
        reply = _count(*pickle.load(sys.stdin.buffer))
    except FastwcError as error:
        reply = error
    pickle.dump(reply, sys.stdout.buffer)


def _count(sources: list[Source], query: Query, settings: Settings) -> TrialResult:
    corpus = Files(sources)
    if query.kernel == "python" and settings.workers == 1:
        # A pool of one would charge Python for sending its counter to the parent.
        with Job(settings, "memory") as job:
            _, answer = pipeline.count_in(job, query, settings._replace(chunk_size=1 << 62), corpus)
    else:
        _, answer = pipeline.count(query, settings, corpus)
    top = [pair for rows in answer.ranked.batches() for pair in rows.pairs()]
    peak = sum(map(_peak_of, [os.getpid(), *processes.ids()]))
    return TrialResult(top, answer.tokens, answer.stats, peak)


def _peak_of(process: int) -> int:
    """Only Linux tells this. `getrusage` would report the peak of the notebook that started us."""
    with suppress(OSError), open(f"/proc/{process}/status", "rb") as status:
        return sum(int(line.split()[1]) * 1024 for line in status if line.startswith(b"VmHWM:"))
    return 0
