"""Run many small counts and flows while killing and freezing their processes at random.

The seed fixes the inputs, each job's options, and its faults with their delays. Where a fault finds
the job is up to the scheduler. The exit status is 1 if any job gave a wrong answer, hung, or left
a process or a file behind. It needs Linux.
"""

import argparse
import ctypes
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil
from chaos_work import Work, prepare, read_answer

HANG_SECONDS, GRACE_SECONDS, POLL_SECONDS = 180, 1, 0.02
FAULTS = {"kill one": 5, "kill all": 2, "freeze one": 3, "freeze all": 1, "kill the caller": 3}
EXACT, GAVE_UP = "exact", "gave up on a task that lost three workers"
FAILURES = ("wrong answer", "wrong error", "hung", "left a process", "left a file")
LATEST = 1.1  # of a job's usual work: faults add to it, and the last stages are to be hit too
PR_SET_CHILD_SUBREAPER = 36


class Job(NamedTuple):
    number: int
    name: str  # of its work
    source: str  # "plain", "gzip", "stdin" or "pipe"
    options: list[str]
    to_file: bool  # or else to standard output
    faults: list[tuple[float, str]]  # each after this share of the job's usual work
    seed: float


def plan(number: int, works: dict[str, Work], chance: random.Random) -> Job:
    [name] = chance.choices(list(works), [work.weight for work in works.values()])
    work = works[name]
    sources = ["plain"] if work.input == "texts" else ["plain", "plain", "gzip", "stdin", "pipe"]
    if work.input == "bzip2":  # A file that is compressed twice is refused.
        sources.remove("gzip")
    source = chance.choice(sources)
    options = [f"--workers={chance.randint(1, 3)}", f"--chunk-size={chance.randint(30, 300)}KB"]
    other_route = "--memory=1MB" if work.family == "flows" else "--kernel=python"
    options += chance.choice([[], [], [other_route], [f"--reduces={chance.randint(1, 6)}"]])
    picked = chance.choices(list(FAULTS), list(FAULTS.values()), k=chance.randint(1, 4))
    if work.family != "flows" and source in ("plain", "gzip") and "kill the caller" in picked:
        options.append("--checkpoint=checkpoint")
    moments = pairwise([0, *sorted(chance.uniform(0, LATEST) for _ in picked)])
    faults = [(end - start, kind) for (start, end), kind in zip(moments, picked, strict=True)]
    to_file = work.saves or (work.family != "flows" and chance.random() < 0.5)
    return Job(number, name, source, options, to_file, faults, chance.random())


