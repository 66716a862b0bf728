"""JSON records: the lines of JSON Lines, or what `framing` makes of a document.

An array in the place of a record holds records.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate, product
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from fastwc.inputs.records.binding import ORIGIN, Verbatim
from fastwc.inputs.records.grammar import Grammar, NativeParser
from fastwc.inputs.records.json.framing import SEPARATOR, UNCLOSED, may_hide_records
from fastwc.inputs.records.rejections import InvalidRecord, RecordTooLong
from fastwc.inputs.records.values.types import Number, Row, Value, text_bytes
from fastwc.tokens.text import Bytes, decode

if TYPE_CHECKING:
    from _fastwc.cut.scan import Kernel

DEEPEST = 256
ABSENT: Any = object()
JOURNAL_KEY = "__CURSOR"  # Each entry that `journalctl` writes has it.
LONG_INTEGER = "an integer has more digits than Python converts"

_TOO_DEEP = f"nested too deeply: the limit is {DEEPEST} levels"
_LONG_RECORD = 1 << 14
_FRAME = re.compile(b"[^%s]+" % SEPARATOR)
_OBJECT_LINE = re.compile(rb"\{[^\r\n]*")
_ARRAY_OF_OBJECTS = re.compile(rb"\[\s*\{")
_SPACES = re.compile(rb"[ \t\r\n]*")
_HOLDS_OBJECTS = re.compile(r"[ \t\r\n\[]*\{")
_DOCKER_PART = 1 << 14  # Docker writes a longer line as several records.
_STRING_OR_BRACKET = re.compile(rb'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])')


def _number(text: str) -> Number:
    return Number(text.encode())


_decode = json.JSONDecoder(parse_int=_number, parse_float=_number, parse_constant=_number).decode


class _Embedding(str):
    """A string that holds JSON, in which a list has been unnested."""

    held: Any


class JsonGrammar(Grammar):
    """The value of a `Verbatim` name is JSON text. `lists` is from `binding.shared_places`."""

    def __init__(
        self,
        names: Sequence[str | Verbatim],
        is_framed: bool,
        lists: Mapping[str, bool] | None = None,
        is_journal: bool = False,
    ) -> None:
        self._names, self._is_framed, self._lists = names, is_framed, lists or {}
        self._is_journal = is_journal
        self._after_valid_start: Callable[[bytes], tuple[int, bytes]] | None = None

    def spans(self, block: Bytes) -> Iterator[tuple[int, int]]:
        if not self._is_framed:
            return super().spans(block)
        return (frame.span() for frame in _FRAME.finditer(block))

    def rows(self, text: bytes) -> list[Row]:
        try:
            if self._after_valid_start and len(text) > _LONG_RECORD:
                _check_rest(text, *self._after_valid_start(text), self._is_framed)
            records = _records(text, self._is_framed)
        except InvalidRecord as error:
            if self._is_framed and may_hide_records(text):
                raise RecordTooLong(
                    f"{error}; mend it, since the next record cannot be found"
                ) from error
            raise
        typed = records
        if any(isinstance(name, Verbatim) for name in self._names):
            typed = _records(text, self._is_framed, json.loads)
        if self._is_journal:
            records, typed = [*map(_entry, records)], [*map(_entry, typed)]
        if self.other_keys is not None:
            filled = {name for name, leaf in _leaves(records, "") if leaf not in (None, [], {})}
            self.note_keys(map(text_bytes, filled.difference(self._names)))
        rows: list[Row] = []
        for number, (whole, own) in enumerate(zip(records, typed, strict=True)):
            verbatim = {n: _verbatim(own, n.name) for n in self._names if isinstance(n, Verbatim)}
            for origin, record in sorted(self._unnested(whole, None), key=itemgetter(0)):
                known: dict[Any, Value] = {**verbatim, ORIGIN: b"%a" % ((number, origin),)}
                rows.append(
                    [known[n] if n in known else value_at(record, str(n)) for n in self._names]
                )
        return rows

    def _unnested(self, node: Any, place: str | None) -> list[tuple[tuple[int, ...], Any]]:
        """Return a copy of a node for each way to put one element in the place of each shared list.

        Each has the numbers of those of its elements that are records of their own.
        """
        if isinstance(node, str) and place is not None:
            inner_copies = self._unnested(_held(node, _decode), place)
            return [(origin, _embedding(node, copy)) for origin, copy in inner_copies]
        if isinstance(node, list) and place is not None:
            return [
                ((number, *origin) if self._lists[place] else origin, copy)
                for number, element in enumerate(_flattened(node))
                for origin, copy in self._unnested(element, place)
            ] or [((), node)]
        copies: list[tuple[tuple[int, ...], Any]] = [((), node)]
        for key in node if self._lists and isinstance(node, dict) else ():
            if (inner := key if place is None else f"{place}.{key}") in self._lists:
                pairs = product(copies, self._unnested(node[key], inner))
                copies = [(a + b, {**copy, key: member}) for (a, copy), (b, member) in pairs]
        return copies

    def leaves(self, text: bytes) -> Iterator[tuple[str, Any]]:
        """Yield the dotted name of each value in one span, with that value."""
        return _leaves(_records(text, is_framed=True), "")

    def first_byte(self, block: Bytes, start: int) -> int:
        spaces = _SPACES.match(block, start)
        return spaces.end() if spaces and self._is_framed else start

    def native_parser(self, kernel: Kernel) -> NativeParser:
        from _fastwc.formats.json import JsonParser

        nodes, separator = _nodes(self._names, self._lists), SEPARATOR if self._is_framed else b""
        origin = self._names.index(ORIGIN) if ORIGIN in self._names else None
        checker = JsonParser(kernel, _nodes([], {}), separator, None, False)
        self._after_valid_start = checker.after_valid_start
        parser = JsonParser(kernel, nodes, separator, origin, self._is_journal)
        parser.other_keys = self.native_other_keys()
        return parser


def value_at(node: Any, name: str) -> Value:
    """Return what `member_at` finds, as the value of a batch.

    >>> value_at({"a": [{"b": "x"}, {"b": "y"}]}, "a.b"), value_at({"a.b": "x", "a": {}}, "a.b")
    ([b'x', b'y'], b'x')
    """
    member = member_at(node, name, ABSENT, _decode)
    return None if member is ABSENT else _value(member)


def member_at(
    node: Any, name: str, default: Any = None, parse: Callable[[str], Any] = json.loads
) -> Any:
    """Follow a column's name into a record. Dots descend, unless a key has that very name.

    They also descend into a string that holds JSON, which `parse` then reads.

    >>> member_at({"a": [{"b": 1}, {}, {"b": [2]}]}, "a.b")
    [1, None, [2]]
    """
    if isinstance(node, list):
        found = [member_at(element, name, ABSENT, parse) for element in node]
        if any(value is not ABSENT for value in found):
            return [None if value is ABSENT else value for value in found]
    elif isinstance(node, dict):
        for key, rest in splits(name):
            if key in node:
                value = member_at(node[key], rest, ABSENT, parse) if rest else node[key]
                if value is not ABSENT:
                    return value
    elif isinstance(node, str):
        if (held := _held(node, parse)) is not None:
            return member_at(held, name, default, parse)
        if node.startswith('{"') and node[-1] != "\n" and len(text_bytes(node)) >= _DOCKER_PART:
            raise InvalidRecord("a string holds only the start of a long JSON object")
    return default


def _held(text: str, parse: Callable[[str], Any]) -> Any:
    """Return the object, or the array of objects, that a string holds; or else None."""
    if isinstance(text, _Embedding):
        return text.held
    if _HOLDS_OBJECTS.match(text) and _depth(text_bytes(text)) <= DEEPEST:
        with suppress(ValueError):
            return parse(text)
    return None


def _embedding(text: str, held: Any) -> str:
    embedding = _Embedding(text)
    embedding.held = held
    return embedding


def splits(name: str) -> Iterator[tuple[str, str]]:
    """Yield each way to read a name as a key and the rest of the path, longest key first."""
    yield name, ""
    for dot in range(len(name) - 2, -1, -1):
        if name[dot] == ".":
            yield name[:dot], name[dot + 1 :]


def names_in(text: bytes) -> list[str]:
    """Return the dotted names of the values in one span."""
    return list(dict(_leaves(_records(text, is_framed=True), "")))


def is_valid(text: bytes) -> bool:
    try:
        _records(text, is_framed=True)
    except InvalidRecord:
        return False
    return True


def may_wrap_records(text: bytes, on_one_line: bool) -> bool:
    """Tell quickly whether a text may be one object around an array of records."""
    line = _OBJECT_LINE.match(text, start := len(text) - len(text.lstrip()))
    if not line or (on_one_line and _SPACES.fullmatch(text, line.end()) is None):
        return False
    return _ARRAY_OF_OBJECTS.search(text, start) is not None


def opens_with(text: bytes, names: Sequence[str]) -> bool:
    """Whether a text's first line is an object with a value for each of these names."""
    if not (line := _OBJECT_LINE.match(text)) or may_wrap_records(text, on_one_line=True):
        return False
    try:
        [record] = _records(line[0], is_framed=False)
        values = [value_at(record, name) for name in names]
    except InvalidRecord:
        return False
    return JOURNAL_KEY not in record and all(value not in (None, []) for value in values)


