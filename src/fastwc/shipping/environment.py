"""What a function sees of its process: on a worker, that is made to look like the caller's.

Arguments, the working folder and imports belong to the whole process. So the threads of a Dask
worker run tasks together only if those have equal environments.
"""

from __future__ import annotations

import importlib
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.machinery import EXTENSION_SUFFIXES
from typing import NamedTuple


class Environment(NamedTuple):
    argv: list[str]
    folder: str
    path: list[str]  # `sys.path`, made absolute
    modules: dict[str, bytes]  # those that are shipped, with a version that is new for each run


imported_versions: dict[str, bytes] = {}  # of the user's modules in this process, where known


def forget_outdated(versions: Mapping[str, bytes]) -> None:
    """Have modules imported afresh, unless this process is known to hold these versions.

    Workers outlast a job, and the user may have edited a module that they have imported.
    """
    _forget([name for name in versions if imported_versions.get(name) != versions[name]])
    imported_versions.update(versions)


def of_caller(modules: Sequence[str]) -> Environment:
    folder = ""
    with suppress(FileNotFoundError):
        folder = os.getcwd()
    path = [os.path.normpath(os.path.join(folder, str(entry))) for entry in sys.path]
    return Environment(list(sys.argv), folder, path, dict.fromkeys(modules, os.urandom(8)))


class _Process:
    """Imports stay for the next task with the same environment. The rest is undone at once."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._current: Environment | None = None
        self._tasks = 0
        self._undo = ExitStack()
        self._unpacked: list[str] = []  # the folder of the shipped modules, if there are any
        self._added: list[str] = []  # entries of the caller's path that this process lacks

    @contextmanager
    def within(self, wanted: Environment, archive: str | None, home: str) -> Iterator[None]:
        """`archive` holds the shipped modules, which are unpacked in the folder `home`."""
        with self._changed:
            self._changed.wait_for(lambda: not self._tasks or self._current == wanted)
            if self._current != wanted:
                self._change_imports(wanted, archive, home)
            if not self._tasks:
                self._enter(wanted)
            self._tasks += 1
        try:
            yield
        finally:
            with self._changed:
                self._tasks -= 1
                if not self._tasks:
                    self._undo.close()
                    self._changed.notify_all()

    def _change_imports(self, wanted: Environment, archive: str | None, home: str) -> None:
        _forget({*wanted.modules, *_imported_from([*self._unpacked, *self._added])})
        imported_versions.update(wanted.modules)
        for folder in self._unpacked:
            shutil.rmtree(folder, ignore_errors=True)
        self._current, self._unpacked = None, []
        if archive:
            self._unpacked = [tempfile.mkdtemp(prefix="modules-", dir=home)]
            shutil.unpack_archive(archive, self._unpacked[0], "zip")
        own = {os.path.abspath(entry) for entry in sys.path}
        self._added = [entry for entry in wanted.path if entry not in own]
        self._current = wanted
        importlib.invalidate_caches()

    def _enter(self, wanted: Environment) -> None:
        self._undo.callback(setattr, sys, "argv", sys.argv)
        sys.argv = list(wanted.argv)
        with suppress(OSError):  # A cluster's worker may have no such folder.
            self._undo.callback(_change_folder, os.getcwd())
            os.chdir(wanted.folder)
        # What is installed on the worker was built for it, so it comes before the caller's.
        sys.path[:] = [*self._unpacked, *sys.path, *self._added]
        self._undo.callback(_remove_from_path, [*self._unpacked, *self._added])


within = _Process().within


def _imported_from(folders: Collection[str]) -> set[str]:
    """Name the packages that came from some entries of the path, and can be imported again."""
    found, native = set(), set()
    for name, module in list(sys.modules.items()) if folders else ():
        file, package = getattr(module, "__dict__", {}).get("__file__"), name.partition(".")[0]
        homes = tuple(os.path.join(folder, package) for folder in folders)
        if isinstance(file, str) and file.startswith(homes):
            found.add(package)
            if file.endswith(tuple(EXTENSION_SUFFIXES)):
                native.add(package)
    return found - native


def _forget(modules: Collection[str]) -> None:
    prefixes = tuple(f"{name}." for name in modules)
    for name in [*sys.modules, *imported_versions] if modules else ():
        if f"{name}.".startswith(prefixes):
            sys.modules.pop(name, None)
            imported_versions.pop(name, None)


def _change_folder(folder: str) -> None:
    with suppress(OSError):
        os.chdir(folder)


def _remove_from_path(entries: Collection[str]) -> None:
    sys.path[:] = [entry for entry in sys.path if entry not in entries]
