"""`--where`: a condition as the user wrote it, and what it means."""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from fastwc.errors import UsageError, warn
from fastwc.inputs.records.values import Number, Value, elements, text_bytes
from fastwc.tokens import patterns, selectors
from fastwc.tokens.composing import nfc
from fastwc.tokens.selectors import Selector
from fastwc.tokens.text import decode

_CONDITION = r"(?s)\s*+(.+?)\s*(!=|!~|<=|>=|[=~<>])(.*)"
_FOREIGN_OPERATORS = {"==": "=", "=~": "~", "<>": "!=", "=>": ">=", "=<": "<=", "!==": "!="}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

ElementTest = Callable[[bytes, bool], bool]  # of a text, and whether its type is a number


class Condition(NamedTuple):
    selector: Selector
    operator: str
    operand: str

    def value_test(self) -> Callable[[Value], bool]:
        """A list passes if any item does; `!=` and `!~` pass just what `=` and `~` do not.

        An object passes, to be refused as invalid if no other condition drops its record.
        """
        holds, negated = self.element_test(), self.operator.startswith("!")

        def passes(value: Value) -> bool:
            found = any(holds(text, isinstance(text, Number)) for text in elements(value))
            return found != negated or isinstance(value, dict)

        return passes

    def element_test(self) -> ElementTest:
        """Make the test of the operator without its `!`."""
        from fastwc.inputs.records import decimals

        symbol, operand = self.operator.removeprefix("!"), text_bytes(self.operand)
        if symbol == "~":
            search = re.compile(self.operand).search
            return lambda text, _: search(decode(text)) is not None
        compare, number = _COMPARISONS[symbol], decimals.parse(operand)

        def holds(text: bytes, is_number: bool) -> bool:
            if number is None or (symbol == "=" and not is_number):
                return compare(text, operand)
            value = decimals.parse(text)
            return value is not None and compare(value, number)

        return holds


def parse(text: Any) -> Condition:
    """Read `SELECTOR OP VALUE`.

    >>> parse("msg != 'disk full'")[1:]
    ('!=', 'disk full')
    """
    if not isinstance(text, str) or not (match := re.fullmatch(_CONDITION, text)):
        raise UsageError(
            f"where must be SELECTOR OP VALUE, with one of = != ~ !~ < <= > >=, not {text!r}"
        )
    selector, symbol, rest = match.groups()
    if meant := _FOREIGN_OPERATORS.get(symbol + rest[:1]):
        warn(f"--where {text!r} compares with {rest.strip()!r}; did you mean {meant}?")
    operand = nfc(rest.strip())  # The values that it meets are in NFC.
    if len(operand) > 1 and operand[0] == operand[-1] and operand[0] in "'\"":
        operand = operand[1:-1]
    if symbol.endswith("~"):
        patterns.check("where", operand)
    return Condition(selectors.parse(selector), symbol, operand)
