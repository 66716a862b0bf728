"""What a summary asks for beyond a count: groups, further figures, and another order."""

from itertools import count, islice
from typing import Any, NamedTuple

from fastwc.checks import as_list, check_names, check_switches
from fastwc.errors import UsageError
from fastwc.tokens import selectors
from fastwc.tokens.selectors import Selector

SORTS = ("count", "token", "rare")
_WORD, _DECIMAL = 8, 16


class BatchColumns(NamedTuple):
    """Where a batch of records has each value."""

    texts: int  # So many columns come first. The tokens of all of them are put in column 0.
    tokens: list[int]
    by: list[int]
    distinct: int | None
    sum: int | None
    width: int


class Breakdown(NamedTuple):
    fields: tuple[Selector, ...] = ()  # those of `--field`, if it has several
    by: tuple[Selector, ...] = ()
    by_file: bool = False
    sum: Selector | None = None
    distinct: Selector | None = None
    sort: str = "count"
    g2: bool = False  # for `phrases`, which makes its own rows
    # An `Order` for each column that goes by value, as the input settles them. Those come first.
    orders: tuple[Any, ...] = ()

    @property
    def beside(self) -> tuple[Selector, ...]:
        """The values to read from each record, after its text or its first field."""
        others = (*self.fields[1:], *self.by, *filter(None, [self.distinct]))
        if not self.sum:
            return others
        from fastwc.inputs.records.values.reading import Reading

        return (*others, self.sum.then(Reading(("number",), is_summed=True)))

    def batch_columns(self, texts: int) -> BatchColumns:
        numbers = count(texts)
        tokens, by = [0, *islice(numbers, self.tokens - 1)], [*islice(numbers, len(self.by))]
        distinct = next(numbers) if self.distinct else None
        summed = next(numbers) if self.sum else None
        return BatchColumns(texts, tokens, by, distinct, summed, width=next(numbers))

    @property
    def groups(self) -> int:
        """How many columns name a row's group."""
        return self.by_file + len(self.by)

    @property
    def tokens(self) -> int:
        """How many columns hold its tokens."""
        return len(self.fields) or 1

    @property
    def is_order_alone(self) -> bool:
        """Whether it asks for plain counts, in another order."""
        return not self.record_options

    @property
    def figures(self) -> list[str]:
        asked = {"count": True, "sum": self.sum, "distinct": self.distinct, "g2": self.g2}
        return [name for name, is_asked in asked.items() if is_asked]

    @property
    def figure_sizes(self) -> list[int]:
        return [_DECIMAL if name == "sum" else _WORD for name in self.figures]

    @property
    def ranking_figure(self) -> str:
        return "sum" if self.sum else self.figures[-1]

    @property
    def rank_bytes(self) -> int:
        return 0 if self.sort == "token" else _DECIMAL if self.sum else _WORD

    @property
    def columns(self) -> tuple[str, ...]:
        """A name that a later column has too gets `_` at its end."""
        names = ["file"] if self.by_file else []
        names += [selector.text for selector in self.by]
        names += [selector.text for selector in self.fields] or ["token"]
        unique = self.figures
        for name in reversed(names):
            while name in unique:
                name += "_"
            unique.insert(0, name)
        return tuple(unique)

    @property
    def record_options(self) -> list[str]:
        """The options given that need the input itself, and not just its counts."""
        options = {
            "`--by`": self.by,
            "`--by-file`": self.by_file,
            "`--sum`": self.sum,
            "`--distinct`": self.distinct,
            "several names in `--field`": self.fields,
            "phrases": self.g2,
        }
        return [name for name, value in options.items() if value]

    def as_written(self) -> dict[str, Any]:
        """Return plain data, with each selector as the user wrote it."""
        return {
            "fields": [selector.text for selector in self.fields],
            "by": [selector.text for selector in self.by],
            "by_file": self.by_file,
            "sum": self.sum and self.sum.text,
            "distinct": self.distinct and self.distinct.text,
            "sort": self.sort,
            **({"g2": True} if self.g2 else {}),
        }

    @staticmethod
    def from_written(written: dict[str, Any]) -> "Breakdown":
        options = dict(written)
        fields = tuple(map(selectors.parse, options.pop("fields")))
        g2 = options.pop("g2", False)
        return make_breakdown(**options)._replace(fields=fields, g2=g2)


def make_breakdown(
    by: Any = None, by_file: Any = False, sum: Any = None, distinct: Any = None, sort: Any = None
) -> Breakdown:
    """Check the options as the user gave them."""
    check_switches(by_file=by_file)
    if sort is not None:
        check_names([str(sort)], SORTS, "order")
    return Breakdown(
        by=tuple(_selector("by", given) for given in as_list(by)),
        by_file=bool(by_file),
        sum=None if sum is None else _selector("sum", sum),
        distinct=None if distinct is None else _selector("distinct", distinct),
        sort=sort or "count",
    )


def _selector(option: str, given: Any) -> Selector:
    if isinstance(given, bool) or not isinstance(given, str | int) or given == "":
        raise UsageError(f"{option} must be a column's name or a field's number, not {given!r}")
    return selectors.parse(given)
