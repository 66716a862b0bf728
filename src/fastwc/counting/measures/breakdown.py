"""What a summary asks for beyond a count: groups, measures, and another order."""

from itertools import count, islice
from typing import Any, NamedTuple

from fastwc.checks import as_list, check_names, check_switches
from fastwc.counting.measures.distinct import Distinct
from fastwc.counting.measures.layout import Column, Layout, Order
from fastwc.counting.measures.measure import Measure
from fastwc.counting.measures.sums import Sum
from fastwc.errors import UsageError, marked
from fastwc.tokens import selectors
from fastwc.tokens.selectors import Selector

# Each option's measure, in the order of their columns. Those that take distinct values come last.
MEASURES: dict[str, Measure] = {"sum": Sum(), "distinct": Distinct()}

_ORDERS: dict[str, Order] = {"token": "keys", "rare": "ascending"}
SORTS = ("count", *_ORDERS)


class Aggregate(NamedTuple):
    """A measure of one selector's values."""

    option: str
    selector: Selector

    @property
    def measure(self) -> Measure:
        return MEASURES[self.option]


class BatchColumns(NamedTuple):
    """Where a batch of records has each value."""

    texts: int  # So many columns come first. The tokens of all of them are put in column 0.
    tokens: list[int]
    by: list[int]
    measured: list[int]  # one for each aggregate
    width: int


class Breakdown(NamedTuple):
    fields: tuple[Selector, ...] = ()  # those of `--field`, if it has several
    by: tuple[Selector, ...] = ()
    by_file: bool = False
    aggregates: tuple[Aggregate, ...] = ()
    sort: str = "count"
    # An `Order` for each column that goes by value, as the input settles them. Those come first.
    orders: tuple[Any, ...] = ()

    @property
    def beside(self) -> tuple[Selector, ...]:
        """The values to read from each record, after its text or its first field.

        The aggregates' are in reverse, since the reader looks for a sum at the end.
        """
        measured = [each.measure.reads(each.selector) for each in reversed(self.aggregates)]
        return (*self.fields[1:], *self.by, *measured)

    def batch_columns(self, texts: int) -> BatchColumns:
        numbers = count(texts)
        tokens = [0, *islice(numbers, len(self.fields[1:]))]
        by, measured = ([*islice(numbers, len(some))] for some in (self.by, self.aggregates))
        return BatchColumns(texts, tokens, by, measured[::-1], width=next(numbers))

    @property
    def groups(self) -> int:
        """How many columns name a row's group."""
        return self.by_file + len(self.by)

    def measures(self, with_distinct: bool = True) -> tuple[Measure, ...]:
        measures = (aggregate.measure for aggregate in self.aggregates)
        return tuple(each for each in measures if with_distinct or not each.takes_distinct)

    @property
    def layout(self) -> Layout:
        """A key's name that a later column has too gets `_` at its end."""
        columns = [
            column for measure in (Measure(), *self.measures()) for column in measure.columns
        ]
        ranking = next((each for each in self.measures() if each.ranks), Measure()).columns[0].name
        names = ["file"] * self.by_file + [selector.text for selector in self.by]
        names += [selector.text for selector in self.fields] or ["token"]
        for name in reversed(names):
            while any(name == column.name for column in columns):
                name += "_"
            columns.insert(0, Column(name))
        order = _ORDERS.get(self.sort, "descending")
        return Layout(tuple(columns), self.groups, ranking, order, self.orders)

    @property
    def record_options(self) -> list[str]:
        """The options given that need the input itself, and not just its counts."""
        options = {
            "`--by`": bool(self.by),
            "`--by-file`": self.by_file,
            **{marked(aggregate.option): True for aggregate in self.aggregates},
            "several names in `--field`": bool(self.fields),
        }
        return [name for name, is_given in options.items() if is_given]


def make_breakdown(
    by: Any = None, by_file: Any = False, sort: Any = None, **measured: Any
) -> Breakdown:
    """Check the options as the user gave them. `measured` has those of `MEASURES`."""
    check_switches(by_file=by_file)
    if sort is not None:
        check_names([str(sort)], SORTS, "order")
    given = [option for option in MEASURES if measured.get(option) is not None]
    return Breakdown(
        by=tuple(_selector("by", each) for each in as_list(by)),
        by_file=bool(by_file),
        aggregates=tuple(
            Aggregate(option, _selector(option, measured[option])) for option in given
        ),
        sort=sort or "count",
    )


def _selector(option: str, given: Any) -> Selector:
    if isinstance(given, bool) or not isinstance(given, str | int) or given == "":
        raise UsageError(f"{option} must be a column's name or a field's number, not {given!r}")
    return selectors.parse(given)
