"""What is asked of a count, and what it answers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fastwc.counting.ranked import Ranked
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source
from fastwc.inputs.stats import InputStats
from fastwc.line_formats import LineFormat
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule


class TextFile(NamedTuple):
    """A file that is to hold the answer as lines. If the plan allows, the workers write it."""

    path: str
    format: LineFormat


class Query(NamedTuple):
    rule: Rule
    selection: Selection
    kernel: str  # never "auto"
    k: int | None = None
    min_count: int = 1
    output: TextFile | None = None

    @property
    def refines_later(self) -> bool:
        """Whether spans are refined after they are counted. N-grams need their tokens at once."""
        return self.rule.refines and self.rule.ngram == 1


class PriorCounts(NamedTuple):
    """Tokens that were counted before, to be added as they are."""

    batches: Iterable[Rows] = ()
    size: int = 0  # roughly, in bytes
    sources: Sequence[Source] = ()  # the files that they come from


class Answer(NamedTuple):
    ranked: Ranked
    tokens: int  # including those that `k` and `min_count` left out
    stats: InputStats
    is_written: bool = False  # Then the rows are in the query's `output`, and not in `ranked`.
