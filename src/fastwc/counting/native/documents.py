"""The steps that documents add to a pass over the text.

A map task finishes the documents that lie within its chunk. For `--doc-freq`, the tokens of any
other go to partitions of that document's own, and a last stage counts each of those once.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from _fastwc.cut.sink import Sink
from _fastwc.documents.bags import Bag
from _fastwc.rows import pack
from fastwc.counting.documents import Slab
from fastwc.counting.job import CountJob, Mapped, as_rows
from fastwc.counting.native import partitions
from fastwc.counting.native.partitioned import OpenCounter, Partitioned, Take, add_packed
from fastwc.counting.native.partitions import TaskSpec, Written
from fastwc.counting.native.passages import PassageCutter
from fastwc.rows import Rows, batches_in
from fastwc.runtime.task import Context, Part, Task


def count_chunk(
    spec: TaskSpec, open_counter: OpenCounter, passages: Iterable[Any], context: Context
) -> Mapped:
    """Beside what the counter wrote, the value has the fragments, or the part with the slabs."""
    query, beside = spec.query, list[Any]()
    with open_counter(context) as counter, ExitStack() as stack:
        sink = counter.sink
        if query.rule.doc_freq or query.wants_matrix:
            collecting = _collecting_slabs if query.wants_matrix else _collecting_bags
            sink = stack.enter_context(collecting(spec, sink, beside, context))
        cutter = PassageCutter(query, sink, spec.seed, spec.memory // 8)
        for passage in passages:
            cutter.cut(passage)
    return Mapped((counter.written, beside), cutter.ends(), cutter.edges())


@contextmanager
def _collecting_bags(
    spec: TaskSpec, counter: Sink, written: list[Any], context: Context
) -> Iterator[Sink]:
    with ExitStack() as stack:
        may_continue = spec.query.rule.document != "line"
        fragments = _Fragments(spec, context, stack, written)
        yield (bag := Bag(counter, fragments, may_continue, spec.seed, spec.memory // 8))
        bag.flush()


class _Fragments:
    def __init__(
        self, spec: TaskSpec, context: Context, stack: ExitStack, written: list[Any]
    ) -> None:
        self._spec, self._context, self._stack, self._written = spec, context, stack, written

    def open(self) -> Sink:
        counting = partitions.partitioning(self._spec, self._context)
        self._counter = self._stack.enter_context(counting)
        return self._counter.sink

    def close(self, document: int) -> None:
        self._stack.close()
        self._written.append((document, self._counter.written))


@contextmanager
def _collecting_slabs(
    spec: TaskSpec, counter: Sink, part: list[Any], context: Context
) -> Iterator[Sink]:
    from _fastwc.documents.slabs import SlabWriter

    with context.create_part() as file:
        part.append(context.parts - 1)

        def write(tokens: Rows, documents: Rows) -> None:
            tokens.write(file)
            documents.write(file)
            if spec.query.k != 0:  # Otherwise the columns are known already.
                counter.add_packed(pack(tokens))

        yield (writer := SlabWriter(write, spec.seed, spec.memory // 4))
        writer.flush()


class Documents:
    """The caller's side: what the map tasks wrote beside their counters."""

    def __init__(self, job: CountJob) -> None:
        self._job = job
        self.unfinished: dict[int, Partitioned] = {}  # by the document's number

    def take(self, beside: list[Any], parts: Sequence[Part]) -> None:
        """Call it as soon as the job has yielded the chunk's outcome."""
        ledger, engine = self._job.documents, self._job.runtime.engine
        if self._job.query.wants_matrix:
            batches = batches_in(engine.view(parts[beside[0]]))
            ledger.add_slabs([*map(Slab, batches, batches)])
        else:
            for document, written in beside:
                self._files_of(ledger.number_of(document)).take(Written(*written), parts)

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
        for _, rows in partitions.totals(spec, numbers, context):
            ones = array("q", [1]) * len(rows)
            counter.sink.add_packed(pack(Rows(ones, rows.offsets, rows.data)))
    return counter.written
