"""The steps that documents add to a pass over the text.

A map task finishes the documents that lie within its chunk. For `--doc-freq`, the tokens of any
other go to partitions of that document's own, and a last stage counts each of those once.
A document that outgrows the memory has such partitions too, until it ends.
"""

import os
from array import array
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import IO, Any

from _fastwc.cut.sink import Sink
from _fastwc.documents.row_blocks import RowBlockWriter
from _fastwc.documents.token_sets import TokenSet
from _fastwc.rows import pack
from fastwc.counting.job import CountJob, Mapped, as_rows
from fastwc.counting.native import partitions
from fastwc.counting.native.partitioned import (
    ChunkCounts,
    OpenCounter,
    Partitioned,
    Take,
    add_packed,
)
from fastwc.counting.native.partitions import TaskSpec, Written
from fastwc.counting.native.passages import PassageCutter
from fastwc.counting.seams import RowBlock
from fastwc.rows import Rows, batches_in
from fastwc.runtime.task import Context, Part, Task


def count_chunk(
    spec: TaskSpec, open_counter: OpenCounter, passages: Iterable[Any], context: Context
) -> Mapped:
    query, matrix_part = spec.query, 0
    with open_counter(context) as counter, ExitStack() as stack:
        fragments = _Fragments(spec, context, sink := counter.sink)
        if query.wants_matrix:
            file, matrix_part = stack.enter_context(context.create_part()), context.parts - 1
            sink = _matrix_writer(spec, sink, file)
        elif query.rule.doc_freq:
            stack.enter_context(fragments.stack)
            may_continue = query.rule.document != "line"
            sink = TokenSet(sink, fragments, may_continue, spec.seed, spec.memory // 8)
        names_files = query.wants_matrix and query.rule.document == "file"
        cutter = PassageCutter(spec.tokens, sink, spec.seed, spec.memory // 8, names_files)
        for passage in passages:
            cutter.cut(passage)
        fragments.is_at_end = True
        if isinstance(sink, TokenSet | RowBlockWriter):
            sink.flush()
    counts = ChunkCounts(counter.written, fragments=fragments.written, matrix_part=matrix_part)
    return Mapped(counts, cutter.ends(), cutter.edges())


class _Fragments:
    """The partitions of the documents that one task cannot finish, one document at a time."""

    def __init__(self, spec: TaskSpec, context: Context, sink: Sink) -> None:
        self._spec, self._context, self._sink, self.stack = spec, context, sink, ExitStack()
        self.is_at_end = False  # of the chunk
        self.written: list[tuple[int, Written]] = []

    def open(self) -> Sink:
        counting = partitions.partitioning(self._spec, self._context)
        self._counter = self.stack.enter_context(counting)
        return self._counter.sink

    def close(self, document: int) -> None:
        self.stack.close()
        written, context = self._counter.written, self._context
        if not document or self.is_at_end or written.long_tokens or not context.in_worker:
            self.written.append((document, written))
            return
        # The document is whole, so the disk need not hold it to the end of the job.
        paths = [context.private_file(str(number)) for number in written.parts]
        _add_once(self._spec, self._sink, range(self._spec.partitions.buckets), context.of(paths))
        for path in paths:
            os.truncate(path, 0)


def _matrix_writer(spec: TaskSpec, counter: Sink, file: IO[bytes]) -> RowBlockWriter:
    def write(tokens: Rows, documents: Rows) -> None:
        tokens.write(file)
        documents.write(file)
        if spec.query.k != 0:  # Otherwise the columns are known already.
            counter.add_packed(pack(tokens))

    return RowBlockWriter(write, spec.seed, spec.memory // 4)


class Documents:
    """In the caller, it gathers what the map tasks wrote beside their counters."""

    def __init__(self, job: CountJob) -> None:
        self._job = job
        self.unfinished: dict[int, Partitioned] = {}  # by the document's number

    def take(self, chunk: ChunkCounts, parts: Sequence[Part]) -> None:
        """Call it as soon as the job has yielded the chunk's outcome."""
        index, engine = self._job.documents, self._job.runtime.engine
        if self._job.query.wants_matrix:
            batches = batches_in(engine.view(parts[chunk.matrix_part]))
            index.add_row_blocks([*map(RowBlock, batches, batches)])
        else:
            for document, written in chunk.fragments:
                self._files_of(index.number_of(document)).take(written, parts)

    def finish(self, stage: str, open_counter: OpenCounter, take: Take) -> None:
        self._add_seams(f"{stage}-seams")
        tasks = [
            task
            for files in self.unfinished.values()
            for task in files.tasks(partial(_count_once, files.spec, open_counter))
        ]
        for value, parts in self._job.runtime.run(f"{stage}-documents", tasks) if tasks else ():
            take(Written(*value), parts)
        for files in self.unfinished.values():
            files.shuffle.free()

    def _add_seams(self, stage: str) -> None:
        seams, tasks = self._job.seams_of_documents, []
        for number, ngrams in seams.items():
            open_fragment = partial(partitions.partitioning, self._files_of(number).spec)
            add = partial(add_packed, open_fragment, [bytes(pack(as_rows(ngrams)))])
            tasks.append(Task(f"the seams of document {number}", add))
        outcomes = self._job.runtime.run(stage, tasks) if tasks else ()
        for number, (value, parts) in zip(seams, outcomes, strict=True):
            self._files_of(number).take(Written(*value), parts)

    def _files_of(self, number: int) -> Partitioned:
        if number not in self.unfinished:
            self.unfinished[number] = Partitioned(self._job, name=f"document {number}, partition")
        return self.unfinished[number]


def _count_once(
    spec: TaskSpec, open_counter: OpenCounter, numbers: range, context: Context
) -> Written:
    with open_counter(context) as counter:
        _add_once(spec, counter.sink, numbers, context)
    return counter.written


def _add_once(spec: TaskSpec, sink: Sink, numbers: range, context: Context) -> None:
    for _, rows in partitions.totals(spec, numbers, context):
        sink.add_packed(pack(Rows(array("q", [1]) * len(rows), rows.offsets, rows.data)))
