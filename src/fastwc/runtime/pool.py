"""The engine that runs tasks in worker processes on this machine.

Each attempt has a thread that talks to its worker, so one that is frozen, or dies halfway through
a message, blocks nobody else. Parts are files in the job's scratch folder.
"""

from __future__ import annotations

import pickle
import shutil
import signal
import threading

from fastwc.errors import FastwcError, JobError
from fastwc.runtime import processes
from fastwc.runtime.engine import Attempt, Death, Ending, Engine
from fastwc.runtime.scratch import Scratch
from fastwc.runtime.task import Outcome


class _Conversation:
    """One attempt's exchange with its worker."""

    def __init__(self, worker: processes.Worker, folder: str) -> None:
        self.worker = worker
        self.folder = folder
        self.beats = 0
        self.cancelled = False

    def hold(self, attempt: Attempt) -> Ending:
        request = (attempt.task.run, attempt.task.needs, self.folder)
        try:
            pickle.dump(request, self.worker.requests, pickle.HIGHEST_PROTOCOL)
            self.worker.requests.flush()
            while (message := pickle.load(self.worker.replies))[0] == "alive":
                attempt.done = message[1]
                self.beats += 1
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            return Death(self.worker.close(), began=self.beats > 0)
        return Outcome(*message[1:]) if message[0] == "finished" else unpack_error(*message[1:])


class PoolEngine(Engine):
    def __init__(self, workers: int, scratch: Scratch) -> None:
        self.slots = workers
        self._scratch = scratch
        self._setting = processes.current_setting()
        self._lock = threading.Lock()
        self._busy: dict[Attempt, _Conversation] = {}
        self._threads: set[threading.Thread] = set()
        self._free: list[processes.Worker] = []
        try:
            while len(self._free) < workers:
                self._free.append(processes.hire(self._setting))
        except BaseException:
            while self._free:
                self._free.pop().close()
            raise

    def start(self, attempt: Attempt) -> None:
        with self._lock:
            worker = processes.take_fit(self._free, self._setting) or processes.hire(self._setting)
            talk = self._busy[attempt] = _Conversation(worker, self._scratch.new_path())
            thread = threading.Thread(target=self._attend, args=(attempt, talk), daemon=True)
            thread.start()
            self._threads.add(thread)

    def _attend(self, attempt: Attempt, talk: _Conversation) -> None:
        # Scripts often restore SIGPIPE, and writing to a dead worker must not end them.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPIPE])
        try:
            ending = talk.hold(attempt)
        except Exception as error:
            ending, talk.cancelled = error, True  # The pipes are in no known state.
        with self._lock:
            del self._busy[attempt]
            lost = talk.cancelled or isinstance(ending, Death)
            if not lost:
                self._free.append(talk.worker)
        if lost:
            talk.worker.close()
            for folder in (talk.folder + ".draft", talk.folder):
                shutil.rmtree(folder, ignore_errors=True)
        attempt.end(ending)
        with self._lock:
            self._threads.discard(threading.current_thread())

    def cancel(self, attempt: Attempt) -> None:
        with self._lock:
            if talk := self._busy.get(attempt):
                talk.cancelled = True
                talk.worker.kill()

    def pulse(self, attempt: Attempt) -> object:
        # A task that holds the GIL silences the heartbeat, but still uses CPU time.
        talk = self._busy.get(attempt)
        return talk and (talk.beats, talk.worker.cpu_ticks())

    def close(self) -> None:
        for attempt in list(self._busy):
            self.cancel(attempt)
        for thread in list(self._threads):
            thread.join(timeout=0.5)
        while self._free:
            processes.rest(self._free.pop())


def unpack_error(pickled: bytes, traceback: str) -> BaseException:
    """Rebuild a task's exception, with the worker's traceback as a note."""
    try:
        error: BaseException = pickle.loads(pickled)
    except Exception:
        error = JobError(f"a task failed: {traceback.splitlines()[-1]}")
    else:
        if isinstance(error, FastwcError):
            return error
    error.add_note(f"\nIn the worker:\n{traceback.rstrip()}")
    return error
