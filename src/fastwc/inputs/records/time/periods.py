"""`--time`, `--since` and `--until`: which records are kept by their time."""

from __future__ import annotations

from decimal import Decimal
from typing import Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import UsageError
from fastwc.inputs.records.time import buckets
from fastwc.inputs.records.time.buckets import Bucket
from fastwc.inputs.records.time.first_time import FirstTime
from fastwc.inputs.records.values.reading import Reading
from fastwc.inputs.records.values.spellings import Clues
from fastwc.inputs.records.where import operands
from fastwc.inputs.records.where.comparison import Comparison
from fastwc.tokens import selectors
from fastwc.tokens.selectors import Selector

IN_LINE = Selector(steps=(FirstTime(),))
_BEFORE_ALL = Decimal(-(10**19))


class Period(NamedTuple):
    """As a selector's step, it drops the records that have no time, or one outside it."""

    column: Selector | None = None  # None until the input has shown which has the time
    since: str = ""
    until: str = ""
    per: Bucket | None = None

    @property
    def selector(self) -> Selector:
        """The column, with the steps that read its time, keep records, and find their span."""
        assert self.column is not None
        step: Any = self._replace(column=None, per=None)
        reading = Reading(("time",), option="`--time`")
        return self.column.then(reading).then(step).then(self.per)

    @property
    def second(self) -> Selector:
        """The column, with the steps that find the second of a record that the period has kept."""
        assert self.column is not None
        return self.column.then(Reading(("time",), option="`--time`")).then(buckets.Second(1))

    def comparisons(self, reading: Reading, clues: Clues) -> list[Comparison]:
        """Return the tests beside one file's column. The first passes every time."""
        bounds = {
            operator: _instant(option, text, reading, clues)
            for operator, option, text in ((">=", "since", self.since), ("<", "until", self.until))
            if text
        }
        if len(bounds) == 2 and bounds[">="] > bounds["<"]:
            raise UsageError(f"`--since` {self.since!r} is after `--until` {self.until!r}")
        tests = [(">=", _BEFORE_ALL), *bounds.items()]
        return [Comparison(operator, (), (bound,), reading) for operator, bound in tests]


def make_period(time: Any, since: Any, until: Any, time_format: str) -> Period:
    """Check the options as the user gave them. A time may also be a `date` or a `datetime`."""
    if time is not None and (
        isinstance(time, bool) or not isinstance(time, str | int) or time == ""
    ):
        raise UsageError(f"`--time` must be a column's name or a field's number, not {time!r}")
    bounds = {"since": since, "until": until}
    texts = {
        option: "" if given is None else str(given).strip() for option, given in bounds.items()
    }
    for option, text in texts.items():
        kinds = operands.kinds_of(text, Clues(time_format=time_format))
        if bounds[option] is not None and "time" not in kinds:
            raise UsageError(
                f"`--{option}` takes a date, or a time such as '2025-03-01 14:30', not {text!r}"
            )
    return Period(None if time is None else selectors.parse(time), texts["since"], texts["until"])


def with_span(selection: Any, per: Any) -> Any:
    """Give a `Selection` the span of `--per`. Its time is then a group, and not a condition."""
    period = selection.period or Period()
    where = selection.where[: -1 if period.column else None]
    return selection._replace(period=period._replace(per=buckets.parse(per)), where=where)


def _instant(option: str, text: str, reading: Reading, clues: Clues) -> Decimal:
    try:
        return operands.read(text, reading.spelling, clues)
    except UsageError as error:
        raise UsageError(f"`--{option}`: {error.args[0]}") from None
