"""What a summary asks for beyond a count: groups, measures, and another order."""

from itertools import count, islice
from typing import Any, Self

from fastwc.base.checks import as_list, check_names, check_switches
from fastwc.base.tuples import NamedTuple
from fastwc.counting.measures.distinct import Distinct
from fastwc.counting.measures.layout import Column, Figure, Layout, Order
from fastwc.counting.measures.measure import Measure
from fastwc.counting.measures.stats import Stats
from fastwc.counting.measures.sums import Sum
from fastwc.counting.measures.tokens import Tokens
from fastwc.errors import UsageError, marked
from fastwc.inputs.context import ReadSpec
from fastwc.tokens import selectors
from fastwc.tokens.selectors import Selector

# Each option's measure, in the order of their columns. Those that take distinct values come last.
MEASURES: dict[str, Measure] = {"sum": Sum(), "stats": Stats(), "distinct": Distinct()}

_ALL_MEASURES = {"tokens": Tokens(), **MEASURES}
_OPTION_OF = {column.name: option for option, each in MEASURES.items() for column in each.columns}
_ORDERS: dict[str, Order] = {"token": "keys", "rare": "ascending"}
SORTS = ("count", *_ORDERS, *_OPTION_OF)
_MOST_AGGREGATES = 250  # A native row gives each aggregate a number of one byte.


class Aggregate(NamedTuple):
    """A measure of one selector's values, or without one, of each record's tokens."""

    option: str
    selector: Selector | None

    @property
    def measure(self) -> Measure:
        return _ALL_MEASURES[self.option]

    def columns(self, is_repeated: bool) -> list[Column]:
        """Name its figures as `sum(bytes)` if its option repeats. A lone figure is headed so."""
        columns = [*self.measure.columns]
        if self.selector and is_repeated:
            return [each._replace(name=f"{each.name}({self.selector.text})") for each in columns]
        if self.selector and self.selector.name and len(columns) == 1:
            return [columns[0]._replace(heading=f"{columns[0].name}({self.selector.text})")]
        return columns


class BatchColumns(NamedTuple):
    """Where a batch of records has each value."""

    texts: int  # This many columns of text come first. All of their tokens go to column 0.
    tokenized: list[int]  # those that the token rule applies to
    tokens: list[int]  # those of them that are part of a row's key
    by: list[int]
    measured: list[int]  # one for each aggregate
    width: int


