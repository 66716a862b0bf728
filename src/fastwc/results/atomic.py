"""Output that appears whole or not at all."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from fastwc.errors import FastwcError, OutputError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Fail now, rather than after the count, if a file cannot be put there."""
    folder = os.path.dirname(os.path.realpath(path))
    if os.path.isdir(path) or os.fspath(path).endswith(os.sep):
        cause = errno.EISDIR
    elif not os.path.isdir(folder):
        cause = errno.ENOENT
    elif not os.access(path if os.path.exists(path) else folder, os.W_OK):
        cause = errno.EACCES
    else:
        return
    raise OutputError(f"{os.fspath(path)}: cannot be written: {os.strerror(cause)}")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[str]:
    """Name a file or folder to make. If the block succeeds, that takes the place of `path`.

    A device or a pipe, such as /dev/stdout, cannot be replaced, and is written as it is.
    """
    name, target = os.fspath(path), os.path.realpath(path)
    special = os.path.exists(name) and not (os.path.isfile(target) or os.path.isdir(target))
    try:
        if special or name.startswith(("/dev/std", "/dev/fd/")):
            yield name
            return
        from fastwc.runtime.scratch import PrivateFolder

        with closing(PrivateFolder(os.path.dirname(target))) as folder:
            draft = os.path.join(folder.path, "draft")
            yield draft
            if os.path.isfile(target):
                os.chmod(draft, os.stat(target).st_mode)
            os.replace(draft, target)
    except OSError as error:
        if isinstance(error, FastwcError | BrokenPipeError):
            raise
        raise OutputError(f"{name}: cannot be written: {error.strerror or error}") from error