def _entry(node: Any) -> Any:
    """The journal writes a text that is not printable UTF-8 as the list of its bytes."""
    if isinstance(node, dict):
        return {key: _entry(member) for key, member in node.items()}
    if not isinstance(node, list) or not node:
        return node
    if all(type(item) in (int, Number) for item in node):
        with suppress(ValueError):
            return decode(bytes(map(int, node)))
    return [*map(_entry, node)]


def _verbatim(record: Any, name: str) -> bytes | None:
    if not name and not isinstance(record, dict):
        raise InvalidRecord("the record is not a JSON object")
    value = member_at(record, name, ABSENT) if name else record
    return None if value is ABSENT else json.dumps(value).encode()


def _records(text: bytes, is_framed: bool, parse: Callable[[str], Any] = _decode) -> list[Any]:
    document = decode(text).lstrip("\r\n").removeprefix("\ufeff")
    if not document or document.isspace():
        return []
    if is_framed and text == UNCLOSED:
        raise InvalidRecord("not valid JSON: the array of records is not closed")
    if text.count(b"[") + text.count(b"{") > DEEPEST and _depth(text) > DEEPEST:
        raise InvalidRecord(_TOO_DEEP)
    try:
        return _flattened(parse(document))
    except json.JSONDecodeError as error:
        raise InvalidRecord(_explain(error, is_framed)) from error
    except ValueError as error:
        raise InvalidRecord(LONG_INTEGER) from error


