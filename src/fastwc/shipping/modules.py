"""`modules=`: the user's own modules and packages, packed from their files when a run starts."""

from __future__ import annotations

import importlib.util
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import ModuleType

from fastwc.base.checks import as_list
from fastwc.errors import UsageError, unreadable

Module = ModuleType | str

MOST_BYTES = 256 << 20


def find_modules(modules: Module | Iterable[Module] | None) -> dict[str, list[str]]:
    """Return the file or the folders of each module. Part of a package stands for all of it."""
    return dict(map(_locate, as_list(modules)))


def pack(places: Mapping[str, list[str]], path: str) -> None:
    """Write a zip file that can be unpacked on `sys.path`."""
    from zipfile import ZipFile

    files: dict[str, Path] = {}
    size = 0
    for name, locations in places.items():
        for location in map(Path, locations):
            for inside, file in _files(name, location):
                try:
                    size += files.setdefault(inside, file).stat().st_size
                    file.open("rb").close()
                except OSError as error:
                    raise unreadable(str(file), error) from error
                if size > MOST_BYTES:
                    raise UsageError(f"modules: {location} takes them past {MOST_BYTES >> 20} MiB")
    with ZipFile(path, "w", strict_timestamps=False) as archive:
        for inside, file in files.items():
            archive.write(file, inside)


def _locate(module: object) -> tuple[str, list[str]]:
    given = module.__name__ if isinstance(module, ModuleType) else module
    if (
        not isinstance(given, str)
        or not all(map(str.isidentifier, given.split(".")))
        or given.endswith(".py")
    ):
        raise UsageError(f"modules must be modules, or names as import takes them, not {module!r}")
    name = given.partition(".")[0]
    if name in ("__main__", "fastwc") or name in sys.stdlib_module_names:
        raise UsageError(f"modules: {name} need not be shipped; name only your own modules")
    spec = getattr(module, "__spec__", None) if name == given else None
    try:
        spec = spec or importlib.util.find_spec(name)
    except ValueError:  # A module that was made at run time has no spec.
        spec = None
    if spec and spec.submodule_search_locations:
        return name, [*spec.submodule_search_locations]
    if spec and spec.origin and os.path.isfile(spec.origin):
        return name, [spec.origin]
    raise UsageError(f"modules: {name} cannot be imported from any file here")


def _files(name: str, location: Path) -> Iterator[tuple[str, Path]]:
    """Yield each file with its name in the archive. A package brings its data files too."""
    if not location.is_dir():
        yield name + "".join(location.suffixes), location
        return
    seen = set()
    for folder, folders, files in os.walk(location, followlinks=True):
        seen.add(os.path.realpath(folder))
        folders[:] = [
            each
            for each in folders
            if not each.startswith((".", "__pycache__"))
            and os.path.realpath(os.path.join(folder, each)) not in seen
        ]
        for file in (Path(folder, each) for each in files if not each.startswith(".")):
            if file.is_file():
                yield f"{name}/{file.relative_to(location)}", file
