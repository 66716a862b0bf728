"""Output that appears whole or not at all."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from fastwc.errors import NO_WORKING_FOLDER, FastwcError, OutputError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Fail now, rather than after the count, if a file cannot be put there."""
    folder = os.path.dirname(_real_path(path))
    if os.path.isdir(path) or os.fspath(path).endswith(os.sep):
        cause = errno.EISDIR
    elif not os.path.isdir(folder):
        cause = errno.ENOENT
    elif not os.access(path if os.path.exists(path) else folder, os.W_OK):
        cause = errno.EACCES
    else:
        return
    raise OutputError(f"{os.fspath(path)}: cannot be written: {os.strerror(cause)}")


def can_replace(name: str) -> bool:
    """A device or a pipe, such as /dev/stdout, cannot be replaced."""
    is_special = os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name))
    return not is_special and not name.startswith(("/dev/std", "/dev/fd/"))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[str]:
    """Yield the path to write: a draft of the file, or else the device or pipe itself."""
    name = os.fspath(path)
    with blaming(name):
        if can_replace(name):
            with drafting(name) as draft:
                yield draft
        else:
            yield name


@contextmanager
def drafting(name: str) -> Iterator[str]:
    """Yield the path of a draft, which replaces `name` if the block succeeds."""
    from fastwc.runtime.scratch import PrivateFolder

    target = _real_path(name)
    with blaming(name):
        folder = PrivateFolder(os.path.dirname(target))
    with closing(folder):
        yield (draft := os.path.join(folder.path, "draft"))
        with blaming(name):
            if os.path.isfile(target):
                os.chmod(draft, os.stat(target).st_mode)
            os.replace(draft, target)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Restate the operating system's errors as those of the output called `name`."""
    try:
        yield
    except OSError as error:
        if isinstance(error, FastwcError | BrokenPipeError):
            raise
        raise OutputError(f"{name}: cannot be written: {error.strerror or error}") from error


def _real_path(path: str | os.PathLike[str]) -> str:
    try:
        return os.path.realpath(path)
    except FileNotFoundError as error:
        raise OutputError(f"{os.fspath(path)}: cannot be written: {NO_WORKING_FOLDER}") from error
