"""`--grep` and `--exclude-lines`."""

import re
from collections.abc import Iterable

from _fastwc.cut.scan import Kernel
from _fastwc.regex.finder import SearchError
from fastwc.regex import routes
from fastwc.regex.matchers import Pcre2, PhraseSearch
from fastwc.regex.search import Buffers, Screen, Search, warn_if_backtracking
from fastwc.tokens.text import Bytes, encode, split_lines

_COSTS: dict[type, int] = {PhraseSearch: 0, Pcre2: 1}


class LineFilter:
    """Keeps the lines of a block that have a match, or unless `keep`, those that have none."""

    def __init__(
        self, pattern: str, keep: bool, kernel: Kernel, buffers: Buffers | None = None
    ) -> None:
        route, buffers = routes.choose(pattern, "filter"), buffers or Buffers()
        self._pattern, self._keep = pattern, keep
        self._screen = Screen(route, kernel, buffers)
        self._search = Search(route.matcher, kernel, buffers) if route.matcher else None
        self.cost = _COSTS.get(type(route.matcher), len(_COSTS))  # Cheaper filters should go first.

    def __call__(self, block: Bytes) -> Bytes:
        candidates = self._screen(block)
        if not candidates:
            return b"" if self._keep else block
        if self._search:
            try:
                return self._search.pick(candidates if self._keep else block, self._keep)
            except SearchError as error:
                warn_if_backtracking(self._pattern, error)
        return self._pick_by_re(block, candidates)

    def _pick_by_re(self, block: Bytes, candidates: Bytes) -> bytes:
        lines = list(filter(re.compile(self._pattern).search, split_lines(candidates)))
        if not self._keep:
            matching = set(lines)
            lines = [line for line in split_lines(block) if line not in matching]
        return encode("\n".join([*lines, ""]))


def line_filters(tests: Iterable[tuple[str, bool]], kernel: Kernel) -> list[LineFilter]:
    """Make a filter of each pattern and its `keep`, and put the cheapest first.

    The excluded patterns that are only phrases become one, so that they take a single pass.
    """
    phrases: list[str] = []
    others: list[tuple[str, bool]] = []
    for pattern, keep in tests:
        matcher = None if keep else routes.choose(pattern, "filter").matcher
        if isinstance(matcher, PhraseSearch) and not matcher.atoms():
            phrases += matcher.phrases.texts
        else:
            others.append((pattern, keep))
    if phrases:
        others.append(("|".join(map(re.escape, phrases)), False))
    buffers = Buffers()
    filters = [LineFilter(pattern, keep, kernel, buffers) for pattern, keep in others]
    return sorted(filters, key=lambda line_filter: line_filter.cost)