class Trial:
    """One job, in a folder of its own. Its process runs no other trial meanwhile."""

    def __init__(self, job: Job, work: Work, inputs: Path, folder: Path) -> None:
        self.events = Counter[str]()
        self._job, self._work, self._folder = job, work, folder
        self._input = inputs / (work.input + (".gz" if job.source == "gzip" else ""))
        self._temp, self._output = folder / "temp", folder / "out" / "answer"
        self._temp.mkdir()
        self._output.parent.mkdir()
        self._chance = random.Random(job.seed)
        self._deadline = time.monotonic() + HANG_SECONDS
        self._saw_partial_output = False
        self._start()

    def _start(self) -> None:
        job, folder = self._job, self._folder
        is_named = job.source in ("plain", "gzip")
        argv = [*self._work.command, "-v", *job.options, self._input if is_named else "-"]
        if job.to_file:
            argv.append(f"--output={self._output}")
        feed = ["cat", self._input]
        with (
            subprocess.Popen(feed, stdout=subprocess.PIPE).stdout
            if job.source == "pipe"
            else open(os.devnull if is_named else self._input, "rb") as stdin,
            open(folder / "stdout", "wb") as stdout,
            open(folder / "stderr", "ab") as stderr,
        ):
            streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
            environment = os.environ | {"TMPDIR": str(self._temp)}
            self._caller = subprocess.Popen(argv, cwd=folder, env=environment, **streams)

    def measure(self) -> float:
        """Let the job run undisturbed. Return the CPU seconds that it used once it had a worker."""
        self._workers()
        began = ended = cpu_seconds(self._caller.pid)
        while self._is_running():
            ended = max(ended, cpu_seconds(self._caller.pid))
            time.sleep(POLL_SECONDS)
        return ended - began

    def disturb(self, usual_seconds: float) -> None:
        """Delays are in CPU time, so that faults reach the late stages on a busy machine too."""
        for share, kind in self._job.faults:
            if self._workers():
                enough = cpu_seconds(self._caller.pid) + share * usual_seconds
                while self._is_running() and cpu_seconds(self._caller.pid) < enough:
                    time.sleep(POLL_SECONDS)
            self._strike(kind)
        if self.events["faults that came too late"] == len(self._job.faults):
            self.events["jobs that no fault reached"] = 1

    def judge(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._caller.wait(self._deadline - time.monotonic())
        status, survivors = self._caller.returncode, end_survivors()
        told = (self._folder / "stderr").read_text()
        self.events["retries"] = told.count(": retry of ")
        self.events["backups"] = told.count(": backup of ")
        self.events["tasks reused"] = sum(map(int, re.findall(r"(\d+) reused", told)))
        if status is None:
            return "hung"
        if survivors:
            return "left a process"
        if set(self._temp.iterdir()) | set(self._output.parent.iterdir()) - {self._output}:
            return "left a file"
        answer = read_answer(self._output if self._output.exists() else self._folder / "stdout")
        if self._saw_partial_output or (status == 0 and answer != self._work.answer):
            return "wrong answer"
        if status == 0:
            return EXACT
        earned = self.events["workers killed"] >= 3 and "killed 3 workers (SIGKILL)" in told
        has_output = self._output.exists() or not self._work.answer.startswith(answer)
        return GAVE_UP if earned and status == 1 and not has_output else "wrong error"

    def _is_running(self) -> bool:
        return self._caller.poll() is None and time.monotonic() < self._deadline

    def _strike(self, kind: str) -> None:
        if not (workers := self._workers()):
            self.events["faults that came too late"] += 1
        elif kind == "kill the caller":
            self._caller.kill()
            self._caller.wait()
            self.events["callers killed and run again"] += 1
            if self._output.exists():
                self._saw_partial_output |= read_answer(self._output) != self._work.answer
                shutil.rmtree(self._output, ignore_errors=True)  # A saved folder must be new.
            self._start()
        else:
            kills = kind.startswith("kill")
            for worker in workers if kind.endswith("all") else [self._chance.choice(workers)]:
                with suppress(psutil.NoSuchProcess):
                    worker.send_signal(signal.SIGKILL if kills else signal.SIGSTOP)
                    self.events["workers killed" if kills else "workers frozen"] += 1

    def _workers(self) -> list[psutil.Process]:
        """Wait until the job has a worker that is awake, or is over."""
        while self._is_running():
            if found := list(filter(is_awake_worker, children_of(self._caller.pid))):
                return found
            time.sleep(POLL_SECONDS)
        return []


def adopt_orphans() -> None:
    """Whatever outlives a job's caller then becomes a child of this process."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError("cannot become a subreaper")


def end_survivors() -> list[psutil.Process]:
    _, survivors = psutil.wait_procs(children_of(os.getpid()), GRACE_SECONDS)
    while children := children_of(os.getpid()):
        for child in children:
            child.kill()
        psutil.wait_procs(children)
    return survivors


def children_of(pid: int) -> list[psutil.Process]:
    """Much cheaper than `Process.children`, which reads about every process of the machine."""
    children = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError, psutil.NoSuchProcess):
                listed = Path(f"/proc/{pid}/task/{thread}/children").read_text()
                children += map(psutil.Process, map(int, listed.split()))
    return children


def cpu_seconds(pid: int) -> float:
    """Of a process and its children, living or dead."""
    seconds = 0.0
    with suppress(psutil.NoSuchProcess):
        for process in [psutil.Process(pid), *children_of(pid)]:
            seconds += sum(process.cpu_times()[:4])
    return seconds


def is_awake_worker(process: psutil.Process) -> bool:
    """Until a child runs the worker's program, it shares the caller's memory and is part of it."""
    try:
        began = process.num_threads() > 1 or "pool.worker" in " ".join(process.cmdline())
        return began and process.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False


def usual_seconds(inputs: Path, name: str, work: Work) -> float:
    job = Job(0, name, "plain", ["--workers=2", "--chunk-size=150KB"], work.saves, [], 0)
    with tempfile.TemporaryDirectory(dir=inputs) as folder:
        trial = Trial(job, work, inputs, Path(folder))
        seconds = trial.measure()
        if (verdict := trial.judge()) != EXACT:
            sys.exit(f"with no fault, {name}: {verdict}\n{Path(folder, 'stderr').read_text()}")
    return seconds


def try_job(inputs: Path, job: Job, work: Work, seconds: float) -> Counter[str]:
    with tempfile.TemporaryDirectory(dir=inputs) as folder:
        trial = Trial(job, work, inputs, Path(folder))
        trial.disturb(seconds)
        if (verdict := trial.judge()) in FAILURES:
            print(f"{verdict}: {job}\n{Path(folder, 'stderr').read_text()}", file=sys.stderr)
    return trial.events + Counter([verdict, f"jobs of {work.family}"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=6, help="a frozen job leaves the CPUs idle")
    args = parser.parse_args()

    began, chance = time.monotonic(), random.Random(args.seed)
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(args.at_once, initializer=adopt_orphans) as pool,
    ):
        works = prepare(inputs := Path(folder), chance)
        measured = pool.map(partial(usual_seconds, inputs), works, works.values())
        usual = dict(zip(works, measured, strict=True))
        jobs = [plan(number, works, chance) for number in range(args.jobs)]
        trials = [pool.submit(try_job, inputs, j, works[j.name], usual[j.name]) for j in jobs]
        totals = sum((trial.result() for trial in trials), Counter[str]())

    verdicts = [EXACT, GAVE_UP, *FAILURES]
    print(f"| {args.jobs} jobs, seed {args.seed}, {time.monotonic() - began:.0f} s | Count |")
    print("|---|--:|")
    for name in [*verdicts, *sorted(totals.keys() - set(verdicts))]:
        print(f"| {name} | {totals[name]} |")
    return int(any(totals[name] for name in FAILURES))


if __name__ == "__main__":
    sys.exit(main())
