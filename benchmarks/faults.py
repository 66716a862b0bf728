"""What supervision costs a healthy run, what each fault adds, and how soon a job can be stopped.

Each round runs every case once, so that a slow spell of the machine falls on all of them. The
rounds strike at different moments. Every answer is checked against the healthy run's.
"""

import argparse
import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import corpora
import psutil
from oracle import digest
from timing import warm

COMMAND = "import sys; from fastwc.cli import main; sys.exit(main())"
# The product has no switch for this. The command's workers are forks, and inherit the change.
UNSUPERVISED = f"""
from fastwc.runtime import coordinator
from fastwc.runtime.pool import worker
assert coordinator._TICK_SECONDS and worker.HEARTBEAT_SECONDS
coordinator._TICK_SECONDS = worker.HEARTBEAT_SECONDS = 3600
{COMMAND}
"""
LATEST = 0.6  # of the healthy time; after that the workers may be done
MOST_FOR_A_KILL, MORE_FOR_A_FREEZE = 1.6, 5.0


class TooLate(Exception):
    """The job ended before the fault could strike."""


class Run:
    def __init__(self, arguments: list[str], folder: Path, program: str = COMMAND) -> None:
        self._output, self.temp = folder / "out.tsv", folder / "temp"
        self._output.unlink(missing_ok=True)
        self.temp.mkdir(exist_ok=True)
        argv = [sys.executable, "-c", program, *arguments, "-v", "-o", self._output]
        self._began = time.perf_counter()
        self.process = subprocess.Popen(
            [*argv, "--temp-dir", self.temp],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def busy_workers(self, moment: float) -> list[psutil.Process]:
        """Wait until so many seconds into the run, and then until a worker is busy."""
        time.sleep(max(self._began + moment - time.perf_counter(), 0))
        while self.process.poll() is None:
            workers = psutil.Process(self.process.pid).children()
            if busy := [worker for worker in workers if state_of(worker) == psutil.STATUS_RUNNING]:
                return busy
            time.sleep(0.005)
        raise TooLate

    def finish(self, expected: str | None = None) -> float:
        """Return the seconds that the run took."""
        self.told = self.process.communicate()[1]
        seconds = time.perf_counter() - self._began
        if self.process.returncode:
            sys.exit(self.told)
        self.answer = digest(self._output)
        if expected and self.answer != expected:
            sys.exit(f"wrong answer\n{self.told}")
        return seconds

    def stop(self, number: int, moment: float) -> float:
        """Signal the caller, and return the seconds until it and its workers are gone."""
        self.busy_workers(moment)
        workers = psutil.Process(self.process.pid).children()
        began = time.perf_counter()
        self.process.send_signal(number)
        self.process.communicate()
        while any(state_of(worker) != psutil.STATUS_ZOMBIE for worker in workers):
            time.sleep(0.002)
        return time.perf_counter() - began


def state_of(process: psutil.Process) -> str:
    with suppress(psutil.NoSuchProcess):
        return process.status()
    return psutil.STATUS_ZOMBIE


def one_round(arguments: list[str], share: float, folder: Path) -> Iterator[tuple[str, float]]:
    healthy = Run(arguments, folder)
    yield "healthy", (seconds := healthy.finish())
    yield "needless", len(re.findall("retry of|backup of", healthy.told))
    answer, moment = healthy.answer, share * seconds
    yield "unsupervised", Run(arguments, folder, UNSUPERVISED).finish(answer)

    for case, number in [("kill", signal.SIGKILL), ("freeze", signal.SIGSTOP)]:
        run = Run(arguments, folder)
        run.busy_workers(moment)[0].send_signal(number)
        yield case, run.finish(answer)
        yield f"{case} told", len(re.findall("retry of|backup of", run.told))

    yield "interrupt", Run(arguments, folder).stop(signal.SIGINT, moment)
    yield "files left", len(os.listdir(healthy.temp))

    kept = [*arguments, "--checkpoint", str(folder / "checkpoint")]
    yield "caller killed", Run(kept, folder).stop(signal.SIGKILL, moment)
    yield "finished", len(list(folder.glob("checkpoint/*/*.*.json")))
    resumed = Run(kept, folder)
    yield "resumed", resumed.finish(answer)
    yield "reused", sum(map(int, re.findall(r"(\d+) reused", resumed.told)))


def whole_round(arguments: list[str], share: float) -> list[tuple[str, float]]:
    """Play a round, and again with earlier faults if one of them misses its job."""
    while share > 0:
        with suppress(TooLate), tempfile.TemporaryDirectory() as folder:
            return list(one_round(arguments, share, Path(folder)))
        share -= 0.1
    sys.exit("the job ends before a fault can strike; take a larger corpus")


def rows(found: dict[str, list[float]]) -> Iterator[tuple[str, str, str, bool]]:
    """Yield each case, what was measured, its target, and whether that was met."""

    def spread(values: list[float]) -> str:
        return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"

    def total(name: str) -> int:
        return int(sum(found[name]))

    healthy, bare = found["healthy"], found["unsupervised"]
    usual = statistics.median(healthy)
    noise = max(max(times) - min(times) for times in (healthy, bare))
    yield (
        "Healthy",
        f"{spread(healthy)} s; {spread(bare)} s without heartbeats and watching; "
        f"{total('needless')} retries or backups",
        "the same, within the spread",
        usual - statistics.median(bare) <= noise and not total("needless"),
    )
    ratios = [killed / whole for killed, whole in zip(found["kill"], healthy, strict=True)]
    yield (
        "One worker killed",
        f"{spread(ratios)} times healthy; {total('kill told')} retries",
        f"at most {MOST_FOR_A_KILL} times",
        max(ratios) <= MOST_FOR_A_KILL,
    )
    more = [frozen - killed for frozen, killed in zip(found["freeze"], found["kill"], strict=True)]
    yield (
        "One worker frozen",
        f"{spread(more)} s more than a kill; {total('freeze told')} backups",
        f"at most {MORE_FOR_A_FREEZE:.0f} s more",
        max(more) <= MORE_FOR_A_FREEZE,
    )
    yield (
        "Resumed from a checkpoint",
        f"{total('reused')} of {total('finished')} finished tasks reused; "
        f"{spread(found['resumed'])} s",
        "all reused",
        found["reused"] == found["finished"],
    )
    yield (
        "Ctrl-C",
        f"all gone in {spread(found['interrupt'])} s; {total('files left')} files left",
        "within 1 s",
        max(found["interrupt"]) <= 1 and not total("files left"),
    )
    ended = found["caller killed"]
    yield "Caller killed", f"workers gone in {spread(ended)} s", "within 2 s", max(ended) <= 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--corpus", default="source", choices=corpora.TEXTS)
    parser.add_argument("--commands", nargs="+", default=["top10", "count"], metavar="COMMAND")
    corpora.add_folder_option(parser)
    args = parser.parse_args()
    corpus = corpora.build(args.corpora, f"{args.corpus}.txt")

    print("| Job | Case | Measured: median (range) | Target |\n|---|---|---|---|")
    for command in args.commands:
        found = defaultdict[str, list[float]](list)
        for number in range(1, args.rounds + 1):
            warm([corpus])
            for name, value in whole_round([command, str(corpus)], LATEST * number / args.rounds):
                found[name].append(value)
        for case, measured, target, met in rows(found):
            verdict = f"{target}: {'met' if met else 'missed'}"
            print(f"| `{command}` on {args.corpus} | {case} | {measured} | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
