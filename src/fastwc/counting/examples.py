"""`--examples`: a second pass that finds each row's first places, and stops when all have them.

A back end's `Matcher` only tells which rows some text or some records have. The search halves
whatever has a row that is still wanted, down to a line or a record. So Python runs once for each
slice of the text, and a few times for each example.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from fastwc.counting.backend import backend_for
from fastwc.counting.job import CountJob
from fastwc.counting.measures.breakdown import Breakdown
from fastwc.counting.plan import SearchPlan, plan_tokens
from fastwc.counting.query import Example, Key, Query
from fastwc.counting.ranked import Ranked
from fastwc.inputs.context import ReadContext, ReadSpec
from fastwc.inputs.read import raw, reader
from fastwc.inputs.read.chunks import Excerpt, FileRange
from fastwc.inputs.records.batch import Choice
from fastwc.inputs.records.values.types import elements
from fastwc.inputs.selection import Selection
from fastwc.runtime.task import Context, Task
from fastwc.tokens import excerpts
from fastwc.tokens.cuts import cuts_for
from fastwc.tokens.selectors import Selector
from fastwc.tokens.text import Bytes, encode

if TYPE_CHECKING:
    from fastwc.counting.headroom import Headroom
    from fastwc.inputs.records.reader import Records

_SLICE_BYTES, _SLICE_RECORDS = 1 << 15, 1 << 9  # These limit one call of the matcher.
# Making a new matcher costs as much as this many matches of rows that have all their examples.
_LEAST_STALE = 1000


class _Wanted(NamedTuple):
    row: int
    places: int  # how many it still lacks


class _Found(NamedTuple):
    """What a task found in one part of its chunk."""

    name: str
    is_first: bool  # of its file
    lines: int  # in the part; 0 if its examples are numbered from the start of their files
    examples: list[tuple[int, Example]]  # with their rows


def search(job: CountJob, ranked: Ranked) -> dict[Key, list[Example]]:
    query, corpus = job.query, job.corpus
    counts = dict(_rows_of(query, ranked))
    found: list[list[Example]] = [[] for _ in counts]
    # With `--doc-freq` a token can be in more places than its count.
    limits = [query.examples if query.rule.doc_freq else n for n in counts.values()]
    limits = [min(limit, query.examples) for limit in limits]
    corpus.spec = _for_search(corpus.spec)
    plan, lacking, lines_before = _plan(job), sum(limits), 0

    def tasks() -> Iterator[Task]:
        for text in corpus.divide(job.plan.division):
            rows = enumerate(zip(counts, limits, found, strict=True))
            wanted = {key: _Wanted(n, limit - len(has)) for n, (key, limit, has) in rows}
            run = partial(_search_chunk, plan, corpus.spec, job.headroom, wanted, text.chunk)
            yield Task(text.label, run, size=text.size)

    stage = job.runtime.run("examples", tasks() if lacking else [], live=corpus.may_block)
    with closing(stage) as outcomes:
        for _, is_first, lines, examples in (part for parts, _ in outcomes for part in parts):
            lines_before = 0 if is_first else lines_before
            for row, (file, line, text) in examples:
                if len(found[row]) < limits[row]:
                    found[row].append(Example(file, lines_before + line, text))
                    lacking -= 1
            lines_before += lines
            if not lacking:
                break
    return dict(zip(counts, found, strict=True))


def _rows_of(query: Query, ranked: Ranked) -> Iterator[tuple[Key, int]]:
    for rows in ranked.batches():
        if not query.breakdown:
            yield from (((token,), count) for token, count in rows.pairs())
            continue
        layout = query.breakdown.layout
        count = layout.names.index("count")  # The keys come before the count.
        yield from ((row[:count], row[count]) for row in map(layout.loaded, layout.decode(rows)))


def _for_search(spec: ReadSpec) -> ReadSpec:
    """Read whole lines. A row that may be a total is not held back, or it would lose its place."""

    def unsummed(step: Any) -> Any:
        return step._replace(is_summed=False) if getattr(step, "is_summed", False) else step

    selectors = tuple(s._replace(steps=tuple(map(unsummed, s.steps))) for s in spec.selectors)
    spec = spec._replace(selectors=selectors, shows_rows=not spec.selection.columns)
    return spec._replace(needs_lines=True, gives_passages=False)


def _plan(job: CountJob) -> SearchPlan:
    """A record's tokens take the place of its text, so a copy of each column is put beside it."""
    query, spec = job.query, job.corpus.spec
    rule = query.rule._replace(doc_freq=False)
    if rule.ngram_within == "line":
        rule = rule._replace(document="")
    selection = query.selection._replace(beside=(*query.selection.beside, *spec.selectors))
    breakdown = query.breakdown or Breakdown()
    query = query._replace(rule=rule, selection=selection, only=None, breakdown=breakdown)
    spec = spec._replace(selection=selection, selectors=spec.selectors * 2)
    columns = breakdown.batch_columns(spec.text_columns)
    columns = columns._replace(measured=[], width=len(spec.selectors))
    tokens = plan_tokens(query, in_order=True)
    return SearchPlan(query, tokens, job.seed, job.plan.task_memory, spec, columns)


