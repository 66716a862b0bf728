"""What can go wrong. Every message is one line that names the file or option, and the cause."""

from __future__ import annotations

import importlib
from types import ModuleType


class FastwcError(Exception):
    """The base of every error that fastwc raises."""


class UsageError(FastwcError, ValueError):
    """An option is wrong, or two options conflict."""


class InputError(FastwcError):
    """An input cannot be read, or is not what the options say it is."""


class MissingInputError(InputError, FileNotFoundError):
    """An input does not exist."""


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
