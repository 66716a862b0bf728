"""A job's own client of the scheduler. Closing it frees all that the job left on the cluster.

Dask does not document the scheduler's handlers that are asked here, or the state of a worker's
task. A test in tests/cluster/test_engine.py guards both.
"""

from __future__ import annotations

import asyncio
import logging
import os
import socket
import threading
import uuid
from collections.abc import Callable, Coroutine
from concurrent import futures
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import dask.config
import distributed
from distributed.comm.addressing import get_address_host_port

from fastwc.errors import JobError, UsageError
from fastwc.runtime.cluster.roster import Placement

T = TypeVar("T")
Future = Any  # a `distributed.Future`

_CONNECT_SECONDS = 4
_GREETING_SECONDS = 6  # Dask itself waits for ever on a server that accepts and says nothing.
_PROBE_SECONDS = 1
_ANSWER_SECONDS = 30
_CLOSE_SECONDS = 2
# A task that carries a chunk of a stream is large on purpose, so Dask need not warn of it.
_NO_SIZE_WARNING = {"distributed.admin.large-graph-warning-threshold": "1 TB"}


class Connection:
    """An asynchronous Dask client. Coroutines run in its event loop, so they can be cancelled."""

    def __init__(self, cluster: object) -> None:
        self.address, security = _locate(cluster)
        try:
            self._client = self.spawn(_connect(self.address, security)).result()
        except OSError as error:
            cause = _why_unreachable(self.address) or _reason_in(error)
            raise JobError(f"{self.address}: no Dask scheduler answers there: {cause}") from error
        except Exception as error:  # Dask raises many types for a bad address or certificate.
            cause = str(error).partition("\n")[0]
            raise UsageError(f"cluster: cannot use {self.address}: {cause}") from error
        self.topic: str = self._client.id  # The scheduler drops this topic once the client closes.

    def spawn(self, coroutine: Coroutine[Any, Any, T]) -> futures.Future[T]:
        return asyncio.run_coroutine_threadsafe(coroutine, _event_loop())

    def listen(self, handler: Callable[[Any], None]) -> None:
        """Have `handler` called with each message that workers post under `topic`."""
        self._client.subscribe_topic(self.topic, lambda event: handler(event[1]))

    def submit(self, name: str, placement: Placement, function: Any, *arguments: Any) -> Future:
        key = f"fastwc-{name}-{uuid.uuid4().hex}"
        priority = 0 if name == "task" else 1  # Uploads and splits are quick, and tasks need them.
        with dask.config.set(_NO_SIZE_WARNING):
            return self._running().submit(
                function, *arguments, key=key, workers=placement.workers, priority=priority
            )

    async def finished(self, future: Future) -> None:
        """Wait until a future is in some worker's memory, or raise what prevents that."""
        error = await future.exception()
        if future.cancelled():
            raise self._lost()
        if error:
            raise error

    async def download(self, future: Future) -> bytes:
        # `Client.gather` joins concurrent requests, so one frozen worker would hold up them all.
        while True:
            await self.finished(future)
            reply = await self._ask("gather", keys=[future.key])
            if reply["status"] == "OK":
                return bytes(reply["data"][future.key])
            await asyncio.sleep(0.1)  # Its worker has just died, and Dask will make it again.

    async def holders(self, future: Future) -> list[str]:
        reply = await self._ask("who_has", keys=[future.key])
        return list(reply[future.key])

    async def workers(self) -> dict[str, dict[str, Any]]:
        try:
            reply = await asyncio.wait_for(self._ask("identity", n_workers=-1), _ANSWER_SECONDS)
        except TimeoutError as error:
            raise self._lost() from error
        return dict(reply["workers"])

    async def _ask(self, question: str, **arguments: Any) -> Any:
        try:
            return await getattr(self._running().scheduler, question)(**arguments)
        except OSError as error:
            raise self._lost() from error

    def _running(self) -> Any:
        if self._client.status != "running":
            raise self._lost()
        return self._client

    def _lost(self) -> JobError:
        return JobError(f"{self.address}: the connection to the Dask scheduler was lost")

    def close(self) -> None:
        # The scheduler posts the client's removal under its topic. If the client still listened,
        # the scheduler would write to the closed connection, and log that as critical.
        if self._client.status == "running":
            self._client.unsubscribe_topic(self.topic)
        with suppress(OSError):
            self._client.close(timeout=_CLOSE_SECONDS)


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="fastwc-cluster", daemon=True)
    thread.start()
    # Silence Dask's logs from this thread: those failures reach the caller as exceptions.
    for sink in (
        *logging.getLogger("distributed").handlers,
        logging.getLogger("tornado.application"),
    ):
        sink.addFilter(lambda record: record.thread != thread.ident)
    return loop


os.register_at_fork(after_in_child=_event_loop.cache_clear)


async def _connect(address: str, security: Any) -> Any:
    client: Any = distributed.Client(  # type: ignore[no-untyped-call]
        address,
        security=security,
        asynchronous=True,
        set_as_default=False,
        timeout=_CONNECT_SECONDS,
    )
    try:
        return await asyncio.wait_for(client, _GREETING_SECONDS)
    except BaseException:
        await client.close()
        raise


def _why_unreachable(address: str) -> str | None:
    """Try one TCP connection, and return the system's reason if it fails.

    Dask reports only the last of its attempts. That one may start with no time left, and so time
    out at a port that refused all the others.
    """
    try:
        socket.create_connection(get_address_host_port(address), _PROBE_SECONDS).close()
    except OSError as error:
        return error.strerror or "timed out"
    except ValueError:  # The address has no host and port, as with inproc://.
        pass
    return None


def _reason_in(error: OSError) -> str:
    """Return the reason for Dask's error, which wraps the original once or twice."""
    reason = getattr(error.__cause__, "__cause__", None) or error.__cause__ or error
    return getattr(reason, "strerror", None) or str(reason) or "timed out"


def _locate(cluster: object) -> tuple[str, Any]:
    """Return the scheduler's address and its `Security`, or `None` for Dask's configuration."""
    if isinstance(cluster, distributed.Client):
        if cluster.scheduler is None:
            raise UsageError("cluster: that Client is closed")
        return str(cluster.scheduler.address), cluster.security
    if isinstance(cluster, str) and cluster.strip():
        return cluster, None
    raise UsageError(
        f"cluster must be a scheduler's address or a distributed.Client, not {cluster!r}"
    )
