"""Binds selectors to the columns that one file has.

Two selectors into one list pair element by element. A reader *unnests* such a list: it gives a row
for each element, with the values from outside the list beside it. If only conditions go into the
list, its record must still count once. So the rows that stand for one record have the same value in
the column `ORIGIN`, and follow each other, and all but the first that passes are dropped.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Generic, TypeVar

from fastwc.base.tuples import NamedTuple
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.records.batch import Choice
from fastwc.inputs.records.rejections import InvalidRecord
from fastwc.inputs.records.values.types import text_bytes
from fastwc.tokens.selectors import Selector, Slice

Key = TypeVar("Key", bound=Hashable)

ORIGIN = "\0origin"  # the key of that column, which is absent in a row that needs none
_FIRST_RECORDS = 100


class Verbatim(NamedTuple):
    """A key whose value is to keep its format's own type. No name stands for the whole record."""

    name: str


class Binding(Generic[Key]):
    """A key is what a parser fills one column from: a name, some cells, a path into a table.

    `places` has, for each selector, the keys that may hold its value, best first.
    """

    def __init__(self, places: Sequence[Sequence[tuple[Key, Slice | None]]]) -> None:
        keys = dict.fromkeys(key for alternatives in places for key, _ in alternatives)
        # Names come first, since a grammar fills the first columns.
        self.keys = sorted(keys, key=lambda key: not isinstance(key, str | Verbatim))
        columns = {key: column for column, key in enumerate(self.keys)}
        self.choices = [
            [Choice(columns[key], characters) for key, characters in alternatives]
            for alternatives in places
        ]

    @property
    def field_lists(self) -> list[Key]:
        """The last keys, which are no names. In a line, they are its numbered fields."""
        return [key for key in self.keys if not isinstance(key, str | Verbatim)]

    @cached_property
    def rivals(self) -> dict[int, tuple[str, str]]:
        """The columns of exact names that gave way to a name in another case, with both names."""
        names = [key.name if isinstance(key, Verbatim) else str(key) for key in self.keys]
        found = {}
        for alternatives in self.choices:
            for column, _ in alternatives[:-1]:
                exact, taken = names[column], names[alternatives[-1].column]
                if _loosely(exact) == _loosely(taken):
                    found[column] = exact, taken
        return found


def spellings(selector: Selector, known: Collection[str]) -> list[tuple[str, Slice | None]]:
    """Return the names that a selector may stand for, best first, each with its slice.

    If none of the exact ones is known, a known name that alone differs from one of them only in
    case and outer spaces is added. A dot in front of a name asks for that spelling alone.

    >>> spellings(Selector("day[:4]", "day", (), (Slice(None, 4),)), ["id", " Day"])[::2]
    [('day[:4]', None), (' Day', Slice(start=None, stop=4))]
    """
    if selector.name is None:
        return []
    exact: list[tuple[str, Slice | None]] = [(selector.text, None)]
    if selector.characters:
        exact.append((selector.name, selector.characters))
    if any(name in known for name, _ in exact):
        return exact
    if selector.name.startswith(".") and selector.name != ".":
        return [*exact, *((name[1:], characters) for name, characters in exact)]
    for name, characters in exact:
        similar = {other for other in known if _loosely(other) == _loosely(name)}
        if len(similar) == 1:
            return [*exact, (similar.pop(), characters)]
    return exact


def known_spelling(selector: Selector, known: Collection[str]) -> list[tuple[str, Slice | None]]:
    """Return the best spelling of a selector that is among the known names, if any is."""
    return [spelling for spelling in spellings(selector, known) if spelling[0] in known][:1]


def shared_places(passed: Sequence[set[Key]], spec: ReadSpec) -> dict[Key, bool]:
    """Return the places that several selectors go through, and so where lists are unnested.

    `passed` has the places on the way of each of `spec.all_selectors`. Each that is returned tells
    whether its elements are records of their own, since not only conditions go there.
    """
    given, tested = passed[: len(spec.selectors)], [passed[n] for n in spec.tested_columns]
    of_given = set[Key]().union(*given)
    if spec.gives in ("dicts", "columns"):  # These keep their lists whole.
        ways = [places - of_given for places in tested]
    else:  # The columns of text are read as one.
        texts = set[Key]().union(*given[: spec.text_columns])
        ways = [texts, *given[spec.text_columns :], *tested]
    counts = Counter(place for places in ways for place in places)
    return {place: place in of_given for place, count in counts.items() if count > 1}


def first_columns(
    records: Iterable[bytes], names_in: Callable[[bytes], list[str]], selectors: Sequence[Selector]
) -> tuple[str, ...]:
    """Return the names in the records of a file's head, up to the one that completes those wanted.

    After the first records, only those are parsed that may have a name which is still wanted.
    """
    names: dict[str, None] = {}
    wanted = {s.name.removeprefix(".") for s in selectors if s.name is not None}
    may_add = None
    for number, record in enumerate(records):
        if number >= _FIRST_RECORDS and not (may_add := may_add or _finder(wanted, names))(record):
            continue
        with suppress(InvalidRecord):
            if new := [name for name in names_in(record) if name not in names]:
                names, may_add = names | dict.fromkeys(new), None
                wanted -= {name[:end] for name in new for end in _ends_of_keys(name)}
        if names and not wanted:
            break
    return tuple(names)


def _ends_of_keys(name: str) -> list[int]:
    return [end for end, character in enumerate(name + ".") if character == "."]


def _finder(wanted: Collection[str], known: Collection[str]) -> Callable[[bytes], object]:
    """Make the search for a wanted key, in any case until one such spelling is known."""
    similar, keys = set(map(_loosely, known)), []
    for name in wanted:
        key = re.escape(text_bytes(name.rpartition(".")[2]))
        keys.append(key if _loosely(name) in similar else b"(?i:%s)" % key)
    return re.compile(rb'(?<!\w)(?:%s) *["=]' % b"|".join(keys)).search


def _loosely(name: str) -> str:
    return name.strip().casefold()
