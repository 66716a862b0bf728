"""Files that a flow's functions read, wherever they run."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from fastwc.base.checks import as_list
from fastwc.errors import UsageError, unreadable

FilePath = str | os.PathLike[str]

_provided = ContextVar[Mapping[str, str]]("side_files")


def side_file(name: str) -> str:
    """Return the path of a file that was given in `files=`. Call it in a flow's function."""
    paths = _provided.get(None)
    if paths is None:
        raise UsageError("side_file works only inside a function of a running flow")
    if (path := paths.get(os.path.basename(name))) is None:
        given = ", ".join(paths) or "none"
        raise UsageError(f"{name}: is not among the side files ({given}); add it to files=")
    return path


def find(files: FilePath | Iterable[FilePath] | None) -> dict[str, str]:
    """Return the absolute path of each file, by its name."""
    paths: dict[str, str] = {}
    for file in as_list(files):
        if not isinstance(file, str | os.PathLike):
            raise UsageError(f"files must be paths, not {file!r}")
        path = os.path.abspath(os.path.expanduser(file))
        try:
            open(path, "rb").close()
        except OSError as error:
            raise unreadable(os.fspath(file), error) from error
        if (other := paths.setdefault(os.path.basename(path), path)) != path:
            raise UsageError(f"files: {other} and {path} have the same name")
    return paths


@contextmanager
def provided(paths: Mapping[str, str]) -> Iterator[None]:
    token = _provided.set(paths)
    try:
        yield
    finally:
        _provided.reset(token)