def _check_rest(text: bytes, start: int, stand_in: bytes, is_framed: bool) -> None:
    """Raise the error of `_records` for an invalid text, which is valid up to `start`."""
    try:
        _decode(decode(stand_in + text[start:]))
    except json.JSONDecodeError as error:
        valid = decode(text[:start]).lstrip("\r\n")
        if start and error.pos >= len(stand_in):
            whole = valid + error.doc[len(stand_in) : error.pos + 1]
            found = json.JSONDecodeError(error.msg, whole, len(valid) + error.pos - len(stand_in))
            raise InvalidRecord(_explain(found, is_framed)) from None
    except RecursionError:
        raise InvalidRecord(_TOO_DEEP) from None


def _depth(text: bytes) -> int:
    brackets = filter(None, _STRING_OR_BRACKET.findall(text))
    return max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets), default=0)


def _flattened(node: Any) -> list[Any]:
    if not isinstance(node, list):
        return [node]
    return [record for element in node for record in _flattened(element)]


def _value(node: Any) -> Value:
    if isinstance(node, str):
        return text_bytes(node)
    if isinstance(node, bool):
        return b"true" if node else b"false"
    if isinstance(node, list):
        return _joined([_value(element) for element in node])
    if isinstance(node, dict):
        return {text_bytes(next(iter(node), "field")): None}
    return [] if node is None else Number(node)


def _joined(values: list[Value]) -> Value:
    """Make one list of some values, unless one is an object."""
    items: list[bytes] = []
    for value in values:
        if isinstance(value, dict):
            return value
        if value is not None:
            items += value if isinstance(value, list) else [value]
    return items


def _leaves(node: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(node, dict) and node:
        for key, member in node.items():
            yield from _leaves(member, f"{name}.{key}" if name else key)
    elif isinstance(node, list) and node:
        for element in node:
            yield from _leaves(element, name)
    elif name:
        yield name, node
        if isinstance(node, str) and (held := _held(node, _decode)):
            yield from _leaves(held, name)


def _nodes(
    names: Sequence[str | Verbatim], lists: Mapping[str, bool]
) -> list[tuple[int | None, int | None, bool | None, set[int], dict[bytes, int]]]:
    """Lay out the ways into a record, for the native parser.

    A node is what has been read of some name. None stands for the record itself.
    """
    reached: dict[str | None, set[int]] = {None: set()}
    edges: dict[str | None, dict[bytes, str]] = {}
    verbatim = {n.name or None: at for at, n in enumerate(names) if isinstance(n, Verbatim)}
    for column, name in enumerate(names):
        if name == ORIGIN or (isinstance(name, Verbatim) and not (name := name.name)):
            continue
        prefixes = sorted((key for key, _ in splits(name)), key=len)
        for number, prefix in enumerate(prefixes):
            reached.setdefault(prefix, set()).add(column)
            edges.setdefault(None, {})[text_bytes(prefix)] = prefix
            for parent in prefixes[:number]:
                edges.setdefault(parent, {})[text_bytes(prefix[len(parent) + 1 :])] = prefix
    numbers = {node: number for number, node in enumerate(reached)}
    return [
        (
            names.index(node) if node in names else None,
            verbatim.get(node),
            None if node is None else lists.get(node),
            columns,
            {key: numbers[child] for key, child in edges.get(node, {}).items()},
        )
        for node, columns in reached.items()
    ]


def _explain(error: json.JSONDecodeError, is_framed: bool) -> str:
    if "\0" in error.doc[:4]:
        return "not valid JSON, and looks like UTF-16 or UTF-32; see `--encoding`"
    if not is_framed and (error.doc.strip() in ("[", "{") or error.msg == "Extra data"):
        return "not valid JSON Lines, which has one whole record a line; see `--records json`"
    place = f"column {error.colno}" if error.lineno == 1 else f"line {error.lineno} of the record"
    return f"not valid JSON: {error.msg.removesuffix(' at')} at {place}"