class Breakdown(NamedTuple):
    fields: tuple[Selector, ...] = ()  # those of `--field`, if it has several
    by: tuple[Selector, ...] = ()
    by_file: bool = False
    aggregates: tuple[Aggregate, ...] = ()
    sort: str = ""  # empty for the default
    has_tokens: bool = True  # Without tokens, a row is a group, and counts its records.
    count_name: str = "count"
    by_time: bool = False  # whether the first of `by` is the span of `--per`
    # An `Order` for each column that goes by value, as the input settles them. Those come first.
    orders: tuple[Any, ...] = ()

    def of_totals(self) -> Self:
        """Ask for each group's lines, tokens and distinct tokens instead."""
        aggregates = (Aggregate("tokens", None), Aggregate("distinct", None))
        return self._replace(aggregates=aggregates, has_tokens=False, count_name="lines")

    @property
    def beside(self) -> tuple[Selector, ...]:
        """The values to read from each record, after its text or its first field."""
        measured = (each.measure.reads(each.selector) for each in self.aggregates if each.selector)
        return (*self.fields[1:], *self.by, *measured)

    def batch_columns(self, texts: int) -> BatchColumns:
        numbers = count(texts)
        tokens, by = [0, *islice(numbers, len(self.fields[1:]))], [*islice(numbers, len(self.by))]
        measured = [next(numbers) if each.selector else 0 for each in self.aggregates]
        tokenized = tokens if self.has_tokens or 0 in measured else []
        return BatchColumns(texts, tokenized, tokens * self.has_tokens, by, measured, next(numbers))

    @property
    def groups(self) -> int:
        """How many columns name a row's group."""
        return self.by_file + len(self.by)

    def counts_lines(self, spec: ReadSpec) -> bool:
        """Whether each record is a block of a file's text, and stands for its lines."""
        return not (self.has_tokens or spec.gives_values or spec.gives_records)

    def measures(self, with_distinct: bool = True) -> tuple[Measure, ...]:
        measures = (aggregate.measure for aggregate in self.aggregates)
        return tuple(each for each in measures if with_distinct or not each.takes_distinct)

    def empty_figures(self) -> list[Figure]:
        """Return the figures of a row that has no records."""
        return [0, *(figure for each in self.measures() for figure in each.finish(each.start()))]

    @property
    def layout(self) -> Layout:
        """A key's name that a later column has too gets `_` at its end."""
        options = [aggregate.option for aggregate in self.aggregates]
        columns, ranking = [Column(self.count_name, "count")], []
        for aggregate in self.aggregates:
            columns += aggregate.columns(is_repeated=options.count(aggregate.option) > 1)
            ranking += [columns[-1].name] if aggregate.measure.ranks else []
        if self.sort not in ("", *_ORDERS):
            ranking = [self._figure_called(self.sort, [column.name for column in columns])]
        names = ["file"] * self.by_file + ["time"] * self.by_time
        names += [selector.text for selector in self.by[self.by_time :]]
        names += ([selector.text for selector in self.fields] or ["token"]) * self.has_tokens
        for name in reversed(names):
            while any(name == column.name for column in columns):
                name += "_"
            columns.insert(0, Column(name))
        if self.by_time:
            columns[self.by_file] = columns[self.by_file]._replace(style="time")
        order = _ORDERS.get(self.sort, "descending")
        return Layout(
            tuple(columns), self.groups, [*ranking, self.count_name][0], order, self.orders
        )

    def _figure_called(self, name: str, figures: list[str]) -> str:
        """A figure may also be called `sum(bytes)` where its option does not repeat."""
        known = {figure: figure for figure in figures}
        for aggregate in self.aggregates:
            for long, short in zip(aggregate.columns(True), aggregate.columns(False), strict=True):
                known.setdefault(long.name, short.name)
        if name in known:
            return known[name]
        if several := [figure for figure in figures if figure.startswith(f"{name}(")]:
            raise UsageError(f"`--sort {name}` is unclear; name one of {', '.join(several)}")
        if name in _OPTION_OF:
            raise UsageError(f"`--sort {name}` needs {marked(_OPTION_OF[name])}")
        check_names([name], [figures[0], *_ORDERS, *figures[1:]], "order")
        return name

    @property
    def record_options(self) -> list[str]:
        """The options given that need the input itself, and not just its counts."""
        options = {
            "`--per`": self.by_time,
            "`--by`": len(self.by) > self.by_time,
            "`--by-file`": self.by_file,
            **{marked(each.option): True for each in self.aggregates if each.selector},
            "several names in `--field`": bool(self.fields),
        }
        return [name for name, is_given in options.items() if is_given]


def make_breakdown(
    by: Any = None, by_file: Any = False, sort: Any = None, **measured: Any
) -> Breakdown:
    """Check the options as the user gave them. `measured` has those of `MEASURES`."""
    check_switches(by_file=by_file)
    given = ((option, each) for option in MEASURES for each in as_list(measured.get(option)))
    aggregates = dict.fromkeys(Aggregate(option, _selector(option, each)) for option, each in given)
    if len(aggregates) > _MOST_AGGREGATES:
        raise UsageError(
            f"`--sum`, `--stats` and `--distinct` take at most {_MOST_AGGREGATES} columns in all"
        )
    if sort == "":
        check_names([sort], SORTS, "order")
    is_default = sort is None or (sort == "count" and not aggregates)
    breakdown = Breakdown(
        by=tuple(_selector("by", each) for each in as_list(by)),
        by_file=bool(by_file),
        aggregates=tuple(aggregates),
        sort="" if is_default else str(sort),
    )
    _ = breakdown.layout  # This refuses an order that names no figure.
    return breakdown


def _selector(option: str, given: Any) -> Selector:
    if isinstance(given, bool) or not isinstance(given, str | int) or given == "":
        raise UsageError(f"{option} must be a column's name or a field's number, not {given!r}")
    return selectors.parse(given)
