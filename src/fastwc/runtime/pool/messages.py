"""What a pool worker tells its parent about a task. The last message is `Finished` or `Failed`."""

from __future__ import annotations

import pickle
from typing import Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import FastwcError, JobError, is_explained, users_frames


class Heartbeat(NamedTuple):
    done: int  # units of the task's size


class Warned(NamedTuple):
    """A `FastwcWarning` is sent at once, because the task may never end."""

    text: str


class Finished(NamedTuple):
    value: Any
    parts: list[str]


class Failed(NamedTuple):
    """A task's exception. Cluster workers send it in this form too."""

    pickled_error: bytes  # empty if the exception cannot be pickled
    traceback: str


Message = Heartbeat | Warned | Finished | Failed


def pack_error(error: BaseException) -> Failed:
    import traceback

    import cloudpickle

    frames = users_frames(error) if is_explained(error) else error.__traceback__
    text = "".join(traceback.format_exception(type(error), error, frames))
    try:
        return Failed(cloudpickle.dumps(error), text)
    except Exception:
        return Failed(b"", text)


def unpack_error(failed: Failed) -> BaseException:
    """Rebuild a task's exception, with the worker's traceback as a note."""
    try:
        error: BaseException = pickle.loads(failed.pickled_error)
    except Exception:
        error = JobError(f"a task failed: {failed.traceback.splitlines()[-1]}")
    else:
        if isinstance(error, FastwcError):
            return error
    # The error has its notes already, so they are cut from the traceback.
    notes = "\n".join(getattr(error, "__notes__", ()))
    error.add_note(f"\nIn the worker:\n{failed.traceback.rstrip().removesuffix(notes).rstrip()}")
    return error
