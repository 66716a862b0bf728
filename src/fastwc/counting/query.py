"""What is asked of a count, and what it answers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self

from fastwc.base.tuples import NamedTuple
from fastwc.counting.line_formats import LineFormat
from fastwc.counting.ranked import Ranked
from fastwc.counting.seams import DocumentIndex, Seams
from fastwc.counting.shortlist import Shortlist
from fastwc.errors import UsageError
from fastwc.inputs.selection import LineTest, Selection
from fastwc.inputs.sources import Source
from fastwc.inputs.stats import InputStats
from fastwc.rows import Rows
from fastwc.tokens.rule import Rule
from fastwc.tokens.selectors import Selector

if TYPE_CHECKING:
    from fastwc.counting.measures.breakdown import Breakdown
    from fastwc.counting.profile.tallies import Profile

Key = tuple[str | None, ...]  # the groups of a row, and then its tokens


class Example(NamedTuple):
    """A place in the input. In a table such as Parquet, `line` is the number of the row."""

    file: str
    line: int
    text: str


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
    breakdown: Breakdown | None = None  # if the answer is to be a summary
    profile: Profile | None = None  # if the answer is to describe each column
    has_commas: bool = False  # whether only the input can tell if `--field` is one name or several
    only: Shortlist | None = None
    wants_matrix: bool = False  # whether the answer is to have the counts of each document too
    is_interim: bool = False  # whether more input is to come, as with `--every`
    has_default_scope: bool = False  # whether the user has left `--ngram-within` open
    last: int = 0  # the seconds of `--last`
    examples: int = 0  # how many places are to be found for each row

    def with_spans(self) -> Self:
        """Make the spans of `--per` the first group, once the time's column is known."""
        period, breakdown, rule = self.selection.period, self.breakdown, self.rule
        if not (period and period.per and period.column and breakdown) or breakdown.by_time:
            return self
        breakdown = breakdown._replace(by=(period.selector, *breakdown.by), by_time=True)
        if self.counts_records:  # A batch starts with a value to count, which may be any.
            column = period.column
            rule = Rule("field", selector=column.text) if column.text else Rule("lines")
        selection = self.selection._replace(beside=breakdown.beside)
        return self._replace(rule=rule, selection=selection, breakdown=breakdown)

    @property
    def counts_records(self) -> bool:
        """Whether a summary has neither a column of tokens nor a measure of them."""
        breakdown = self.breakdown
        return bool(breakdown and not breakdown.has_tokens and breakdown.count_name == "count")

    def with_default_scope(self) -> Self:
        """Let n-grams run through the text of a record, where each is seen whole and apart."""
        rule, selection = self.rule, self.selection
        is_open = self.has_default_scope and rule.ngram > 1 and rule.ngram_within == "line"
        is_whole = selection.columns and not selection.filters_lines
        runs_together = rule.document == "file" or (selection.by_file and not selection.beside)
        if not is_open or not is_whole or runs_together:
            return self
        return self._replace(rule=rule._replace(ngram_within="document"))

    def with_fields(self, fields: Sequence[Selector]) -> Self:
        """Take the tokens from several columns. The rule then names the first."""
        from fastwc.counting.measures.breakdown import Breakdown

        if self.selection.columns:
            raise UsageError("`--column` and several names in `--field` conflict: choose one")
        breakdown = (self.breakdown or Breakdown())._replace(fields=tuple(fields))
        return self._replace(
            rule=self.rule._replace(selector=fields[0].text, field=()),
            selection=self.selection._replace(beside=breakdown.beside),
            breakdown=breakdown,
        )

    def rule_beside(self, saved: Rule) -> Rule:
        """Return the rule to use with saved counts, whose scope of n-grams beats a default."""
        is_open = self.has_default_scope and self.rule.ngram > 1
        return self.rule._replace(ngram_within=saved.ngram_within) if is_open else self.rule

    @property
    def is_native(self) -> bool:
        return self.kernel != "python"

    @property
    def has_documents(self) -> bool:
        return self.rule.has_documents or self.wants_matrix

    @property
    def has_groups(self) -> bool:
        return bool(self.breakdown and self.breakdown.groups)

    @property
    def least_count(self) -> int:
        """The count that a row needs to be ranked.

        A summary's rows have passed `min_count` by then, and each is ranked with a count of 1.
        """
        return 1 if self.breakdown else self.min_count

    @property
    def has_local_transform(self) -> bool:
        """Whether there is a function that cannot be sent to a worker."""
        return getattr(self.rule.transform, "pickled", b"") is None

    @property
    def record_line_tests(self) -> list[LineTest]:
        """The line tests that the reader leaves to a summary, which takes each record apart."""
        selection = self.selection
        return selection.text_tests if selection.beside else []


class RunningCount:
    """What each count of a followed pipe takes over from the one before, and brings up to date."""

    def __init__(self, rule: Rule, is_ranked: bool = True) -> None:
        self.is_ranked = is_ranked  # If not, a count ends once it has the totals.
        self.totals = Ranked([])  # each distinct key with its states, unpruned and in any order
        self.plain_totals: dict[Key, list[Any]] = {}  # the same, for the python kernel's summaries
        self.passed_over = 0  # the tokens that `--only` has kept from the totals
        self.stats, self.documents = InputStats(), DocumentIndex(rule.document)
        self.seams = Seams(rule.ngram_lengths, rule.joint)

    def keys(self) -> Ranked:
        """Return the totals of a summary that has only tokens and counts, from either kernel."""
        from fastwc.counting.measures.layout import key_of

        plain = [(key_of(key), states[0]) for key, states in self.plain_totals.items()]
        return Ranked([Rows.from_pairs(plain)]) if plain else self.totals


class PriorCounts(NamedTuple):
    """Tokens that were counted before, to be added as they are."""

    batches: Iterable[Rows] = ()
    size: int = 0  # roughly, in bytes
    sources: Sequence[Source] = ()  # the files that they come from
    bytes: int = 0  # of the text that they were counted in
    lines: int = 0
    running: RunningCount | None = None


class Answer(NamedTuple):
    ranked: Ranked  # for a summary, of rows as its layout encodes them
    tokens: int  # including those that `k` and `min_count` left out
    stats: InputStats
    is_written: bool = False  # Then the rows are in the query's `output`, and not in `ranked`.
    documents: DocumentIndex | None = None
    written_rows: int = 0
    examples: dict[Key, list[Example]] | None = None


class Counted(NamedTuple):
    query: Query  # as the input has completed it
    answer: Answer
