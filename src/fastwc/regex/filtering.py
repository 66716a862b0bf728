"""`--grep` and `--exclude-lines`."""

import re

from _fastwc.cut.scan import Kernel
from _fastwc.regex.finder import SearchError
from _fastwc.regex.picker import LinePicker
from fastwc.regex import routes
from fastwc.regex.matchers import Pcre2, PhraseSearch
from fastwc.regex.search import Screen, Search, warn_if_backtracking
from fastwc.tokens.text import Bytes, encode, split_lines

_COSTS: dict[type, int] = {PhraseSearch: 0, Pcre2: 1}


class LineFilter:
    """Keeps the lines of a block that have a match, or unless `keep`, those that have none."""

    def __init__(self, pattern: str, keep: bool, kernel: Kernel) -> None:
        route = routes.choose(pattern, "filter")
        self._pattern, self._keep = pattern, keep
        self._screen = Screen(route, kernel)
        self._search = Search(route.matcher, kernel) if route.matcher else None
        self._picker = LinePicker(keep)
        self.cost = _COSTS.get(type(route.matcher), len(_COSTS))  # Cheaper filters should go first.

    def __call__(self, block: Bytes) -> Bytes:
        candidates = self._screen(block)
        if not candidates:
            return b"" if self._keep else block
        if self._search:
            try:
                return self._picker.pick(*self._search.prepare(candidates if self._keep else block))
            except SearchError as error:
                warn_if_backtracking(self._pattern, error)
        return self._pick_by_re(block, candidates)

    def _pick_by_re(self, block: Bytes, candidates: Bytes) -> bytes:
        lines = list(filter(re.compile(self._pattern).search, split_lines(candidates)))
        if not self._keep:
            matching = set(lines)
            lines = [line for line in split_lines(block) if line not in matching]
        return encode("\n".join([*lines, ""]))
