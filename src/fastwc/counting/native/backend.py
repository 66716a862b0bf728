"""The native back end. It tries the sieve if the plan says so, and falls back on the full count."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from fastwc.counting.job import CountJob
from fastwc.counting.line_formats import LineFormat, TableFormat
from fastwc.counting.measures.layout import Layout
from fastwc.counting.plan import Plan, SearchPlan
from fastwc.counting.query import Answer, Key
from fastwc.counting.shortlist import Entries
from fastwc.inputs.scanner import NativeScanner
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from fastwc.counting.measures.association import Margins
    from fastwc.counting.native.examples import NativeMatcher
    from fastwc.tokens.models.merges import Trainer


class NativeBackend:
    def __init__(self, kernel: str) -> None:
        self.scanner = NativeScanner(kernel)

    def preload(self, plan: Plan) -> None:
        import_module(".full_count" if plan.no_sieve else ".sieve", __package__)

    def count(self, job: CountJob) -> Answer:
        if job.query.profile:
            from fastwc.counting.profile import native

            return native.count(job, job.query.profile)
        shortfall = None
        if not job.plan.no_sieve:
            from fastwc.counting.native import sieve

            if isinstance(sieved := sieve.count(job), Answer):
                return sieved
            shortfall = sieved
        from fastwc.counting.native import full_count

        answer = full_count.count(job, shortfall)
        if shortfall and (remainder := shortfall.remainder(answer.ranked)):
            return full_count.count(job, remainder)
        return answer

    def shortlist(self, entries: Entries, seed: int) -> memoryview:
        from _fastwc.count.shortlist import ShortlistWriter

        writer = ShortlistWriter()
        for entry in entries:
            if isinstance(entry, Rows):
                writer.add_rows(entry)
            else:
                writer.add_lines(entry)
        return writer.finish(seed)

    def lines(self, format: LineFormat, batches: Iterable[Rows]) -> Iterator[Bytes]:
        from _fastwc.formats.lines import Formatter

        return map(Formatter(format).lines, batches)

    def table_lines(
        self, format: TableFormat, layout: Layout, batches: Iterable[Rows]
    ) -> Iterator[Bytes]:
        from _fastwc.summary.columns import TableWriter, split

        return map(TableWriter(format, layout).lines, (split(rows, layout) for rows in batches))

    def margins(self, joint: bytes, total: int, seed: int) -> Margins:
        from _fastwc.summary.margins import Margins

        return Margins(joint, total, seed)

    def contrasts(
        self, rows: Rows, counts_b: memoryview, totals: tuple[int, int]
    ) -> Sequence[float]:
        from _fastwc.summary.margins import contrasts

        return contrasts(rows, counts_b, totals)

    def trainer(self) -> Trainer:
        from _fastwc.models.merges import Trainer

        return Trainer()

    def matcher(self, plan: SearchPlan, keys: Sequence[Key]) -> NativeMatcher:
        from fastwc.counting.native.examples import NativeMatcher

        return NativeMatcher(plan, keys)

    def dropper(self, rule: Rule) -> Callable[[Rows], Rows]:
        from _fastwc.cut.filters import DropRule

        return DropRule(rule.stop_words, rule.min_length).kept
