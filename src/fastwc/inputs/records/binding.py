"""Selectors to the columns that one file has."""

from collections.abc import Collection, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from fastwc.inputs.records.batch import Choice
from fastwc.tokens.selectors import Selector, Slice

Key = TypeVar("Key", bound=Hashable)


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
        self.choices = [
            [Choice(self.keys.index(key), characters) for key, characters in alternatives]
            for alternatives in places
        ]


def spellings(selector: Selector, known: Collection[str]) -> list[tuple[str, Slice | None]]:
    """Return the names that a selector may stand for, best first, each with its slice.

    If none of the exact ones is known, a known name that alone differs from one of them only in
    case and outer spaces is added.

    >>> spellings(Selector("day[:4]", "day", (), (None, 4)), ["id", " Day"])
    [('day[:4]', None), ('day', (None, 4)), (' Day', (None, 4))]
    """
    if selector.name is None:
        return []
    exact: list[tuple[str, Slice | None]] = [(selector.text, None)]
    if selector.characters:
        exact.append((selector.name, selector.characters))
    if any(name in known for name, _ in exact):
        return exact
    for name, characters in exact:
        similar = {other for other in known if _loosely(other) == _loosely(name)}
        if len(similar) == 1:
            return [*exact, (similar.pop(), characters)]
    return exact


def known_spelling(selector: Selector, known: Collection[str]) -> list[tuple[str, Slice | None]]:
    """The same where the known names are all that there are: the best spelling, or none."""
    return [spelling for spelling in spellings(selector, known) if spelling[0] in known][:1]


def _loosely(name: str) -> str:
    return name.strip().casefold()
