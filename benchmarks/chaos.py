"""Run many small counts while killing and freezing their processes at random.

The seed fixes the text, each job's options, and its faults with their delays. Where a fault finds
the job is up to the scheduler. The exit status is 1 if any job gave a wrong answer, hung, or left
a process or a file behind.
"""

import argparse
import gzip
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil
from timing import FASTWC

WORDS = 500_000
HANG_SECONDS = 180
FAULTS = {"kill one": 5, "kill all": 2, "freeze one": 3, "freeze all": 1, "kill the caller": 3}
EXACT, GAVE_UP = "exact", "gave up on a task that lost three workers"
FAILURES = ("wrong answer", "wrong error", "hung", "left a process", "left a file")


class Job(NamedTuple):
    number: int
    k: int | None
    lower: bool
    source: str  # "plain", "gzip" or "pipe"
    options: list[str]
    faults: list[tuple[float, str]]  # each with the CPU seconds that the job gets before it
    seed: float


def plan(number: int, chance: random.Random) -> Job:
    source = chance.choice(["plain", "plain", "gzip", "pipe"])
    options = [f"--workers={chance.randint(1, 3)}", f"--chunk-size={chance.randint(100, 900)}KB"]
    options += chance.choice([[], [], ["--kernel=python"], [f"--reduces={chance.randint(1, 6)}"]])
    kinds = {kind: n for kind, n in FAULTS.items() if source != "pipe" or "caller" not in kind}
    picked = chance.choices(list(kinds), list(kinds.values()), k=chance.randint(1, 4))
    faults = [(chance.uniform(0, 0.35), kind) for kind in picked]
    k, lower = chance.choice([None, None, 10]), chance.random() < 0.3
    return Job(number, k, lower, source, options, faults, chance.random())


def make_text(chance: random.Random) -> bytes:
    words = (f"{chance.choice('wW')}{int(chance.paretovariate(0.25)):x}" for _ in range(WORDS))
    return "".join(word + chance.choice("    \n") for word in words).encode()


def rows_of(text: bytes) -> list[bytes]:
    ranked = sorted(Counter(text.split()).items(), key=lambda pair: (-pair[1], pair[0]))
    return [b"%d\t%s\n" % (count, token) for token, count in ranked]


