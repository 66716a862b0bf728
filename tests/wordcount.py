"""Fixtures for tests of the word count: input files, the command, and what it tells."""

import itertools
import logging
import os
import subprocess
import sys
import tempfile
from functools import partial
from typing import NamedTuple

import pytest
from oracle import to_bytes

import fastwc

COMMAND = [sys.executable, "-m", "fastwc"]


class Ending(NamedTuple):
    status: int
    out: bytes
    err: str

    def output(self):
        """Return what a command printed, if it succeeded without a word on standard error."""
        assert (self.status, self.err) == (0, "")
        return self.out

    def failure(self, status=1):
        """Return a command's message, if it failed with one line and no result."""
        assert (self.status, self.out) == (status, b""), self.err
        assert self.err.startswith("fastwc: ") and self.err.count("\n") == 1, self.err
        return self.err.removeprefix("fastwc: ").rstrip("\n")


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a new file in `tmp_path`, and return its path."""
    numbers = itertools.count()

    def write(content, name=None):
        path = tmp_path / (name or f"input-{next(numbers)}.txt")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(to_bytes(content))
        return path

    return write


@pytest.fixture(scope="session")
def count_small():
    """`fastwc.count` with its temporary files in memory: a disk is slow at many tiny tasks."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as path:
        yield partial(fastwc.count, temp_dir=path)


@pytest.fixture
def run(tmp_path):
    """Run the command in `tmp_path`. `stdin` is text, bytes or an open file."""

    def run(*arguments, stdin=b"", command=COMMAND, **popen):
        fed = {"input": to_bytes(stdin)} if isinstance(stdin, str | bytes) else {"stdin": stdin}
        popen = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **fed, **popen}
        done = subprocess.run([*command, *map(str, arguments)], cwd=tmp_path, timeout=120, **popen)
        return Ending(done.returncode, done.stdout or b"", (done.stderr or b"").decode())

    return run


@pytest.fixture
def told(caplog):
    """Return what `-v` would have said since the last call."""
    caplog.set_level(logging.INFO, "fastwc")

    def told():
        text = "\n".join(caplog.messages)
        caplog.clear()
        return text

    return told
