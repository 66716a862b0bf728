"""What the steps of a running task share."""

from __future__ import annotations

from itertools import count, islice

from fastwc.flow.run.frames import FrameFile
from fastwc.inputs.stats import InputStats
from fastwc.runtime.task import Context


class Workspace:
    def __init__(self, context: Context, partition: int, budget: int) -> None:
        self.context = context
        self.partition = partition
        self.budget = budget  # the bytes of items that each step may hold
        self.stats = InputStats()
        self.has_read_all = False  # of its input files; a step may stop before their end
        self.spills = 0  # how often a step reached its budget
        self.parts: list[str] = []
        self._inputs = iter(context.inputs)
        self._names = count()

    def next_inputs(self, number: int) -> list[str]:
        """Return the paths of the next `number` input parts. Each is returned once."""
        return list(islice(self._inputs, number))

    def new_part(self) -> FrameFile:
        self.parts.append(self.context.new_part())
        return FrameFile.create(self.parts[-1])

    def new_spill(self) -> FrameFile:
        return FrameFile.create(self.context.private_file(f"spill-{next(self._names)}"))
