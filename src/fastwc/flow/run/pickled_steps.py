"""Steps in the form in which they are sent to workers."""

from __future__ import annotations

import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from fastwc.errors import STEP_NOTE, UsageError
from fastwc.flow.plan.step import Step
from fastwc.shipping.pickling import FunctionPickler, Unpickler


class PickledSteps(NamedTuple):
    """Steps with their functions already cloudpickled, so that plain pickle can send them."""

    steps: Sequence[Step]  # without their functions
    functions: bytes

    def unpickle(self) -> Iterable[Step]:
        unpickler = Unpickler(io.BytesIO(self.functions))
        for step in self.steps:
            try:
                function = unpickler.load()
            except Exception as error:
                error.add_note(f"{STEP_NOTE}{step}, whose function a worker could not load")
                raise
            yield replace(step, function=function)


def pickle_steps(steps: Sequence[Step]) -> PickledSteps:
    """Use one pickler for all functions, so that an object that they share stays shared."""
    buffer = io.BytesIO()
    pickler = FunctionPickler(buffer)
    for step in steps:
        try:
            pickler.dump(step.function)
        except Exception as error:
            raise UsageError(
                f"{step}: the function cannot be sent to workers: {error}; "
                "what cannot be pickled, such as a connection, can be made in map_partitions"
            ) from error
    return PickledSteps([step.without_function() for step in steps], buffer.getvalue())
