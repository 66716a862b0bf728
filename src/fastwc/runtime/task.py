"""A task, and what it sees while it runs."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import IO, Any

from fastwc.base.tuples import NamedTuple

# A file that a task wrote, wherever the engine holds it. A `str` is a path on the caller's disk.
Part = Any

_BUFFER = 1 << 18  # A task may write a thousand small segments.


class Context:
    """A running task's way to its input parts, its output parts and the progress bar."""

    def __init__(
        self, inputs: Sequence[Part], folder: str, advance: Callable[[int], None], in_worker: bool
    ) -> None:
        self.inputs = inputs  # local paths of the task's `needs`, in order
        self.advance = advance  # call it with units of the task's `size` as they get done
        self.in_worker = in_worker  # false in the caller's process, which a crash must not reach
        self._folder = folder
        self.home = os.path.dirname(folder)  # outlasts the task; the job or the worker removes it
        self.parts = 0  # how many it has made

    def of(self, inputs: Sequence[Part]) -> Context:
        """Return a context in which the task reads other files, and makes no parts."""
        return Context(inputs, self._folder, lambda _: None, self.in_worker)

    def new_part(self) -> str:
        """Name the next output file. The task must create it."""
        self.parts += 1
        return self.private_file(str(self.parts - 1))

    def create_part(self) -> IO[bytes]:
        """Open the next output file."""
        return open(self.new_part(), "w+b", _BUFFER)

    def open_input(self, number: int) -> IO[bytes]:
        return open(self.inputs[number], "rb")

    def temporary_file(self) -> IO[bytes]:
        """Open a file for the task's own use. It has no name, so closing it frees it."""
        file = open(path := self.private_file("temporary"), "w+b")  # noqa: SIM115
        os.unlink(path)
        return file

    def private_file(self, name: str) -> str:
        """Name a file for the task's own use, which the task should remove."""
        if not os.path.isdir(self._draft):
            os.mkdir(self._draft)
        return os.path.join(self._draft, name)

    def commit(self) -> list[Part]:
        """Publish all parts at once, and return their paths."""
        if os.path.isdir(self._draft):
            os.rename(self._draft, self._folder)
        return [os.path.join(self._folder, str(number)) for number in range(self.parts)]

    @property
    def _draft(self) -> str:
        return self._folder + ".draft"


class Task(NamedTuple):
    """Work that may run any number of times, anywhere, and gives an equal outcome each time.

    `run` and its value travel by plain `pickle`, and must unpickle wherever fastwc is installed:
    users' objects go inside as bytes. To be checkpointed, the value must survive JSON.
    """

    label: str  # for people: the input range or the partition
    run: Callable[[Context], Any]
    needs: Sequence[Part] = ()
    size: int = 1


class Outcome(NamedTuple):
    """What a finished task returned, and the parts that it wrote."""

    value: Any
    parts: list[Part]