class Trial:
    """One job, in a folder of its own."""

    def __init__(self, job: Job, inputs: Path, folder: Path) -> None:
        self.events = Counter[str]()
        self._job, self._inputs, self._folder = job, inputs, folder
        self._chance = random.Random(job.seed)
        self._temp = folder / "temp"
        self._temp.mkdir()
        self._start()

    def _start(self) -> None:
        job, folder = self._job, self._folder
        argv = [FASTWC, f"top{job.k}" if job.k else "count", *job.options, "-v"]
        argv += ["--lower"] * job.lower + [f"--temp-dir={self._temp}"]
        if any("caller" in kind for _, kind in job.faults):
            argv.append(f"--checkpoint={folder / 'checkpoint'}")
        argv.append("-" if job.source == "pipe" else self._inputs / job.source)
        with (
            open(self._inputs / "plain", "rb") as stdin,
            open(folder / "stdout", "wb") as stdout,
            open(folder / "stderr", "ab") as stderr,
        ):
            self._caller = subprocess.Popen(
                argv, stdin=stdin, stdout=stdout, stderr=stderr, env=os.environ | self._mark
            )

    @property
    def _mark(self) -> dict[str, str]:
        """Every process of the job inherits this, and can be found by it after its parent dies."""
        return {"CHAOS_JOB": str(self._folder)}

    def play(self, expected: bytes) -> str:
        deadline = time.monotonic() + HANG_SECONDS
        for delay, kind in self._job.faults:
            self._let_work(delay, deadline)
            self._strike(kind, deadline)
        try:
            status = self._caller.wait(HANG_SECONDS)
        except subprocess.TimeoutExpired:
            status = None
        survivors = self._end_survivors()
        told = (self._folder / "stderr").read_text()
        self.events["retries"] = told.count(": retry of ")
        self.events["backups"] = told.count(": backup of ")
        self.events["tasks reused"] = sum(map(int, re.findall(r"(\d+) reused", told)))
        if status is None:
            return "hung"
        if survivors or os.listdir(self._temp):
            return "left a process" if survivors else "left a file"
        answer = (self._folder / "stdout").read_bytes()
        if status == 0:
            return EXACT if answer == expected else "wrong answer"
        earned = self.events["workers killed"] >= 3 and "killed 3 workers (SIGKILL)" in told
        return GAVE_UP if earned and status == 1 and not answer else "wrong error"

    def _let_work(self, seconds: float, deadline: float) -> None:
        """Delays are in CPU time, so that faults reach the late stages on a busy machine too."""
        if self._workers(deadline):
            enough = cpu_seconds(self._caller.pid) + seconds
            while self._is_running(deadline) and cpu_seconds(self._caller.pid) < enough:
                time.sleep(0.03)

    def _is_running(self, deadline: float) -> bool:
        return self._caller.poll() is None and time.monotonic() < deadline

    def _strike(self, kind: str, deadline: float) -> None:
        if not (workers := self._workers(deadline)):
            self.events["faults that came too late"] += 1
        elif kind == "kill the caller":
            self._caller.kill()
            self._caller.wait()
            self.events["callers killed and resumed"] += 1
            self._start()
        else:
            kills = kind.startswith("kill")
            for worker in workers if kind.endswith("all") else [self._chance.choice(workers)]:
                with suppress(psutil.NoSuchProcess):
                    worker.send_signal(signal.SIGKILL if kills else signal.SIGSTOP)
                    self.events["workers killed" if kills else "workers frozen"] += 1

    def _workers(self, deadline: float) -> list[psutil.Process]:
        """Wait until the job has a worker that is awake, or is over."""
        while self._is_running(deadline):
            if found := list(filter(is_awake_worker, children_of(self._caller.pid))):
                return found
            time.sleep(0.01)
        return []

    def _end_survivors(self) -> list[psutil.Process]:
        survivors = []
        for pid in psutil.pids():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if self._mark.items() <= process.environ().items():
                    survivors.append(process)
                    process.kill()
        return survivors


def children_of(pid: int) -> list[psutil.Process]:
    """Much cheaper than `Process.children`, which reads about every process of the machine."""
    children = []
    with suppress(OSError):
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(psutil.NoSuchProcess):
                children.append(psutil.Process(int(child)))
    return children


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, living or dead."""
    seconds = 0.0
    for process in [psutil.Process(pid), *children_of(pid)]:
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def is_awake_worker(process: psutil.Process) -> bool:
    """Until a child runs the worker's program, it shares the caller's memory and is part of it."""
    try:
        began = process.num_threads() > 1 or "runtime.worker" in " ".join(process.cmdline())
        return began and process.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


def try_job(inputs: Path, rows: dict[bool, list[bytes]], job: Job) -> Counter[str]:
    with tempfile.TemporaryDirectory(dir=inputs) as folder:
        trial = Trial(job, inputs, Path(folder))
        verdict = trial.play(b"".join(rows[job.lower][: job.k]))
        if verdict in FAILURES:
            print(f"{verdict}: {job}\n{Path(folder, 'stderr').read_text()}", file=sys.stderr)
    return trial.events + Counter([verdict])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=5, help="a frozen job leaves the CPUs idle")
    args = parser.parse_args()

    began, chance = time.monotonic(), random.Random(args.seed)
    text = make_text(chance)
    rows = {False: rows_of(text), True: rows_of(text.lower())}
    jobs = [plan(number, chance) for number in range(args.jobs)]
    with tempfile.TemporaryDirectory() as inputs, ThreadPoolExecutor(args.at_once) as pool:
        Path(inputs, "plain").write_bytes(text)
        Path(inputs, "gzip").write_bytes(gzip.compress(text, 1))
        totals = sum(pool.map(partial(try_job, Path(inputs), rows), jobs), Counter[str]())

    verdicts = [EXACT, GAVE_UP, *FAILURES]
    print(f"| {args.jobs} jobs, seed {args.seed}, {time.monotonic() - began:.0f} s | Count |")
    print("|---|--:|")
    for name in [*verdicts, *sorted(totals.keys() - set(verdicts))]:
        print(f"| {name} | {totals[name]} |")
    return int(any(totals[name] for name in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
