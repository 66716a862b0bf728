"""An archive to a source for each member, as if it were a folder, but in its own order."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from fastwc.errors import InputError
from fastwc.inputs.discover.bundles import divided
from fastwc.inputs.discover.file_filter import IGNORE_FILE, Picker
from fastwc.inputs.discover.kinds import identify, refused
from fastwc.inputs.formats import FORMATS, TEXT, format_of
from fastwc.inputs.sources import MANY_FILES, SIGN, Bundle, Member, Source
from fastwc.inputs.storage.archives.content import reader_of, reading
from fastwc.inputs.storage.archives.members import Entry, head_of
from fastwc.inputs.storage.compression.inflation import Inflation
from fastwc.inputs.storage.locations import open_file

DEEPEST = 8  # archives in archives
_MOST_HOPS = 40  # from link to link
_MAY_BE_SIGN = re.compile(r"\.(?:json$|hoodie)|_delta_log")  # It is far quicker than SIGN.
_DOCUMENTS = {member: row for row in FORMATS.values() for member in row.members}


def members(
    archive: Source, path: str, picker: Picker, bundles: bool, inflation: Inflation, depth: int = 1
) -> list[Source]:
    """`path` is the archive's own, as the picker knows it. With `bundles`, some may be bundled."""
    if depth > DEEPEST:
        raise InputError(f"{archive.name}: archives are nested more than {DEEPEST} deep")
    if not picker.enter_archive(path):
        return []
    # Threads inflate only one archive at a time.
    inner = inflation.alone() if archive.compression else inflation
    with reading(archive, open_file, inflation):
        return _Listing(archive, path and f"{path}/", picker, bundles, inner, depth).sources()


class _Listing:
    def __init__(
        self,
        archive: Source,
        start: str,
        picker: Picker,
        bundles: bool,
        inner: Inflation,
        depth: int,
    ) -> None:
        self._bundles, self._inner = bundles and not archive.is_solid, inner
        self._archive, self._start, self._picker, self._depth = archive, start, picker, depth
        self._read = reader_of(archive, open_file)
        self._below = archive.below and f"{archive.below}/"

    def sources(self) -> list[Source]:
        if self._picker.reads_ignore_files:
            self._add_ignore_files()
        # As in unpacking, a later entry replaces one of the same name.
        entries: dict[str, Entry] = {}
        found: dict[str, list[Source] | None] = {}  # None for a small text, which may be bundled
        choice, is_zip = self._picker.choice, self._archive.format == "zip"
        for entry in self._entries():
            if entry.path in _DOCUMENTS and is_zip and not choice.takes_any:
                return [refused(self._archive, _DOCUMENTS[entry.path], choice)]
            entries[entry.path] = entry
            is_read = entry.link is None and self._is_wanted(entry.path)
            found[entry.path] = self._unless_small_text(entry) if is_read else []
        for link in self._links(entries):
            entries[link.path], found[link.path] = link, self._sources_of(link)
        order = sorted(found, key=lambda path: _place(entries[path]))
        sources: list[Source] = []
        for are_small, run in groupby(order, lambda path: found[path] is None):
            if are_small:
                sources += self._bundled([entries[path] for path in run])
            else:
                sources += chain.from_iterable(found[path] or () for path in run)
        suspects = filter(_MAY_BE_SIGN.search, entries)
        matches = (re.match(SIGN, f"{self._archive.name}/{path}") for path in suspects)
        if signs := tuple(sorted({match[0] for match in matches if match})):
            return [each._replace(signs=each.signs or signs) for each in sources]
        return sources

    def _unless_small_text(self, entry: Entry) -> list[Source] | None:
        head = head_of(entry, self._read) if self._bundles else None
        if head is not None and format_of(head) is TEXT:
            return None if self._picker.includes(self._start + entry.path) else []
        return self._sources_of(entry)

    def _bundled(self, entries: list[Entry]) -> Iterable[Source]:
        if len(entries) < MANY_FILES:
            return map(self._source, entries)
        folder = self._source(Entry("", member=Member(self._archive, 0, 0)))
        stamps = [entry.member.stamp(entry.size) for entry in entries if entry.member]
        return divided(folder, Bundle(tuple(entry.path for entry in entries), b"".join(stamps)))

    def _entries(self) -> Iterator[Entry]:
        entries: Iterator[Entry] = self._archive.row.load_reader()(self._archive, self._read)
        return entries

    def _add_ignore_files(self) -> None:
        texts = {
            entry.path.removesuffix(IGNORE_FILE): open_file(self._source(entry)).read(0, entry.size)
            for entry in self._entries()
            if entry.path.rpartition("/")[2] == IGNORE_FILE and entry.link is None
        }
        for folder in sorted(texts):
            self._picker.add_ignore_file(self._start + folder, texts[folder])

    def _is_wanted(self, path: str) -> bool:
        is_hidden = "/." in f"/{path}" and any(p[0] == "." and p != ".." for p in path.split("/"))
        return not is_hidden and self._picker.opens(self._start + path)

    def _links(self, entries: dict[str, Entry]) -> list[Entry]:
        """Give each link that is wanted the bytes of its file."""
        links = []
        for path, entry in entries.items():
            if entry.link is None or not self._is_wanted(path):
                continue
            for _ in range(_MOST_HOPS):
                entry = entry if entry.link is None else entries.get(entry.link, entry)
            if entry.link is None:
                links.append(entry._replace(path=path))
            else:
                self._picker.left_out.archived_links.append(f"{self._archive.name}/{path}")
        return sorted(links, key=_place)

    def _source(self, entry: Entry) -> Source:
        name, below = f"{self._archive.name}/{entry.path}", self._below + entry.path
        if entry.refusal:
            raise InputError(f"{name}: {entry.refusal}")
        return Source(
            name, self._archive.path, "text", entry.size, below=below, member=entry.member
        )

    def _sources_of(self, entry: Entry) -> list[Source]:
        source, path = self._source(entry), self._start + entry.path
        source = identify(source, open_file(source).head(), self._picker.choice)
        if source.kind == "archive":
            return members(source, path, self._picker, self._bundles, self._inner, self._depth + 1)
        return [source] if self._picker.includes(path) else []


def _place(entry: Entry) -> int:
    return entry.member.start if entry.member else 0
