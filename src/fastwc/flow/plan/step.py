"""A step: one thing that a flow does to its items, and how to say that it went wrong."""

from __future__ import annotations

import os
import reprlib
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any

from fastwc.errors import STEP_NOTE, UsageError, is_explained
from fastwc.flow import keys

# `operator(step, *inputs)` gives the step's items. See `Step.buffers`.
Operator = Callable[..., Iterable[Any]]


@dataclass(frozen=True, eq=False)
class Step:
    label: str  # as a plan shows it: "map(parse)"
    place: str  # the file and line that added it
    operator: Operator
    function: Any = None  # the user's function, if the step has one
    buffers: bool = False  # it keeps items in memory, so its operator also takes a `Workspace`
    numbered: bool = False  # its operator also takes the number of the partition
    shown: bool = True  # false for a helper step, which plans leave out

    def __str__(self) -> str:
        return f"{self.label} at {self.place}"

    def without_function(self) -> Step:
        """Return a copy that plain pickle can send, and that can still report errors."""
        return replace(self, function=None)

    def blame(self, error: Exception, *item: object) -> Exception:
        """Add a note that names this step to an error, unless an earlier step caused the error."""
        if is_explained(error):
            return error
        if isinstance(error, StopIteration):  # Raised as it is, it would silently end the items.
            cause, error = error, RuntimeError("the function raised StopIteration")
            error.__cause__ = cause
        error.add_note(f"{STEP_NOTE}{self}" + (f", on the item {brief(*item)}" if item else ""))
        return error

    def no_pair(self, item: object) -> UsageError:
        kind = type(item).__name__
        return UsageError(f"{self}: needs (key, value) pairs, but got the {kind} {brief(item)}")

    def stand_in(self, key: object) -> object:
        try:
            return keys.stand_in(key)
        except keys.UnsupportedKey as unsupported:
            raise UsageError(
                f"{self}: cannot partition by the {type(key).__name__} {brief(key)}: {unsupported}"
            ) from None


def _unchanged(step: Step, items: Iterable[Any]) -> Iterable[Any]:
    return items


def builtin_step(name: str, operator: Operator = _unchanged, *, buffers: bool = False) -> Step:
    """Make a step that has no function of the user's."""
    return Step(name, _caller(), operator, buffers=buffers)


def user_step(name: str, operator: Operator, function: object, *, buffers: bool = False) -> Step:
    if not callable(function):
        raise UsageError(f"{name} needs a function, not {brief(function)}")
    called = getattr(function, "__name__", type(function).__name__)
    return Step(f"{name}({called})", _caller(), operator, function, buffers)


def hidden_step(served: Step, operator: Operator) -> Step:
    """Make a step that plans leave out, and whose errors are those of another."""
    return Step(served.label, served.place, operator, shown=False)


def brief(item: object) -> str:
    shortener = reprlib.Repr()
    shortener.maxstring = shortener.maxother = 100
    return shortener.repr(item)


def _caller() -> str:
    frame: FrameType = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("fastwc."):
        frame = frame.f_back
    return f"{os.path.basename(frame.f_code.co_filename)}:{frame.f_lineno}"
