"""Tasks that misbehave to order. Workers import this module to run them."""

import itertools
import os
import re
import resource
import signal
import subprocess
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from fastwc.runtime.task import Task


class Script:
    """A task whose n-th attempt takes the n-th step. Later attempts simply succeed."""

    def __init__(self, folder, name, *steps):
        self.name, self._steps = name, steps
        self._folder = folder / name
        self._folder.mkdir()

    def __call__(self, context):
        for turn in itertools.count():
            with suppress(FileExistsError):
                os.symlink(str(os.getpid()), self._folder / str(turn))
                break
        Path(context.new_part()).write_text(f"{self.name} by attempt {turn}")
        extra = self._steps[turn](self, context) if turn < len(self._steps) else None
        return self.name if extra is None else extra

    @property
    def task(self):
        return Task(self.name, self)

    def pids(self):
        """The worker of each attempt so far."""
        turns = range(len(os.listdir(self._folder)))
        return [int(os.readlink(self._folder / str(turn))) for turn in turns]


def send(number):
    return partial(_send, number)


def _send(number, script, context):
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.kill(os.getpid(), number)


die = send(signal.SIGKILL)
freeze = send(signal.SIGSTOP)


def leave(script, context):
    os._exit(3)


def die_halfway_through_the_reply(script, context):
    return [bytes(1 << 20), _FatalToPickle()]


class _FatalToPickle:
    def __reduce__(self):
        os.kill(os.getpid(), signal.SIGKILL)


def fail(script, context):
    raise KeyError("no such tree")


def hang(script, context):
    time.sleep(3600)


def crawl(script, context):
    """Keep making progress, far too slowly ever to finish."""
    while True:
        context.advance(1)
        time.sleep(0.05)


def finish_once_backed_up(script, context):
    while len(script.pids()) < 2:
        time.sleep(0.01)


def wait_for(other, script, context):
    while not other.pids():
        time.sleep(0.01)


def hold_the_gil(seconds, script, context):
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    with suppress(KeyboardInterrupt):
        re.match(r"(a+)+$", "a" * 100 + "b")


def start_a_child_and_hang(note, script, context):
    child = subprocess.Popen(["sleep", "3600"])
    os.symlink(str(child.pid), note)
    child.wait()
