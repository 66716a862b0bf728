"""Which of a job's sources are records. The files decide that, unless an option has."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

from fastwc.errors import InputError
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.formats import FORMATS, HEAD_BYTES, format_by_name, opening_of
from fastwc.inputs.read.streams import Stream
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source, unbundled
from fastwc.tokens.selectors import TEXT_COLUMN

_OF_WORDS = ("space", "words", "graphemes")  # These cuts would make junk of a record's own line.
RECORDS = "records"  # It stands for the cut of a count of records, which has no tokens.
_LEAST_DATA, _DATA_SHARE = 1 << 16, 0.95  # Such shards make a folder a data set.

# Tells whether a file is records. It gives None for one that has no say, such as an image.
Judge = Callable[[Source], bool | None]


def choose(sources: Sequence[Source], spec: ReadSpec, cut: str) -> tuple[list[Source], Selection]:
    """Return the sources to read, and the selection as they complete it."""
    sources, selection = _classify(sources, spec, cut)
    if selection.lacks_time:
        from fastwc.inputs.records.time.columns import with_named_time, with_time

        spec = spec._replace(selection=selection, selectors=selection.columns or spec.selectors)
        # Records come first, since the time in a line is no choice for a table.
        selection = with_time(
            sorted(sources, key=lambda s: s.is_plain), spec, is_open=cut == RECORDS
        )
        if selection.period.column.name:
            sources = with_named_time(sources, spec, selection.period.column, cut == RECORDS)
    return sources, selection


def _classify(
    sources: Sequence[Source], spec: ReadSpec, cut: str
) -> tuple[list[Source], Selection]:
    selection = spec.selection
    sources = [
        s._replace(stream=Stream.of(s, selection)) if s.kind == "pipe" else s for s in sources
    ]
    has_several = len(sources) > 1 or any(source.bundle for source in sources)
    selection = selection._replace(has_several_files=has_several)
    wants_words = (cut in (*_OF_WORDS, RECORDS) or selection.is_verbatim) and not selection.columns
    has_numbers = cut == "field" or bool(selection.where or selection.beside)
    judge = partial(_is_records, spec, wants_words)
    if spec.reads_records:
        wants_words = wants_words and _has_bare_records(sources, selection, judge)
    elif selection.records == "text":
        return _without_tables(sources), selection
    elif wants_words or has_numbers or any(source.table_format for source in sources):
        if cut == "words":
            _refuse_pages(sources, spec)
        sources = [s for f in _inputs(sources) for s in _with_plain_marked(f, judge, wants_words)]
        has_records = (wants_words or has_numbers) and not all(s.is_plain for s in sources)
        selection = selection._replace(has_records=has_records)
        wants_words = wants_words and has_records
    if wants_words and cut != RECORDS:
        selection = selection._replace(columns=(TEXT_COLUMN,), implies_column=True)
    if spec.reads_records or selection.has_records:
        from fastwc.inputs.discover.markers import data_files

        sources = data_files(sources)
    return sources, selection


def _has_bare_records(sources: Sequence[Source], selection: Selection, judge: Judge) -> bool:
    """Whether any are records that a person would not read as lines, as they would a log's."""
    if selection.parse or selection.records:
        return selection.records not in (None, "access", "logfmt", "syslog")
    is_csv = selection.header is not None or selection.is_quoted_table
    return is_csv or any(map(judge, unbundled(sources)))


def _inputs(sources: Iterable[Source]) -> Iterator[list[Source]]:
    """Yield the files of each folder or archive together, and each named file by itself."""
    for folder, run in groupby(sources, _folder_of):
        files = [*run]
        yield from ([[source] for source in files] if folder is None else [files])


def _folder_of(source: Source) -> str | None:
    if source.is_named:
        return None
    is_folder = source.bundle and not source.member
    return source.name if is_folder else source.name.removesuffix(source.below)


def _with_plain_marked(files: list[Source], judge: Judge, wants_words: bool) -> list[Source]:
    """Mark the plain text among one input's files. In a source tree, JSON and CSV are that too."""
    if not files[0].is_named:
        if _are_all_records(unbundled(files), judge):
            return files
        if wants_words:
            _refuse_shards(files)
        files = _without_tables(files)
        if wants_words:
            return [source._replace(is_plain=True) for source in files]
    return [each for source in files for each in _each_by_itself(source, judge)]


def _without_tables(sources: Iterable[Source]) -> list[Source]:
    """Among the texts of a folder, a table is one more file that is not text."""
    return [s._replace(format="binary") if s.table_format and s.below else s for s in sources]


def _refuse_shards(files: Sequence[Source]) -> None:
    """A few notes beside a large data set may or may not make its folder a source tree."""
    shards = [
        file
        for file in files
        if not file.bundle and (file.table_format or format_by_name(file.name).name == "jsonl")
    ]
    size = sum(shard.size for shard in shards)
    if size > _LEAST_DATA and size > _DATA_SHARE * sum(file.size for file in files):
        raise InputError(
            f"{shards[0].name}: holds records, but its folder also has a little plain text; "
            "give `--column text` to count the records, or `--records text` to count all as text"
        )


def _are_all_records(files: Iterable[Source], judge: Judge) -> bool:
    from fastwc.inputs.discover.markers import describes_data

    has_any = False
    for verdict in (judge(file) for file in files if not describes_data(file)):
        if verdict is False:
            return False
        has_any = has_any or bool(verdict)
    return has_any


def _each_by_itself(source: Source, judge: Judge) -> list[Source]:
    """A bundle stays whole if its files are alike."""
    files = [*unbundled([source])]
    are_plain = [not judge(file) for file in files]
    if len(set(are_plain)) == 1:
        return [source._replace(is_plain=are_plain[0])]
    return [file._replace(is_plain=plain) for file, plain in zip(files, are_plain, strict=True)]


def _is_records(spec: ReadSpec, wants_words: bool, file: Source) -> bool | None:
    """For a numbered field only CSV is, since the fields of JSON Lines are those of its lines."""
    if file.table_format:
        return True
    if file.kind == "refused" or not (file.size or file.stream):
        return None
    named = format_by_name(file.name).name
    if named == "csv" or not wants_words:
        return named == "csv"
    if named in ("json", "jsonl"):
        return True
    if file.opening not in ("", "{", "[") and not file.below:
        return False
    stream = Stream.of(file, spec.selection)
    if opening_of(stream.head(HEAD_BYTES)) not in ("", "{", "["):
        return False
    from fastwc.inputs.records import detection, grammar
    from fastwc.inputs.records.json import reader as json_reader

    head = stream.head(grammar.HEAD_BYTES)
    return json_reader.starts_with_records(detection.visible(head, spec)) if head else None


def _refuse_pages(sources: Iterable[Source], spec: ReadSpec) -> None:
    """The words of a web page's markup are not those that its readers see."""
    for file in unbundled(source for source in sources if source.is_named):
        row = format_by_name(file.name)
        if row.name != "html" and file.opening in ("", "<") and not file.table_format:
            head = Stream.of(file, spec.selection).head(HEAD_BYTES)
            if head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
                row = FORMATS["html"]
        if row.name == "html":
            raise InputError(f"{file.name}: is {row.title}; {row.cure}")
