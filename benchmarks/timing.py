"""Time whole processes in alternating runs, and find the peak memory of each process tree.

    results = alternate(
        {"fastwc": Program([FASTWC, "top10", path], [path]), "awk": Program([...], [path])}, runs=5
    )
    results["awk"].median / results["fastwc"].median

A program's first run warms it up and is sampled for memory. The timed runs are not sampled.
"""

import os
import re
import signal
import statistics
import subprocess
import sysconfig
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import psutil

FASTWC = Path(sysconfig.get_path("scripts"), "fastwc")

# How long the sampler rests, as a multiple of the time that its last sample took.
CLOSELY, LIGHTLY = 1, 100

_LONGEST_SECONDS = 900
_LEAST_FREE_SHARE = 0.25
_MAPPING = re.compile(rb"\n[0-9a-f]+-[0-9a-f]+ \S+ \S+ \S+ \d+ +(.*)(?:\n.*)+?\nPss: +(\d+)")


class Failed(Exception):
    """A program ended with an error, or had to be stopped."""


class Run(NamedTuple):
    seconds: float
    peak: int  # bytes; 0 if the run was not sampled
    stdout: bytes
    stderr: bytes


class Program(NamedTuple):
    argv: Sequence[str | Path]
    inputs: Sequence[Path] = ()  # warmed before each run, and left out of its memory
    answer: Callable[[Run], object] = attrgetter("stdout")
    clock: Callable[[Run], float] = attrgetter("seconds")
    once: bool = False  # too slow to repeat: one run is both timed and, lightly, sampled


@dataclass
class Result:
    seconds: list[float] = field(default_factory=list)
    answers: list[object] = field(default_factory=list)  # of every run, timed or not
    peak: int = 0
    failure: str | None = None

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)


def alternate(programs: dict[str, Program], runs: int) -> dict[str, Result]:
    """Run the programs in turn, so that a slow spell of the machine falls on all of them."""
    results = {name: Result() for name in programs}
    for turn in range(runs + 1):
        for name, program in programs.items():
            result = results[name]
            if result.failure or (program.once and turn != 1):
                continue
            sampling = LIGHTLY if program.once else None if turn else CLOSELY
            try:
                done = run(program.argv, program.inputs, sampling)
                result.answers.append(program.answer(done))
                result.peak = max(result.peak, done.peak)
                if turn:
                    result.seconds.append(program.clock(done))
            except Failed as failure:
                result.failure = str(failure)
    return results


def run(
    argv: Sequence[str | Path], inputs: Sequence[Path] = (), sampling: int | None = None
) -> Run:
    """Run a command to its end, with its inputs in the page cache."""
    warm(inputs)
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, start_new_session=True
        )
        watch = _Watch(process.pid, inputs, sampling)
        try:
            status = process.wait()
            seconds = time.perf_counter() - start
        finally:
            watch.end()
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        stdout.seek(0)
        stderr.seek(0)
        done = Run(seconds, watch.peak, stdout.read(), stderr.read())
    if status:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        raise Failed(watch.stopped_for or (lines[-1] if lines else f"exit status {status}"))
    return done


def warm(paths: Sequence[Path]) -> None:
    """Read files, and the files in folders, into the page cache."""
    buffer = bytearray(1 << 20)
    for path in map(Path, paths):
        for each in path.iterdir() if path.is_dir() else [path]:
            with open(each, "rb", buffering=0) as file:
                while file.readinto(buffer):
                    pass


def tree_memory(pid: int, inputs: Sequence[Path] = ()) -> int:
    """The proportional set size of a process and its descendants, less their mapped inputs."""
    aside = tuple(os.fsencode(os.path.realpath(path)) for path in inputs)
    kibibytes, pids = 0, [pid]
    while pids:
        process = Path(f"/proc/{pids.pop()}")
        with suppress(OSError):  # It has just ended.
            mappings = _MAPPING.findall(b"\n" + (process / "smaps").read_bytes())
            kibibytes += sum(int(pss) for path, pss in mappings if not path.startswith(aside))
            for thread in (process / "task").iterdir():
                with suppress(OSError):
                    pids += (thread / "children").read_text().split()
    return kibibytes * 1024


class _Watch:
    """Samples a process tree's memory, and stops it before it hangs or starves the machine."""

    def __init__(self, pid: int, inputs: Sequence[Path], sampling: int | None) -> None:
        self.peak = 0
        self.stopped_for: str | None = None
        self._ended = threading.Event()
        self._threads = [threading.Thread(target=self._guard, args=[pid])]
        if sampling:
            self._threads.append(
                threading.Thread(target=self._sample, args=[pid, inputs, sampling])
            )
        for thread in self._threads:
            thread.start()

    def end(self) -> None:
        self._ended.set()
        for thread in self._threads:
            thread.join()

    def _guard(self, pid: int) -> None:
        deadline = time.monotonic() + _LONGEST_SECONDS
        while not self.stopped_for:
            if self._ended.wait(0.2):
                return
            memory = psutil.virtual_memory()
            if memory.available < _LEAST_FREE_SHARE * memory.total:
                self.stopped_for = f"stopped with {_LEAST_FREE_SHARE:.0%} of memory left"
            elif time.monotonic() > deadline:
                self.stopped_for = f"stopped after {_LONGEST_SECONDS} s"
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)

    def _sample(self, pid: int, inputs: Sequence[Path], sampling: int) -> None:
        rest = 0.0
        while not self._ended.wait(rest):
            start = time.thread_time()
            self.peak = max(self.peak, tree_memory(pid, inputs))
            rest = sampling * (time.thread_time() - start)
