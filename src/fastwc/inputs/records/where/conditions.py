"""`--where`: conditions as the user wrote them. `comparison` has what they mean."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import UsageError
from fastwc.tokens import patterns, selectors
from fastwc.tokens.selectors import Selector

_BY_SYMBOL = r"(?s)\s*+(?=[^!=~<>])(.+?)\s*(!==|===|=[~<>]|==|<>|!=|!~|<=|>=|[=~<>])(.*)"
_BY_WORD = r"(?is)\s*+(.+?)\s+((?:not\s+)?in)(?=[\s(])(.*\S.*)"
_JOINT = r"(?i)\s+(and|&&|or|\|\|)\s+"
# A quoted VALUE, or a quoted item of a list. What is inside it is no part of the grammar.
_QUOTED = (
    r"""(?is)(?:(?<=[=~<>,(\[])|(?<=\sin))\s*(['"])(.*?)\1(?=\s*(?:$|[,)\]]|(?:and|or)\s|&&))"""
)
_SYNONYMS = {"==": "=", "<>": "!=", "in": "=", "not in": "!="}
_MISTAKES = {"=>": ">=", "=<": "<=", "=~": "~", "===": "=", "!==": "!="}


class Condition(NamedTuple):
    selector: Selector  # Its last step reads numbers or times, if there are `values`.
    operator: str  # one of = != ~ !~ < <= > >=; `in` is `=` with several operands
    texts: tuple[str, ...]  # the operands that are compared as text, or the pattern
    values: tuple[str, ...] = ()  # those that are compared as numbers or times

    def negated(self) -> Condition:
        """Return the condition that just the other records pass. Its operator may be `!<`."""
        operator = self.operator
        return self._replace(operator=operator[1:] if operator[0] == "!" else f"!{operator}")


def parse(text: Any, time_format: str = "", option: str = "`--where`") -> list[Condition]:
    """Read one condition, or several with `and` between them.

    >>> [condition[1:] for condition in parse("msg != 'a and b = c' and n in 1, 2")]
    [('!=', ('a and b = c',), ()), ('=', (), ('1', '2'))]
    """
    if not isinstance(text, str) or not _match(masked := _masked(text)):
        raise UsageError(
            f"{option.strip('`-')} must be SELECTOR OP VALUE, "
            f"with one of = != ~ !~ < <= > >= in, not {text!r}"
        )
    spans = _conditions_in(text, masked, option)
    return [
        _condition(text[start:end], masked[start:end], time_format, option) for start, end in spans
    ]


def _masked(text: str) -> str:
    """Blot out what is in quotes. Every character keeps its place."""

    def blotted(quoted: re.Match[str]) -> str:
        return quoted[0][: quoted.start(2) - quoted.start()] + "x" * len(quoted[2]) + quoted[1]

    return re.sub(_QUOTED, blotted, text)


def _match(masked: str) -> re.Match[str] | None:
    """A symbol wins over `in`, which may be a word of a column's name."""
    return re.fullmatch(_BY_SYMBOL, masked) or re.fullmatch(_BY_WORD, masked)


def _conditions_in(text: str, masked: str, option: str) -> Iterator[tuple[int, int]]:
    """A joint divides only whole conditions. Any other is a word of a name or of a VALUE."""
    joints, start = [*re.finditer(_JOINT, masked)], 0
    for joint, following in pairwise([*joints, None]):
        assert joint
        after = masked[joint.end() : following.start() if following else None]
        if _match(masked[start : joint.start()]) and _match(after):
            if joint[1].lower() in ("or", "||"):
                raise UsageError(
                    f"{option} {text!r}: there is no 'or'; for one column write NAME in A,B or "
                    "NAME ~ A|B, and put quotes around a VALUE that has the word"
                )
            yield start, joint.start()
            start = joint.end()
    yield start, len(text)


def _condition(text: str, masked: str, time_format: str, option: str) -> Condition:
    from fastwc.tokens.normal_forms import nfc

    match = _match(masked)
    assert match
    selector, symbol = selectors.parse(text[slice(*match.span(1))]), match[2]
    if meant := _MISTAKES.get(symbol):
        raise UsageError(
            f"{option} {text!r}: write {meant} for {symbol}, "
            f"or put quotes around a VALUE that starts with {symbol[-1]}"
        )
    start = match.start(3)
    written = [text[start:]] if match.re.pattern == _BY_SYMBOL else _items(text, masked, start)
    operator = _SYNONYMS.get(" ".join(symbol.lower().split()), symbol)
    texts, bare = [], []
    for operand in (nfc(operand.strip()) for operand in written):
        if len(operand) > 1 and operand[0] == operand[-1] and operand[0] in "'\"":
            texts.append(operand[1:-1])
        elif operator.endswith("=") and operand.lower() in ("true", "false"):
            texts += dict.fromkeys([operand, operand.lower(), operand.title(), operand.upper()])
        else:
            bare.append(operand)
    if operator.endswith("~"):
        name = option.strip("`-")
        return Condition(selector, operator, (patterns.check(name, [*texts, *bare][0]),))
    is_equality = operator in ("=", "!=")
    if not bare or (is_equality and not re.search(r"\d", "".join(bare))):
        return Condition(selector, operator, (*texts, *bare)[: None if is_equality else 1])
    from fastwc.inputs.records.where import operands

    try:
        reading, as_text, values = operands.classify(bare, is_equality, time_format, bool(texts))
    except UsageError as error:
        raise UsageError(f"{option} {text!r}: {error.args[0]}") from None
    reading = reading and reading._replace(option=option)
    return Condition(selector.then(reading), operator, (*texts, *as_text), tuple(values))


def _items(text: str, masked: str, start: int) -> list[str]:
    """Return the items of a list after `in`, which may be in brackets."""
    end = len(text)
    if inner := re.compile(r"(?s)\s*(?:\((.*)\)|\[(.*)\])\s*").fullmatch(masked, start):
        start, end = inner.span(inner.lastindex or 0)
    commas = [at for at in range(start, end) if masked[at] == ","]
    return [text[before + 1 : after] for before, after in pairwise([start - 1, *commas, end])]
