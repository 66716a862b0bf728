"""A pattern as a small tree, made from the one that `re` parses.

Starting from `re`'s own parse keeps its syntax and its flags exactly. That parse is private to
Python, so no other module touches it, and a node that is not known here becomes `Opaque`.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from itertools import groupby
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, Literal, TypeAlias

from fastwc.base.tuples import NamedTuple

_ATOM_FLAGS = int(re.ASCII | re.IGNORECASE | re.UNICODE | re.DOTALL | re.MULTILINE)
# Before 3.11.5, `re` loses its place in a possessive repeat of more than one character.
_HAS_POSSESSIVE_FAULT = re.match("(?:ab?c)*+", "aca")[0] != "ac"  # type: ignore[index]


class Atom(NamedTuple):
    """Matches one character: a literal, a class or the dot, in `re`'s own terms."""

    operator: Any
    argument: Any
    flags: int

    @classmethod
    def of(cls, character: str, flags: int) -> Atom:
        return cls(_parser.LITERAL, ord(character), flags)

    @classmethod
    def word(cls, flags: int) -> Atom:
        return cls(_parser.IN, ((_parser.CATEGORY, _parser.CATEGORY_WORD),), flags)

    def compile(self) -> re.Pattern[str]:
        tree = _parser.SubPattern(_parser.State(), [(self.operator, self.argument)])
        compiled: re.Pattern[str] = _compiler.compile(tree, self.flags)
        return compiled


class PlainText(NamedTuple):
    text: str
    flags: int


class Series(NamedTuple):
    items: tuple[Node, ...]


class Alternation(NamedTuple):
    items: tuple[Node, ...]


class Repeat(NamedTuple):
    body: Node
    least: int
    most: int | None
    lazy: bool


class Group(NamedTuple):
    """A group whose text is wanted. The others leave no node."""

    body: Node
    number: int


class Lookaround(NamedTuple):
    body: Node
    behind: bool
    negative: bool


class Atomic(NamedTuple):
    """Once its body has matched, no other way to match that is tried."""

    body: Node


class LineEdge(NamedTuple):
    """In a value of several lines, `of` tells which edges count."""

    side: Literal["start", "end"]
    of: Literal["text", "each line", "last line"]


class Boundary(NamedTuple):
    r"""`\b`, or if negative, `\B`."""

    word: Atom
    negative: bool


class Opaque(NamedTuple):
    """Something that only `re` can match."""

    name: str


Node: TypeAlias = (
    Atom
    | PlainText
    | Series
    | Alternation
    | Repeat
    | Group
    | Lookaround
    | Atomic
    | LineEdge
    | Boundary
    | Opaque
)

_OPAQUE_NAMES = {
    "GROUPREF": "a back reference",
    "GROUPREF_EXISTS": "a conditional",
}


def parse(pattern: str, wanted_groups: tuple[int, ...] = ()) -> Node:
    # The warnings of `re` were shown when the pattern was checked.
    with warnings.catch_warnings(action="ignore"):
        parsed = _parser.parse(pattern)
    return _series(parsed, parsed.state.flags & _ATOM_FLAGS, wanted_groups)


def walk(node: Node) -> Iterator[Node]:
    """Yield a node and all below it, in the order of the pattern's text."""
    yield node
    if isinstance(node, Series | Alternation):
        for item in node.items:
            yield from walk(item)
    elif isinstance(node, Repeat | Group | Lookaround | Atomic):
        yield from walk(node.body)


def items_of(node: Node) -> tuple[Node, ...]:
    """View any node as a series."""
    return node.items if isinstance(node, Series) else (node,)


def series_of(items: tuple[Node, ...]) -> Node:
    return items[0] if len(items) == 1 else Series(items)


def is_one_character(node: Node) -> bool:
    return isinstance(node, Atom) or (isinstance(node, PlainText) and len(node.text) == 1)


def _series(parsed: Any, flags: int, wanted: tuple[int, ...]) -> Node:
    items: list[Node] = []
    for is_literal, pairs in groupby(parsed.data, lambda pair: pair[0] is _parser.LITERAL):
        if is_literal:
            items.append(PlainText("".join([chr(code) for _, code in pairs]), flags))
        else:
            for operator, argument in pairs:
                items += items_of(_node(operator, argument, flags, wanted))
    return series_of(tuple(items))


def _node(operator: Any, argument: Any, flags: int, wanted: tuple[int, ...]) -> Node:
    match operator.name:
        case "ANY" | "NOT_LITERAL":
            return Atom(operator, argument, flags)
        case "IN":
            return Atom(operator, tuple(argument), flags)
        case "BRANCH":
            return Alternation(tuple(_series(branch, flags, wanted) for branch in argument[1]))
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, body = argument
            most = None if most == _parser.MAXREPEAT else most
            return Repeat(_series(body, flags, wanted), least, most, operator.name == "MIN_REPEAT")
        case "POSSESSIVE_REPEAT":
            least, most, parsed = argument
            if not is_one_character(body := _series(parsed, flags, wanted)):
                if _HAS_POSSESSIVE_FAULT:
                    return Opaque("a possessive repeat of a group, on a Python before 3.11.5")
                body = Atomic(body)  # `re` does not backtrack into any repetition.
            return Atomic(Repeat(body, least, None if most == _parser.MAXREPEAT else most, False))
        case "ATOMIC_GROUP":
            return Atomic(_series(argument, flags, wanted))
        case "SUBPATTERN":
            number, added, removed, body = argument
            if added & (re.ASCII | re.UNICODE):  # `re`'s search applies these only in part.
                return Opaque("a scoped (?a:) or (?u:)")
            node = _series(body, (flags | added) & ~removed & _ATOM_FLAGS, wanted)
            return Group(node, number) if number in wanted else node
        case "ASSERT" | "ASSERT_NOT":
            direction, body = argument
            negative = operator.name == "ASSERT_NOT"
            return Lookaround(_series(body, flags, wanted), direction < 0, negative)
        case "AT" if argument.name in ("AT_BEGINNING_STRING", "AT_END_STRING"):
            return LineEdge("end" if "END" in argument.name else "start", "text")
        case "AT" if argument.name == "AT_BEGINNING":
            return LineEdge("start", "each line" if flags & re.MULTILINE else "text")
        case "AT" if argument.name == "AT_END":
            return LineEdge("end", "each line" if flags & re.MULTILINE else "last line")
        case "AT" if argument.name in ("AT_BOUNDARY", "AT_NON_BOUNDARY"):
            return Boundary(Atom.word(flags), argument.name == "AT_NON_BOUNDARY")
    return Opaque(_OPAQUE_NAMES.get(operator.name, f"the operator {operator.name}"))
