"""Which inputs have files enough to be bundled."""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby

from fastwc.inputs.discover.file_filter import Picker, is_named_as_archive
from fastwc.inputs.scanner import Scanner
from fastwc.inputs.sources import MANY_FILES, STDIN, Source, is_device


class Bundler:
    """Puts bundles in the place of small files, and gives back all other names as they are.

    Without a scanner it bundles nothing.
    """

    def __init__(self, scanner: Scanner | None) -> None:
        self._scanner, self.takes_members = scanner, bool(scanner)

    def below(
        self, folder: Source, files: Sequence[str], picker: Picker | None
    ) -> Iterator[Source | str]:
        """Take some regular files of a folder, which the picker `opens`."""
        if not self._scanner or len(files) < MANY_FILES:
            yield from files
            return
        from fastwc.inputs.discover import bundles

        for each in bundles.of_files(folder, files, self._scanner):
            # Text that is named as an archive has yet to meet `--include`.
            bundle = each.bundle if isinstance(each, Source) else None
            paths = bundle.paths if bundle and picker and not picker.takes_all else ()
            yield from paths if any(map(is_named_as_archive, paths)) else [each]

    def among(self, names: Sequence[str], picker: Picker | None = None) -> Iterator[Source | str]:
        """Take any inputs, such as a shell makes of a glob."""
        if not self._scanner or len(names) < MANY_FILES or not (here := _working_folder()):
            yield from names
            return

        def is_file(name: str) -> bool:
            path = name if name.startswith("/") else here + name
            return name != STDIN and not is_device(path) and os.path.isfile(name)

        for are_files, run in groupby(names, is_file):
            alike = [*run]
            yield from self.below(Source("", here, "text"), alike, picker) if are_files else alike


def _working_folder() -> str:
    """Return it with its slash, or nothing if it has been deleted."""
    try:
        return os.path.join(os.getcwd(), "")
    except OSError:
        return ""
