"""The literal phrases in a pattern: all that it can match, or some that its lines must hold."""

import re

from fastwc.base.tuples import NamedTuple
from fastwc.regex.tree import (
    Alternation,
    Atomic,
    Group,
    Lookaround,
    Node,
    PlainText,
    Repeat,
    Series,
)

_MOST_COMBINED = 4096  # Consecutive alternations multiply the number of phrases.


class Phrases(NamedTuple):
    texts: tuple[str, ...]  # in the order in which `re` tries them
    flags: int

    @property
    def shortest(self) -> int:
        return min(map(len, self.texts))

    @property
    def ignore_case(self) -> bool:
        return bool(self.flags & re.IGNORECASE)

    @property
    def match_as_bytes(self) -> bool:
        """Whether a search of UTF-8 for their bytes finds just what `re` finds."""
        has_surrogates = re.search("[\ud800-\udfff]", "".join(self.texts))
        return not self.ignore_case and not has_surrogates


def all_phrases(node: Node) -> Phrases | None:
    """Return what a pattern matches, if it is made of nothing but text and choices.

    >>> from fastwc.regex.tree import parse
    >>> all_phrases(parse("(elm|oak) trees?")).texts
    ('elm trees', 'elm tree', 'oak trees', 'oak tree')
    """
    flags: set[int] = set()
    texts = _expand(node, flags)
    if texts and all(texts) and len(flags) == 1:
        return Phrases(tuple(texts), flags.pop())
    return None


def needed_phrases(node: Node) -> Phrases | None:
    r"""Return phrases of which every line with a match holds one: the longer, the better.

    >>> from fastwc.regex.tree import parse
    >>> needed_phrases(parse(r"(\w+) \1 (?:failed|refused)")).texts
    ('failed', 'refused')
    """
    if phrases := all_phrases(node):
        return phrases
    match node:
        case Series(items):
            found = filter(None, map(needed_phrases, items))
            return max(found, key=lambda each: (each.shortest, -len(each.texts)), default=None)
        case Alternation(items):
            branches = list(filter(None, map(needed_phrases, items)))
            if len(branches) == len(items) and len({each.flags for each in branches}) == 1:
                texts = tuple(text for each in branches for text in each.texts)
                return Phrases(texts, branches[0].flags)
        case Group(body) | Atomic(body) | Lookaround(body, negative=False):
            return needed_phrases(body)
        case Repeat(body, least) if least > 0:
            return needed_phrases(body)
    return None


def _expand(node: Node, flags: set[int]) -> list[str] | None:
    """List the texts that a node matches, and add the flags that they are under to `flags`."""
    match node:
        case PlainText():
            flags.add(node.flags)
            return [node.text]
        case Repeat(body, 0, 1, lazy):
            if once := _expand(body, flags):
                return ["", *once] if lazy else [*once, ""]
        case Alternation(items):
            texts: list[str] = []
            for item in items:
                if not (branch := _expand(item, flags)):
                    return None
                texts += branch
            return texts
        case Series(items):
            heads = [""]
            for item in items:
                if not (tails := _expand(item, flags)):
                    return None
                if len(heads) * len(tails) > max(len(heads), len(tails), _MOST_COMBINED):
                    return None
                heads = [head + tail for head in heads for tail in tails]
            return heads
    return None
