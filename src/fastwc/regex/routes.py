"""How a pattern is matched: the one place where that is decided."""

import re
from functools import lru_cache
from typing import Literal, TypeAlias

from _fastwc.cut.scan import Kernel
from _fastwc.regex.finder import SearchError
from fastwc.base.tuples import NamedTuple
from fastwc.regex import analysis, literals
from fastwc.regex.matchers import (
    ClassRuns,
    Matcher,
    Pcre2,
    PhraseSearch,
    alphabet_of,
    pcre2_version,
)
from fastwc.regex.tree import Group, Node, parse, walk

# `--grep` filters lines, and `~` tests a value.
Purpose: TypeAlias = Literal["filter", "cut", "replace", "parse", "value"]

_SHORTEST_SCREEN = 3  # PCRE2 itself looks for one or two needed bytes.


class Route(NamedTuple):
    matcher: Matcher | None  # None for Python's `re`
    screen: PhraseSearch | None = None  # Lines in which it finds nothing are not searched.
    groups: tuple[int, ...] = (0,)  # the whole match, then the wanted groups in the pattern's order
    reason: str = ""  # why `re` is needed
    has_nested_repeats: bool = False

    def span_of(self, group: int) -> int:
        """Return where a wanted group is among the spans of a native match."""
        return self.groups.index(group)

    def left_to_re(self, reason: str) -> "Route":
        return self._replace(matcher=None, reason=reason) if self.matcher else self

    def describe(self) -> str:
        way = self.matcher.describe() if self.matcher else f"Python's re, because {self.reason}"
        return f"{way}; lines are screened by {self.screen.describe()}" if self.screen else way


@lru_cache(maxsize=64)
def choose(pattern: str, purpose: Purpose, wanted_groups: tuple[int, ...] = ()) -> Route:
    r"""Return the fastest route that gives exactly `re`'s matches, and these groups of them.

    >>> choose(r"\d+", "cut").describe()
    'the kernel, as runs of one class'
    >>> choose(r"(\w+) \1 again", "filter").describe()
    "Python's re, because it has a back reference; lines are screened by a search for one phrase"
    """
    try:
        tree = parse(pattern, wanted_groups)
        nested = analysis.has_nested_repeats(tree)
        route = _choose(tree, purpose)._replace(has_nested_repeats=nested)
        return route._replace(screen=None) if purpose == "value" else route
    except RecursionError:
        return Route(None, reason="it is nested too deeply")


def for_parsing(pattern: str) -> Route:
    """Every named group is wanted, so that the route is the same whichever of them are read."""
    return choose(pattern, "parse", tuple(re.compile(pattern).groupindex.values()))


def _choose(tree: Node, purpose: Purpose) -> Route:
    if purpose in ("filter", "value"):
        tree = analysis.without_optional_ends(tree)
    if purpose == "replace" and analysis.may_be_empty(tree):
        return _by_re(tree, "it can match nothing")
    if purpose in ("cut", "replace") and (run := analysis.as_class_run(tree)):
        return Route(ClassRuns(*run))
    search = _as_phrase_search(tree)
    if search and not (purpose == "value" and {*"\r\n"} & {*"".join(search.phrases.texts)}):
        return Route(search)
    if obstacle := analysis.obstacle_to_pcre2(tree):
        return _by_re(tree, f"it has {obstacle}")
    if not pcre2_version():
        return _by_re(tree, "fastwc was built without PCRE2")
    matcher = Pcre2(tree, purpose not in ("cut", "replace"), crosses_lines=purpose == "value")
    try:
        matcher.finder(Kernel("portable"), alphabet_of(matcher))
    except SearchError as error:
        return _by_re(tree, f"PCRE2 refuses it ({error})")
    groups = (0, *(node.number for node in walk(tree) if isinstance(node, Group)))
    needed = literals.needed_phrases(tree)
    if needed and needed.shortest >= _SHORTEST_SCREEN:
        return Route(matcher, PhraseSearch(needed), groups)
    return Route(matcher, None, groups)


def _by_re(tree: Node, reason: str) -> Route:
    needed = literals.needed_phrases(tree)
    screen = PhraseSearch(needed) if needed else None
    return Route(None, screen, reason=reason)


def _as_phrase_search(tree: Node) -> PhraseSearch | None:
    inner, before, after = analysis.inside_boundaries(tree)
    if not (phrases := literals.all_phrases(inner)):
        return None
    return PhraseSearch(phrases, before or after, before is not None, after is not None)
