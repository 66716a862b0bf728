"""The two back ends, and the one place that chooses between them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from fastwc.base.checks import check_names
from fastwc.counting.job import CountJob
from fastwc.counting.line_formats import LineFormat, TableFormat
from fastwc.counting.measures.layout import Layout
from fastwc.counting.plan import Plan, SearchPlan
from fastwc.counting.query import Answer, Key, Query
from fastwc.counting.shortlist import Entries
from fastwc.errors import UsageError
from fastwc.inputs.context import ReadSpec, make_spec
from fastwc.inputs.scanner import Scanner
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule
from fastwc.tokens.text import Bytes

if TYPE_CHECKING:
    from fastwc.counting.measures.association import Margins
    from fastwc.tokens.models.merges import Trainer

KERNELS = ("auto", "avx512", "avx2", "neon", "portable", "python")


class Matcher(Protocol):
    """`reference.examples.PythonMatcher` says what each method does."""

    def tokens_in(self, text: Bytes) -> Collection[str]: ...
    def keys_in(self, records: Any) -> Callable[[int, int], Collection[Key]]: ...


class Backend(Protocol):
    @property
    def scanner(self) -> Scanner:
        """The readers' loops over bytes."""

    def preload(self, plan: Plan) -> None:
        """Import the plan's first stages. Workers that are forked afterwards need not do it."""

    def count(self, job: CountJob) -> Answer:
        """Run the stages of the job's plan."""

    def shortlist(self, entries: Entries, seed: int) -> object:
        """Make the content of a `Shortlist`."""

    def lines(self, format: LineFormat, batches: Iterable[Rows]) -> Iterator[Bytes]:
        """Yield the lines of some rows."""

    def table_lines(
        self, format: TableFormat, layout: Layout, batches: Iterable[Rows]
    ) -> Iterator[Bytes]:
        """Yield the lines of some rows of a table."""

    def margins(self, joint: bytes, total: int, seed: int) -> Margins:
        """Make what scores some of `total` pairs of tokens."""

    def contrasts(
        self, rows: Rows, counts_b: memoryview, totals: tuple[int, int]
    ) -> Sequence[float]:
        """Return the G² of each token of A against B; or -1, unless it is typical of A."""

    def trainer(self) -> Trainer:
        """Make what finds the merges of BPE."""

    def matcher(self, plan: SearchPlan, keys: Sequence[Key]) -> Matcher:
        """Make what tells which of some rows a text or a record has."""

    def dropper(self, rule: Rule) -> Callable[[Rows], Rows]:
        """Make the function that leaves out the rule's stop words and short tokens."""


def choose_kernel(name: str | None) -> str:
    """Return the kernel to run. One that was named is never replaced by another."""
    name = "auto" if name is None else str(name)
    check_names([name], KERNELS, "kernel")
    if name == "python":
        return name
    from _fastwc.cut.scan import supported

    if name not in ("auto", *supported()):
        raise UsageError(f"this CPU cannot run the {name} kernel; it has {', '.join(supported())}")
    return supported()[0] if name == "auto" else name


@cache
def backend_for(kernel: str) -> Backend:
    if kernel == "python":
        from fastwc.counting.reference.backend import ReferenceBackend

        return ReferenceBackend()
    from fastwc.counting.native.backend import NativeBackend

    return NativeBackend(kernel)


def read_spec(query: Query) -> ReadSpec:
    spec = make_spec(query.selection, query.rule, backend_for(query.kernel).scanner)
    if query.profile:
        selectors, is_of_all = query.profile.selectors, query.profile.is_of_all
        return spec._replace(selectors=selectors, gives="columns", notes_other_keys=is_of_all)
    if query.only and not query.only.is_ascii:  # In another encoding, an entry would miss its word.
        spec = spec.for_step("`--only`")
    has_boundaries = query.rule.has_boundaries or query.wants_matrix or query.rule.is_of_model
    return spec._replace(gives_passages=has_boundaries and not query.selection.keeps_records_apart)
