"""Whether `--memory` has room for a very long line or token, or for a codec's large window.

None of those can be split or spilled. Each step holds a few copies of a line. The numbers of copies
are those measured for the worst text, rounded up; benchmarks/memory.py checks them.
"""

from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple

from fastwc.counting.plan import LONG, Plan, Workload
from fastwc.counting.query import Query
from fastwc.errors import InputError
from fastwc.inputs.read.chunks import EXCERPT_BYTES
from fastwc.inputs.sources import LARGE_WINDOW
from fastwc.inputs.storage.compression.inflation import Inflation, WindowError
from fastwc.runtime.budget import ARROW_BYTES, CALLER_BYTES, MB, WORKER_BYTES, Budget, total_memory
from fastwc.runtime.machine import Machine
from fastwc.runtime.settings import Settings

_IDLE_BYTES = 12 * MB  # of a process that holds few tokens

# Copies of a token. A refiner makes it a `str` several times, with up to four bytes a character.
_COUNTED, _REFINED = 4, 28
# Copies of a line: for the kernel's marks, and then for each step that applies.
_MARKED, _STREAMED, _DIVIDED, _PARSED, _KEYED = 0.5, 3, 2, 4, 8
_PICKED, _SEARCHED, _SEARCHED_BY_RE = 1, 2.25, 10
_PAGED = 2.5  # copies of the pages of Parquet


class Headroom(NamedTuple):
    memory: int
    workers: int
    line_copies: float
    input_size: int | None  # None if it is not known
    heap_rows: int  # the rows that a task keeps to its end
    windows: int = 1  # the most large windows that are held at once

    def admit_line(self, name: str, size: int, list_bytes: int = 0) -> None:
        """Check a block before a map task uses it. Every other worker may have one as long."""
        if size + list_bytes > LONG:
            at_once = min(self.workers, max((self.input_size or size * self.workers) // size, 1))
            cause = f"{name}: a line or token of {size >> 20} MiB"
            self._require(cause, (self.line_copies * size + list_bytes) * at_once)

    def admit_pages(self, name: str, size: int) -> None:
        """Check a row group of Parquet, of which `size` bytes are held at once."""
        if size > 2 * LONG:
            cause = f"{name}: a row group whose pages take {size >> 20} MiB"
            libraries = (self.workers + 1) * ARROW_BYTES
            self._require(cause, _PAGED * size * self.workers + libraries)

    def admit_tokens(self, sizes: Sequence[int], to_refine: bool = False) -> None:
        """Check long tokens before they are added up. A reducer holds two, to tell them apart."""
        if sizes:
            at_once = self.workers if to_refine else max(2 * self.workers, self.heap_rows)
            needed = (_REFINED if to_refine else _COUNTED) * sum(nlargest(at_once, sizes))
            self._require(f"a token of {max(sizes) >> 20} MiB", needed)

    def admit_window(self, name: str, used: int, size: int) -> None:
        """Check a codec's window as it fills. A short text leaves most of it untouched."""
        if used > LARGE_WINDOW:
            others = CALLER_BYTES + self.workers * WORKER_BYTES
            cause = f"{name}: compression with a window of {size >> 20:,} MiB"
            to_come = self.windows * (size - used)
            self._require(cause, others + self.windows * used, to_come, WindowError)

    def _require(
        self, cause: str, size: float, to_come: int = 0, kind: type[InputError] = InputError
    ) -> None:
        needed = size + (self.workers + 1) * _IDLE_BYTES
        if needed > self.memory:
            figure = int((needed + to_come) // (10 * MB) + 1) * 10
            options = f"`--memory {figure}MB` with `--workers {self.workers}`"
            raise kind(f"{cause} needs at least {options}")


def headroom(memory: int, query: Query, plan: Plan, workload: Workload) -> Headroom:
    heap_rows = query.k if query.k and plan.order == "heap" else 0
    copies = _line_copies(query, plan, workload)
    windows = min(len(workload.windows), plan.workers) or 1
    return Headroom(memory, plan.workers, copies, workload.most, heap_rows, windows)


def listing(settings: Settings) -> Inflation:
    """Say how an archive is inflated for its list of members, which comes before any plan."""
    workers = Budget(settings, Machine(), EXCERPT_BYTES).workers()
    ahead = min(total_memory(settings, Machine()) // (8 * workers), 2 * EXCERPT_BYTES)
    admit = Headroom(settings.memory, workers, 0, None, 0).admit_window if settings.memory else None
    return Inflation().allow(lambda: workers, ahead, admit)


def _line_copies(query: Query, plan: Plan, workload: Workload) -> float:
    rule, selection = query.rule, query.selection
    is_whole_line = rule.needs_lines or selection.picks_text
    is_one_token = rule.cut in ("lines", "tokenizer") or (rule.cut == "space" and not is_whole_line)
    refines_at_once = rule.ngram > 1 or (rule.rewrites and plan.tokens.in_order)
    steps = [
        (_STREAMED, "stream" in workload.kinds or workload.stored is None),
        (_DIVIDED, rule.cut in ("words", "graphemes")),
        (_PICKED, selection.filters_lines),
        (_SEARCHED, any(use.copies_lines for use in plan.patterns)),
        (_SEARCHED_BY_RE, not all(use.is_native for use in plan.patterns)),
        (_PARSED, selection.names_records or bool(rule.selector)),
        (_KEYED, selection.keeps_records_apart),
        (_REFINED, is_one_token and refines_at_once),
    ]
    return _MARKED + sum(copies for copies, applies in steps if applies)
