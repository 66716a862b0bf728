"""Hands attempts to the workers of the pool.

Each attempt has a thread that talks to its worker, so one that is frozen, or dies halfway through
a message, blocks no other. Parts are files in the job's scratch folder.
"""

from __future__ import annotations

import pickle
import signal
import threading
import time

from fastwc.runtime.engine import Attempt, Death, Ending, Engine
from fastwc.runtime.pool import processes
from fastwc.runtime.pool.messages import Failed, Heartbeat, Warned, unpack_error
from fastwc.runtime.pool.worker import HEARTBEAT_SECONDS
from fastwc.runtime.scratch import Scratch
from fastwc.runtime.task import Outcome


class _Exchange:
    """One attempt's exchange with its worker."""

    def __init__(self, worker: processes.Worker, folder: str) -> None:
        self.worker = worker
        self.folder = folder
        self.beats = 0
        self.cancelled = False
        self._heard = time.monotonic()  # when it last sent a heartbeat, or was looked at
        self._activity: object = None

    def pulse(self) -> object:
        """Return a value that changes while the worker lives. A task that holds the GIL silences
        the heartbeat, so the use of a CPU counts too.
        """
        if time.monotonic() > self._heard + 2 * HEARTBEAT_SECONDS:
            self._activity, self._heard = self.worker.activity(), time.monotonic()
        return self.beats, self._activity

    def run(self, attempt: Attempt) -> Ending:
        request = (attempt.task.run, attempt.task.needs, self.folder)
        try:
            pickle.dump(request, self.worker.requests, pickle.HIGHEST_PROTOCOL)
            self.worker.requests.flush()
            while isinstance(message := pickle.load(self.worker.replies), Heartbeat | Warned):
                if isinstance(message, Warned):
                    attempt.warnings.append(message.text)
                else:
                    attempt.done = message.done
                    self.beats, self._heard = self.beats + 1, time.monotonic()
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            return Death(self.worker.close(), began=self.beats > 0)
        if isinstance(message, Failed):
            return unpack_error(message)
        return Outcome(message.value, message.parts)


class PoolEngine(Engine):
    name = "pool"

    def __init__(self, workers: int, scratch: Scratch) -> None:
        self.slots = workers
        self._scratch = scratch
        self._inheritance = processes.current_inheritance()
        self._lock = threading.Lock()
        self._busy: dict[Attempt, _Exchange] = {}
        self._threads: set[threading.Thread] = set()
        self._free: list[processes.Worker] = []
        self._missing = workers  # that `prepare` has yet to start

    def prepare(self) -> None:
        try:
            while self._missing:
                self._free.append(processes.acquire(self._inheritance))
                self._missing -= 1
        except BaseException:
            while self._free:
                self._free.pop().close()
            raise

    def start(self, attempt: Attempt) -> None:
        with self._lock:
            idle = processes.take_usable(self._free, self._inheritance)
            worker = idle or processes.acquire(self._inheritance)
            exchange = self._busy[attempt] = _Exchange(worker, self._scratch.new_path())
            thread = threading.Thread(
                target=self._run_and_report, args=(attempt, exchange), daemon=True
            )
            thread.start()
            self._threads.add(thread)

    def _run_and_report(self, attempt: Attempt, exchange: _Exchange) -> None:
        # A script may have reset SIGPIPE to its default; writing to a dead worker must not kill it.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
        try:
            ending = exchange.run(attempt)
        except Exception as error:
            ending, exchange.cancelled = error, True  # The pipes' state is unknown.
        with self._lock:
            del self._busy[attempt]
            lost = exchange.cancelled or isinstance(ending, Death)
            if not lost:
                self._free.append(exchange.worker)
        if lost:
            import shutil

            exchange.worker.close()
            for folder in (exchange.folder + ".draft", exchange.folder):
                shutil.rmtree(folder, ignore_errors=True)
        attempt.end(ending)
        with self._lock:
            self._threads.discard(threading.current_thread())

    def cancel(self, attempt: Attempt) -> None:
        with self._lock:
            if exchange := self._busy.get(attempt):
                exchange.cancelled = True
                exchange.worker.kill()

    def pulse(self, attempt: Attempt) -> object:
        exchange = self._busy.get(attempt)
        return exchange and exchange.pulse()

    def close(self) -> None:
        for attempt in list(self._busy):
            self.cancel(attempt)
        for thread in list(self._threads):
            thread.join(timeout=0.5)
        while self._free:
            processes.release(self._free.pop())
