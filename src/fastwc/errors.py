"""What can go wrong. Every message is one line that names the file or option, and the cause."""

from __future__ import annotations

import errno
import importlib
from collections.abc import Collection, Iterable
from types import ModuleType
from typing import TypeGuard

STEP_NOTE = "In the flow's step "  # begins the note on an exception of a user's function


class FastwcError(Exception):
    """The base of every error that fastwc raises."""


class UsageError(FastwcError, ValueError):
    """An option is wrong, or two options conflict."""


class InputError(FastwcError):
    """An input cannot be read, or is not what the options say it is."""


class MissingInputError(InputError, FileNotFoundError):
    """An input does not exist."""


class OutputError(FastwcError, OSError):
    """A result cannot be written."""


class MergeError(FastwcError, ValueError):
    """Counts cannot be added or compared: one is pruned, or their token rules differ."""


class JobError(FastwcError):
    """The job cannot finish: workers keep dying, the disk is full, the cluster is gone."""


class MissingExtraError(FastwcError, ImportError):
    """A feature needs an optional package."""


class FastwcWarning(UserWarning):
    """The answer is exact, but may not be the one that was meant."""


def unreadable(name: str, error: OSError) -> InputError:
    """Restate an operating system's error as one about the input called `name`."""
    kind = MissingInputError if isinstance(error, FileNotFoundError) else InputError
    return kind(f"{name}: {error.strerror or error}")


def is_full_disk(error: BaseException | None) -> TypeGuard[OSError]:
    """Whether one of fastwc's own writes ran out of room, and no message says so yet."""
    full = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return isinstance(error, OSError) and error.errno in full and not is_explained(error)


def is_explained(error: BaseException) -> bool:
    """Whether an error is fastwc's own, or names the step of a flow that raised it."""
    notes = getattr(error, "__notes__", ())
    return isinstance(error, FastwcError) or any(note.startswith(STEP_NOTE) for note in notes)


def require(module: str, extra: str) -> ModuleType:
    """Import an optional package, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{module} is not installed; it comes with the '{extra}' extra: "
            f"run pip install '.[{extra}]' in the fastwc folder"
        ) from error


def whole_number(option: str, value: object, least: int = 1) -> int:
    """Return an option's value if it is an integer of at least `least`."""
    if not isinstance(value, bool) and hasattr(value, "__index__") and value.__index__() >= least:
        return int(value.__index__())
    raise UsageError(f"{option} must be a whole number from {least} up, not {value!r}")


def check_names(given: Iterable[str], known: Collection[str], what: str = "option") -> None:
    """Refuse a name that is not known, and suggest the one that was probably meant."""
    for name in given:
        if name not in known:
            from difflib import get_close_matches

            close = get_close_matches(name, known, n=1)
            hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
            raise UsageError(f"unknown {what} '{name}'; {hint}")
