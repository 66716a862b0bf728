"""The cluster engine. It runs each attempt as a coroutine in the Dask client's event loop."""

from __future__ import annotations

import asyncio
import pickle
import time
from collections.abc import Coroutine, Iterable
from concurrent import futures
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

from distributed import KilledWorker

from fastwc.errors import JobError
from fastwc.runtime import shared
from fastwc.runtime.cluster.connection import Connection
from fastwc.runtime.cluster.parts import ClusterParts, Lineage, RemotePart
from fastwc.runtime.cluster.roster import Placement, Roster
from fastwc.runtime.cluster.worker import Receipt
from fastwc.runtime.engine import Attempt, Engine
from fastwc.runtime.pool.messages import Failed, unpack_error
from fastwc.runtime.scratch import Scratch
from fastwc.runtime.settings import Settings
from fastwc.runtime.task import Outcome, Part

T = TypeVar("T")

_POLL_SECONDS = 0.25
_FIRST_WORKER_SECONDS = 5.0
_RESTART_SECONDS = 15.0  # for a worker to come back, once all are gone


class _RunningAttempt:
    """An attempt that has not ended."""

    def __init__(self) -> None:
        self.placement: Placement | None = None
        self.key: object = None  # of its Dask task, while that has not finished
        self.worker: str | None = None  # where that task was last heard from
        self.handle: futures.Future[None] | None = None


