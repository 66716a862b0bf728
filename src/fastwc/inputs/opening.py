"""Opens a source where it lies: on a local disk, or behind a URL."""

from __future__ import annotations

from fastwc.inputs.files import File, LocalFile
from fastwc.inputs.sources import Source


def open_file(source: Source) -> File:
    if source.is_remote:
        from fastwc.inputs.remote import RemoteFile

        return RemoteFile(source)
    return LocalFile(source)