def _search_chunk(
    plan: SearchPlan,
    spec: ReadSpec,
    headroom: Headroom | None,
    wanted: dict[Key, _Wanted],
    chunk: Iterable[FileRange | Excerpt],
    context: Context,
) -> list[_Found]:
    reading = ReadContext(spec, context.in_worker, context.advance)
    if headroom:
        reading.admit, reading.admit_pages = headroom.admit_line, headroom.admit_pages
    search, found = _Search(plan, wanted, reading), []
    for part in reader.without_bundles(chunk, reading):
        if not search.wanted:
            break
        found.append(search.in_part(part))
    return found


class _Search:
    def __init__(self, plan: SearchPlan, wanted: dict[Key, _Wanted], reading: ReadContext) -> None:
        self.wanted = {key: each for key, each in wanted.items() if each.places}
        self._plan, self._reading, self._spec = plan, reading, reading.spec
        self._filters = self._spec.line_filters()
        self._make_matcher()

    def in_part(self, part: FileRange | Excerpt) -> _Found:
        self._name, self._examples = part.name, list[tuple[int, Example]]()
        joined = part.joined if isinstance(part, Excerpt) else None
        self._locate = joined.locate if joined else lambda line: (part.name, line)
        lines = self._in_records(part) if self._spec.selectors else self._in_text(part)
        return _Found(part.name, part.is_first, lines, self._examples)

    def _in_text(self, part: FileRange | Excerpt) -> int:
        lines, count_lines = 0, self._spec.scanner.count_lines
        for block in (memoryview(text) for text in raw.blocks_of(part, self._reading)):
            for start, end, keys in self._lines_with(block, 0, len(block)):
                line = bytes(block[start:end]).rstrip(b"\r\n")
                self._add(keys, lines + count_lines(block[:start]) + 1, line)
            if not self.wanted:
                break
            lines += count_lines(block)
        return lines

    def _lines_with(
        self, block: memoryview, start: int, end: int
    ) -> Iterator[tuple[int, int, list[Key]]]:
        """Yield the start and the end of each line that has wanted rows, and their keys."""
        keys: list[Key] = []
        if not self.wanted:
            return
        if end - start <= _SLICE_BYTES and not (keys := self._keys_in_text(block[start:end])):
            return
        cuts, middle = cuts_for(True), (start + end) // 2
        cut = cuts.last(block, start, middle + 1) or cuts.next(block[:end], middle)
        if cut and cut < end:
            yield from self._lines_with(block, start, cut)
            yield from self._lines_with(block, cut, end)
        elif keys := keys or self._keys_in_text(block[start:end]):
            yield start, end, keys

    def _keys_in_text(self, text: Bytes) -> list[Key]:
        file = (self._name,) if self._spec.selection.by_file else ()
        self._refresh()
        tokens = self._matcher.tokens_in(self._picked(text))
        return self._still_wanted([(*file, token) for token in tokens])

    def _in_records(self, part: FileRange | Excerpt) -> int:
        lines, columns = 0, [[Choice(column)] for column in range(len(self._spec.selectors))]
        table = None
        if isinstance(part, FileRange) and part.source.table_format:
            table = _TableRows(part, self._reading)
        for records in reader.read_values([part], self._reading):
            records.batch.select(columns * 2)
            keys_in = self._matcher.keys_in(records)
            shown: set[tuple[int, Key]] = set()  # A list's elements may be records of one line.
            for record, keys in self._records_with(keys_in, 0, len(records.batch)):
                position = records.batch.position(record)
                keys = [key for key in keys if (position, key) not in shown]
                shown.update((position, key) for key in keys)
                line = records.rejections.number_of(position, is_absolute=bool(table))
                self._add(keys, line, self._text_of(records, record, table))
            if not self.wanted:
                break
            lines += records.lines
            self._refresh()
        return 0 if table else lines

    def _records_with(
        self, keys_in: Callable[[int, int], Collection[Key]], start: int, end: int
    ) -> Iterator[tuple[int, list[Key]]]:
        keys: list[Key] = []
        if not self.wanted:
            return
        if end - start <= _SLICE_RECORDS and not (keys := self._still_wanted(keys_in(start, end))):
            return
        if end - start == 1:
            yield start, keys
        else:
            yield from self._records_with(keys_in, start, (start + end) // 2)
            yield from self._records_with(keys_in, (start + end) // 2, end)

    def _text_of(self, records: Records, record: int, table: _TableRows | None) -> bytes:
        """Return the text that is counted, or else the record as its file has it."""
        spec, batch = self._spec, records.batch
        if spec.selection.columns:
            values = batch.row(record)[len(spec.selectors) :][: self._plan.spec.text_columns]
            lines = b"".join(text + b"\n" for value in values for text in elements(value))
            return bytes(self._picked(lines)).rstrip(b"\r\n")
        if table:
            return table.text_of(_number_of(records, record))
        return records.rejections.text_of(batch.position(record))

    def _add(self, keys: Iterable[Key], number: int, text: bytes) -> None:
        file, line = self._locate(number)
        for key in keys:
            row, places = self.wanted.pop(key)
            for excerpt in self._excerpts(text, key[-1] or ""):
                self._examples.append((row, Example(file, line, excerpt)))
                if not (places := places - 1):
                    break
            else:
                self.wanted[key] = _Wanted(row, places)

    def _excerpts(self, text: bytes, token: str) -> Iterable[str]:
        if (
            self._plan.query.rule.cut in ("space", "words", "graphemes")
            and self._plan.columns.tokens
        ):
            return excerpts.around_words(
                text, encode(token), lambda some: token in self._matcher.tokens_in(some + b"\n")
            )
        return [excerpts.around_value(text, encode(token))]

    def _picked(self, text: Bytes) -> Bytes:
        for keep_lines in self._filters:
            text = keep_lines(text)
        return text

    def _still_wanted(self, keys: Collection[Key]) -> list[Key]:
        wanted = [key for key in keys if key in self.wanted]
        self._stale += len(keys) - len(wanted)
        return wanted

    def _refresh(self) -> None:
        if self._stale > _LEAST_STALE + len(self.wanted):
            self._make_matcher()

    def _make_matcher(self) -> None:
        self._matcher = backend_for(self._plan.query.kernel).matcher(self._plan, [*self.wanted])
        self._stale = 0


class _TableRows:
    """A row of a table has no text of its own, so its columns are read again, as far as needed."""

    def __init__(self, part: FileRange, reading: ReadContext) -> None:
        self._names: list[str] = []
        self._batches = self._read(part, reading)
        self._records: Records | None = None

    def text_of(self, number: int) -> bytes:
        """Rows are numbered from the start of the part, and are asked for in order."""
        while (
            not (records := self._records) or _number_of(records, len(records.batch) - 1) < number
        ):
            self._records = next(self._batches)
        record = bisect_left(range(len(records.batch)), number, key=partial(_number_of, records))
        texts = (b",".join(elements(value)) for value in records.batch.row(record))
        cells = zip(self._names, texts, strict=True)
        return b" ".join(encode(name) + b"=" + text for name, text in cells if text)

    def _read(self, part: FileRange, reading: ReadContext) -> Iterator[Records]:
        from fastwc.inputs.records.arrow.parts import TablePart

        selection = Selection(strip_ansi=reading.spec.selection.strip_ansi, has_records=True)
        context = ReadContext(ReadSpec(selection, True, reading.spec.scanner, gives="columns"))
        context.admit_pages = reading.admit_pages
        counted = (each.name for each in reading.spec.selectors if each.name)  # as a map's key is
        self._names = [*dict.fromkeys([*TablePart(part, context).column_names(), *counted])]
        context.spec = context.spec._replace(selectors=tuple(Selector(n, n) for n in self._names))
        yield from (each for each in reader.read_values([part], context) if len(each.batch))


def _number_of(records: Records, record: int) -> int:
    return records.rejections.number_of(records.batch.position(record))