class ClusterEngine(Engine):
    name = "cluster"

    def __init__(self, settings: Settings, scratch: Scratch) -> None:
        self._most_slots = settings.workers
        self._scratch = scratch
        self._running: dict[Attempt, _RunningAttempt] = {}
        self._fetched: dict[RemotePart, str] = {}
        self._connection = Connection(settings.cluster)
        self._roster = Roster()
        self._parts = ClusterParts(self._connection, self._roster)
        try:
            self._connection.listen(self._on_progress)
            self._connection.spawn(self._poll_workers(_FIRST_WORKER_SECONDS)).result()
        except BaseException:
            self._connection.close()
            raise
        self._polling = self._connection.spawn(self._keep_polling_workers())

    def start(self, attempt: Attempt) -> None:
        pickled, files = shared.dumps(attempt.task.run)
        needs = [*files, *attempt.task.needs]
        state = self._running[attempt] = _RunningAttempt()
        state.handle = self._connection.spawn(self._run_and_report(attempt, state, pickled, needs))

    def cancel(self, attempt: Attempt) -> None:
        if (state := self._running.pop(attempt, None)) and state.handle:
            state.handle.cancel()  # This drops its futures, so Dask cancels their tasks.

    def pulse(self, attempt: Attempt) -> object:
        # A new `object()` differs from the last pulse, and so means alive.
        state, roster = self._running.get(attempt), self._roster
        if not state or not state.placement or roster.trusts(state.placement):
            return object()
        # After a setback, only a task that runs on a live worker counts as alive. Any other may be
        # queued on a frozen worker, or waiting for a part from one.
        return object() if state.key and state.worker in roster.awake else None

    def fetch(self, part: Part) -> str:
        if not isinstance(part, RemotePart):
            return str(part)
        if part not in self._fetched:
            download = self._connection.spawn(self._guard(self._download(part), "a finished task"))
            try:
                self._fetched[part] = self._save_to_scratch(download.result())
            except _Failure as failure:
                raise failure.error from None
        return self._fetched[part]

    def release(self, parts: Iterable[Part]) -> None:
        parts = list(parts)
        copies = [self._fetched.pop(part) for part in parts if part in self._fetched]
        self._connection.spawn(self._release([*parts, *copies])).result()

    def close(self) -> None:
        for attempt in list(self._running):
            self.cancel(attempt)
        self._polling.cancel()
        self._connection.close()

    async def _run_and_report(
        self, attempt: Attempt, state: _RunningAttempt, pickled: bytes, needs: list[Part]
    ) -> None:
        try:
            running = self._run_attempt(attempt, state, pickled, needs)
            attempt.end(await self._guard(running, attempt.task.label))
        except _Failure as failure:
            attempt.end(failure.error)
        finally:
            self._running.pop(attempt, None)

    async def _run_attempt(
        self, attempt: Attempt, state: _RunningAttempt, pickled: bytes, needs: list[Part]
    ) -> Outcome:
        connection = self._connection
        rivals = [its for other, its in self._running.copy().items() if other.task is attempt.task]
        placement = state.placement = self._roster.place(avoid=[its.worker for its in rivals])
        lineage = Lineage(pickled, [self._parts.as_remote(need) for need in needs])
        result = await self._parts.run(lineage, placement)
        state.key = result.key
        head = connection.submit("receipt", placement, getitem, result, 0)
        await connection.finished(result)
        state.key = None
        receipt: Receipt = pickle.loads(await connection.download(head))
        attempt.warnings += receipt.warnings
        lineage.count = receipt.remote_parts
        self._parts.split(lineage, result, placement)
        # Wait for the split, or the next task would take the worker's thread and delay it.
        for future in lineage.futures.values():
            await connection.finished(future)
        remote = [RemotePart(lineage, number) for number in range(receipt.remote_parts)]
        return Outcome(receipt.value, [*remote, *map(self._save_to_scratch, receipt.sent_parts)])

    async def _download(self, part: RemotePart) -> bytes:
        """Download a part, starting again after each setback."""
        while True:
            asked = self._roster.place()
            future = await self._parts.future(part)
            download = asyncio.ensure_future(self._connection.download(future))
            try:
                while self._roster.trusts(asked):
                    if (await asyncio.wait([download], timeout=_POLL_SECONDS))[0]:
                        return download.result()
            finally:
                download.cancel()

    async def _release(self, parts: list[Part]) -> None:
        for part in parts:
            self._parts.release(part)

    async def _guard(self, work: Coroutine[Any, Any, T], label: str) -> T:
        """Await `work` unless the cluster is lost first. Raise any error as a `_Failure`."""
        running = asyncio.ensure_future(work)
        try:
            while not (await asyncio.wait([running], timeout=_POLL_SECONDS))[0]:
                if self._polling.done():
                    self._polling.result()
            return running.result()
        except Exception as error:
            raise _Failure(_as_user_error(error, label)) from None
        finally:
            running.cancel()

    async def _keep_polling_workers(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            await self._poll_workers(_RESTART_SECONDS)

    async def _poll_workers(self, patience: float) -> None:
        deadline = time.monotonic() + patience
        while True:
            self._roster.update(await self._connection.workers())
            if threads := self._roster.threads:
                self.slots = min(threads, self._most_slots or threads)
                return
            if time.monotonic() > deadline:
                raise JobError(f"{self._connection.address}: {self._why_no_workers()}")
            await asyncio.sleep(_POLL_SECONDS)

    def _why_no_workers(self) -> str:
        begun = [attempt for attempt, state in self._running.copy().items() if state.worker]
        if not begun:
            return "the cluster has no workers"
        return f"all workers died, and none came back; they were running {begun[0].task.label}"

    def _on_progress(self, message: Any) -> None:
        if isinstance(message, tuple | list):  # The scheduler's own events are dicts.
            key, worker, done, *warnings = message
            for attempt, state in self._running.copy().items():
                if state.key == key:
                    state.worker, attempt.done = worker, done
                    attempt.warnings += warnings

    def _save_to_scratch(self, content: bytes) -> str:
        path = self._scratch.new_path()
        Path(path).write_bytes(content)
        return path


class _Failure(Exception):
    """Wraps an exception, since a task's bare `SystemExit` would stop the event loop."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


def _as_user_error(error: Exception, label: str) -> BaseException:
    if packed := vars(error).get("packed"):
        return unpack_error(Failed(*packed))
    if worker := vars(error).get("unfit_worker"):
        return JobError(f"worker {worker}: {error}; install the same version on every worker")
    if isinstance(error, KilledWorker):
        return JobError(
            f"{label}: killed {error.allowed_failures + 1} workers; likely out of memory or a "
            "crash in native code: see the workers' logs"
        )
    return error
