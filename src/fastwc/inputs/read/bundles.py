"""A bundle to the parts that the readers know."""

from __future__ import annotations

import codecs
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read import binary, blocks
from fastwc.inputs.read.chunks import Excerpt, FileRange, Joined
from fastwc.inputs.sources import FILE_STAMP, Bundle, Source, member_stamps, unbundled
from fastwc.inputs.stats import Intake
from fastwc.inputs.storage.locations import open_file

_LINE_FEED = ord("\n")


def parts_of(source: Source, context: ReadContext) -> Iterator[FileRange | Excerpt]:
    """The files' lines are joined, unless some step must tell the files apart."""
    assert source.bundle
    spec, contents = context.spec, _contents(source, source.bundle, context.spec)
    minds_files = spec.gives_passages or spec.selection.by_file
    if not minds_files and (joined := _joined(source, source.bundle, contents, spec)):
        yield joined
        return
    for file, data in zip(unbundled([source]), contents, strict=True):
        if data:
            yield _part(file, data, spec)
        elif file.size or spec.gives_passages:
            yield FileRange(file, 0, file.size)


def _joined(
    source: Source, bundle: Bundle, contents: Sequence[bytes | None], spec: ReadSpec
) -> Excerpt | None:
    texts = [data.removeprefix(codecs.BOM_UTF8) for data in contents if data is not None]
    texts = [text if not text or text[-1] == _LINE_FEED else text + b"\n" for text in texts]
    name, whole, layout = source.name + bundle.paths[0], b"".join(texts), None
    if len(texts) < len(contents) or not whole or 0 in whole:
        return None
    if spec.reads_batches:
        from fastwc.inputs.records import detection

        if not (layout := detection.shared(source, bundle.paths, texts, spec)):
            return None

    def locate(line: int) -> tuple[str, int]:
        before = [0, *accumulate(map(spec.scanner.count_lines, texts))]
        file = bisect_left(before, line) - 1
        return source.name + bundle.paths[file], line - before[file]

    intake = Intake(source.size, source.size)
    return Excerpt(name, [whole], intake, layout=layout, joined=Joined(len(texts), locate))


def _contents(source: Source, bundle: Bundle, spec: ReadSpec) -> Sequence[bytes | None]:
    """Give None for a file that is not just as it was. Its own reader will find out why."""
    if source.member:
        from fastwc.inputs.storage.archives import members

        return [*members.contents(source.member.archive, member_stamps(bundle), open_file)]
    starts, stamps = spec.scanner.read_starts(source.path, bundle.paths, bundle.sizes)
    if stamps == bundle.stamps:
        return starts
    files = zip(starts, *map(FILE_STAMP.iter_unpack, (stamps, bundle.stamps)), strict=True)
    return [start if now == before else None for start, now, before in files]


def _part(file: Source, data: bytes, spec: ReadSpec) -> Excerpt:
    text, layout = data.removeprefix(codecs.BOM_UTF8), None
    if is_left_out := binary.is_left_out(file, text, spec.selection):
        data = text = b""
    if spec.reads_batches:
        from fastwc.inputs.records import detection

        layout, records = detection.cut_stream(file, [text], spec)
        cut = [*map(bytes, records)]
    else:
        cut = [blocks.whole(data if spec.model_cuts else text, spec.cuts)]
    intake = Intake(file.size, len(data), is_left_out=is_left_out)
    return Excerpt(file.name, cut, intake, layout=layout, is_last=True)
