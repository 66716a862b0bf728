"""What can go wrong. Every message is one line that names the file or option, and the cause.

A message marks each option with backticks, as in "give `--records csv`". The command prints the
flag, and `str` gives Python's keyword. The user's own text belongs outside the marks. A message
about the value of one option may instead begin with that option's keyword.
"""

from __future__ import annotations

import errno
import importlib
import re
import sys
import warnings
from collections.abc import Callable, Collection
from contextvars import ContextVar
from functools import partial
from itertools import takewhile
from types import FrameType, ModuleType, TracebackType
from typing import Any, TypeGuard

NO_WORKING_FOLDER = "the working folder has been deleted"
STEP_NOTE = "In the flow's step "  # begins the note on an exception of a user's function

_MARK = r"`(?P<flag>-k|--[a-z][a-z-]*)(?: (?P<value>[^`\s]+))?`"
_SWITCHES = "by_file doc_freq fold force gitignore header lower mask progress quoted skip_binary"
_SWITCHES += " skip_invalid strip_ansi verbose"

# A task on a cluster sets this to send its warnings to the caller. It shares its process with
# other tasks, so it cannot use the hooks of `warnings`.
warning_relay: ContextVar[Callable[[str], None] | None] = ContextVar("relay", default=None)


class FastwcError(Exception):
    """The base of every error that fastwc raises."""

    def __str__(self) -> str:
        return for_python(super().__str__())

    def _render_traceback_(self) -> list[str]:
        """For IPython: the user's frames and the message, without ours or those of a cause."""
        from copy import copy

        return _for_ipython(copy(self), self, takewhile)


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

    def __str__(self) -> str:
        return for_python(super().__str__())


def warn(message: str) -> None:
    """Give a `FastwcWarning`, at the line that called fastwc."""
    if relay := warning_relay.get():
        relay(message)
        return
    frame: FrameType | None = sys._getframe()
    level = outermost = 1
    while frame:
        level += 1
        outermost = level if _is_ours(frame) else outermost
        frame = frame.f_back
    warnings.warn(FastwcWarning(message), stacklevel=outermost)


def as_written(problem: BaseException | str) -> str:
    """Return the message of an error or a warning, with its marks."""
    if isinstance(problem, FastwcError | FastwcWarning):
        return BaseException.__str__(problem)
    return str(problem)


def marked(keyword: str) -> str:
    """Return an option as a message writes it.

    >>> marked("min_count"), marked("k")
    ('`--min-count`', '`-k`')
    """
    return f"`-{keyword}`" if len(keyword) == 1 else f"`--{keyword.replace('_', '-')}`"


def keyword_of(flag: str) -> str:
    return flag.lstrip("-").replace("-", "_")


def for_command(message: str) -> str:
    """Spell the marked options of a message as flags."""
    return re.sub(_MARK, lambda mark: mark[0][1:-1], message)


def for_python(message: str) -> str:
    """Spell the marked options of a message as keywords. A quoted text after one is its value.

    >>> print(for_python("a --b.gz: give `--records csv`, `--header` or `--where` 'n > 1'"))
    a --b.gz: give records="csv", header=True or where='n > 1'
    """

    def respell(mark: re.Match[str]) -> str:
        keyword, value, space = keyword_of(mark["flag"]), mark["value"], mark["space"] or ""
        if keyword.removeprefix("no_") in _SWITCHES.split():
            return f"{keyword.removeprefix('no_')}={not keyword.startswith('no_')}{space}"
        if not value:
            return f"{keyword}="
        return f"{keyword}={value}{space}" if value.isdigit() else f'{keyword}="{value}"{space}'

    return re.sub(_MARK + r"(?P<space> (?=['\"]))?", respell, message)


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


def hide_our_frames(error: BaseException) -> None:
    """Have IPython show an interrupt, or the error of a user's function, without our frames."""
    is_users = is_explained(error) and not isinstance(error, FastwcError)
    if "IPython" in sys.modules and (is_users or isinstance(error, KeyboardInterrupt)):
        vars(error)["_render_traceback_"] = partial(_for_ipython, error, error, filter)


def users_frames(error: BaseException, pick: Any = filter) -> TracebackType | None:
    """Return an error's traceback without our frames. With `takewhile`, it ends at the first."""
    entries, entry = [], error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next
    for kept in reversed([*pick(lambda each: not _is_ours(each.tb_frame), entries)]):
        entry = TracebackType(entry, kept.tb_frame, kept.tb_lasti, kept.tb_lineno)
    return entry


def require(module: str, extra: str) -> ModuleType:
    """Import an optional package, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{module} is not installed; it comes with the '{extra}' extra: "
            f"run pip install '.[{extra}]' in the fastwc folder"
        ) from error


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("fastwc.", "_fastwc."))


def _for_ipython(shown: BaseException, raised: BaseException, pick: Any) -> list[str]:
    formatter = sys.modules["IPython"].get_ipython().InteractiveTB
    return list(formatter.structured_traceback(type(shown), shown, users_frames(raised, pick)))


def some(names: Collection[str]) -> str:
    """Name the first of some files, for a message about them all."""
    first = next(iter(names))
    return first if len(names) == 1 else f"{first} and {len(names) - 1:,} more"
