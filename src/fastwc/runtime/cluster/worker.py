"""What runs on a Dask worker.

A task's result there is a tuple of bytes: its pickled `Receipt`, then the content of each part.
"""

from __future__ import annotations

import os
import pickle
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import distributed

import fastwc
from fastwc.errors import JobError, is_full_disk, warning_relay
from fastwc.runtime import shared
from fastwc.runtime.pool.messages import pack_error
from fastwc.runtime.task import Context

_PROGRESS_SECONDS = 0.25
_SMALL_PART = 1 << 20

Result = tuple[bytes, ...]


class Receipt(NamedTuple):
    value: Any
    remote_parts: int  # how many parts stay on the cluster
    sent_parts: list[bytes]  # the parts' contents, if they go to the caller instead
    warnings: list[str]  # The events that also carry them may arrive after the receipt.


def entry_points() -> tuple[Callable[..., Result], Callable[[Result, int, int], bytes]]:
    """Return the two functions that are submitted to Dask.

    They are local functions, so they are pickled by value. The scheduler then needs no fastwc,
    and a worker can report that its fastwc is missing or of another version.
    """
    version = fastwc.__version__

    def start(*arguments: Any) -> Result:
        try:
            from fastwc import __version__ as found
        except ImportError:
            found = "not installed"
        if found != version:
            error = RuntimeError(f"fastwc is {found} there, but {version} here")
            vars(error)["unfit_worker"] = distributed.get_worker().address
            raise error
        from fastwc.runtime.cluster.worker import run

        return run(*arguments)

    def pick(result: Result, number: int, count: int) -> bytes:
        if len(result) != 1 + count:
            raise RuntimeError("a task that was run again wrote another number of parts")
        return result[1 + number]

    return start, pick


def run(pickled: bytes, topic: str, send_parts: bool, *needs: bytes) -> Result:
    """Run a task in a private folder. Its exception is raised packed inside a `RuntimeError`."""
    worker = distributed.get_worker()
    try:
        progress = _Progress(worker, topic)
        with tempfile.TemporaryDirectory(prefix="fastwc-", dir=worker.local_directory) as folder:
            task, contents = shared.loads(pickled, needs)
            inputs = [os.path.join(folder, str(number)) for number in range(len(contents))]
            for path, content in zip(inputs, contents, strict=True):
                Path(path).write_bytes(content)
            apart = not worker.address.startswith("inproc:")
            context = Context(
                inputs, os.path.join(folder, "out"), progress.advance, in_worker=apart
            )
            context.home = worker.local_directory
            relayed = warning_relay.set(progress.warn)
            try:
                value = task(context)
            finally:
                warning_relay.reset(relayed)
            parts = [Path(path).read_bytes() for path in context.commit()]
        sys.stdout.flush()
        # A lone small part is nearly always a result: sending it now saves two round trips.
        if send_parts or (len(parts) == 1 and len(parts[0]) <= _SMALL_PART):
            return (pickle.dumps(Receipt(value, 0, parts, progress.warnings)),)
        return (pickle.dumps(Receipt(value, len(parts), [], progress.warnings)), *parts)
    except BaseException as error:
        carrier = RuntimeError(f"{type(error).__name__}: {str(error)[:200]}")
        # This has only built-in types, since the scheduler may unpickle it without fastwc.
        vars(carrier)["packed"] = tuple(pack_error(_naming_worker(error, worker)))
    raise carrier


def _naming_worker(error: BaseException, worker: Any) -> BaseException:
    """Name the worker in a full-disk error, or the caller would blame its own disk."""
    if is_full_disk(error):
        return JobError(f"worker {worker.address}: {worker.local_directory}: {error.strerror}")
    return error


class _Progress:
    """Reports a task's worker, progress and warnings, and raises once the task is cancelled."""

    def __init__(self, worker: Any, topic: str) -> None:
        self._worker, self._topic = worker, topic
        self._key = worker.get_current_task()
        self._done = 0
        self._due = 0.0
        self.warnings: list[str] = []
        self.advance(0)

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)
            self._post(text)

    def advance(self, amount: int) -> None:
        self._done += amount
        if (now := time.monotonic()) >= self._due:
            self._due = now + _PROGRESS_SECONDS
            if self._worker.state.tasks[self._key].state == "cancelled":
                raise JobError("the task was cancelled")
            self._post()

    def _post(self, *warnings: str) -> None:
        event = (self._key, self._worker.address, self._done, *warnings)
        self._worker.log_event(self._topic, event)
