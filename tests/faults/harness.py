"""Runs the real command, and lets faults strike it at chosen moments."""

import json
import os
import random
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import psutil
from faults.waiting import PATIENCE, has_ended, until

HANG = "time.sleep(3600)"


class Wire(NamedTuple):
    """A moment in a run: an audit event whose first argument matches a pattern."""

    event: str
    pattern: str
    in_caller: bool = False  # otherwise in any worker
    turns: tuple[int, ...] = ()  # which passes trip it, counted from 1 over all processes
    action: str = ""

    def does(self, action, *turns):
        return self._replace(action=action, turns=turns or (1,))

    def sends(self, number, *turns):
        """Have the process that trips it get a signal."""
        return self.does(f"os.kill(os.getpid(), {int(number)})", *turns)


WORKER_STARTS = Wire("begin", "")
TASK_OPENS_INPUT = Wire("open", r"/input\.")
TASK_WRITES = Wire("os.mkdir", r"/\d+\.draft$")
TASK_COMMITS = Wire("os.rename", r"/\d+\.draft$")
OUTPUT_COMMITS = Wire("os.rename", r"/draft$", in_caller=True)
CLEANING_UP = Wire("os.rmdir", r"(^|/)\d+$", in_caller=True)


def recording(task):
    """The moment before a finished task, such as `map.2`, is entered in the checkpoint."""
    return Wire("os.rename", rf"/{task}\.json\.draft$", in_caller=True)


def prose(seed, words=40_000):
    """A few common words, and many rare ones."""
    chance = random.Random(seed)
    picks = (f"{chance.choice('wW')}{int(chance.paretovariate(0.4)):x}" for _ in range(words))
    return "".join(word + chance.choice("    \n") for word in picks).encode()


def table(text, k=None):
    """What the command should print for an ASCII text."""
    ranked = sorted(Counter(text.split()).items(), key=lambda pair: (-pair[1], pair[0]))
    return b"".join(b"%d\t%s\n" % (count, token) for token, count in ranked[:k])


class Run:
    """A command that has been started, with `temp` for its temporary files."""

    def __init__(self, folder, temp, arguments, wires=(), before=(), file_limit=None, **streams):
        self._folder, self._temp, self._wires = folder, temp, list(wires)
        folder.mkdir()
        (folder / "wires.json").write_text(json.dumps(self._wires))
        path = [str(Path(__file__).with_name("site")), os.environ.get("PYTHONPATH")]
        variables = {"TRIPWIRES": str(folder), "TMPDIR": str(temp)}
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, path))
        if file_limit:
            variables |= {"TRIPWIRES_FILE_LIMIT": str(file_limit), "PYTHONDONTWRITEBYTECODE": "1"}
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen(
            [*before, sys.executable, *map(str, arguments)],
            env=os.environ | variables,
            start_new_session=True,
            **pipes | streams,
        )

    def wait(self, stdin=None):
        """Wait for the command, and for every process that it started."""
        self.stdout, stderr = self.process.communicate(stdin, timeout=PATIENCE)
        self.status, self.stderr = self.process.returncode, stderr.decode()
        until(lambda: all(map(has_ended, self.pids())))
        tripped = Counter(map(int, self._noted("tripped").split()))
        planned = Counter({number: len(wire.turns) for number, wire in enumerate(self._wires)})
        assert tripped == planned, f"a fault never struck\n{self.stderr}"
        return self

    def answer(self):
        """The output of a run that succeeded and left nothing behind."""
        assert self.status == 0, self.stderr
        assert os.listdir(self._temp) == []
        return self.stdout

    def error(self):
        """The one line of a run that failed, printed no result and left nothing behind."""
        assert (self.status, self.stdout or b"") == (1, b""), self.stderr
        assert os.listdir(self._temp) == []
        [line] = self.stderr.splitlines()
        return line

    def told(self, word):
        return [line.removeprefix("fastwc: ") for line in self.stderr.splitlines() if word in line]

    def passes(self, wire):
        return len(self._noted(self._wires.index(wire)))

    def pids(self):
        """The caller, then each worker that has started so far."""
        return [*map(int, self._noted("pids").split())]

    def abandon(self):
        with self.process:
            self.process.kill()
            for pid in self.pids():
                if self._owns(pid):
                    os.kill(pid, signal.SIGKILL)

    def _owns(self, pid):
        try:
            return psutil.Process(pid).environ().get("TRIPWIRES") == str(self._folder)
        except psutil.Error:
            return False

    def _noted(self, name):
        path = self._folder / str(name)
        return path.read_text() if path.exists() else ""
