"""What is asked of a count, and what it answers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fastwc.counting.ranked import Ranked
from fastwc.counting.rows import Rows
from fastwc.errors import UsageError, check_names
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.scanner import NativeScanner, Scanner
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source
from fastwc.inputs.stats import InputStats
from fastwc.tokens.rule import Rule

KERNELS = ("auto", "avx2", "neon", "portable", "python")


class Query(NamedTuple):
    rule: Rule
    selection: Selection
    kernel: str  # never "auto"
    k: int | None = None
    min_count: int = 1

    @property
    def reading(self) -> ReadSpec:
        scanner = Scanner() if self.kernel == "python" else NativeScanner(self.kernel)
        return ReadSpec(self.selection, self.rule.needs_lines, scanner)

    @property
    def refines_later(self) -> bool:
        """Whether spans are refined once they are counted. N-grams cannot wait that long."""
        return self.rule.refines and self.rule.ngram == 1


class Counted(NamedTuple):
    """Tokens that were counted before, to be added as they are."""

    batches: Iterable[Rows] = ()
    size: int = 0  # roughly, in bytes
    sources: Sequence[Source] = ()  # the files that they come from


class Answer(NamedTuple):
    ranked: Ranked
    tokens: int  # including those that `k` and `min_count` left out
    tally: InputStats


def choose_kernel(name: str | None) -> str:
    """Return the kernel to run. One that was named is never replaced by another."""
    name = "auto" if name is None else str(name)
    check_names([name], KERNELS, "kernel")
    if name == "python":
        return name
    from fastwc._native.scan import supported

    if name not in ("auto", *supported()):
        raise UsageError(f"this CPU cannot run the {name} kernel; it has {', '.join(supported())}")
    return supported()[0] if name == "auto" else name
