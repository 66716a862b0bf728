"""Opens a source where it lies: on a local disk, behind a URL, or in an archive."""

from __future__ import annotations

from fastwc.inputs.sources import Source
from fastwc.inputs.storage.files import File, LocalFile


def open_file(source: Source) -> File:
    if source.member:
        from fastwc.inputs.storage.archives.members import MemberFile

        return MemberFile(source, open_file)
    if source.is_remote:
        from fastwc.inputs.storage.remote import RemoteFile

        return RemoteFile(source)
    return LocalFile(source)
