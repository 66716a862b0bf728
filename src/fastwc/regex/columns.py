"""`--parse`, and `~` in `--where`. Both leave to `re` a batch that their matcher cannot do."""

import re
from collections.abc import Callable, Sequence

from _fastwc.cut.scan import Kernel
from _fastwc.records.batch import Batch
from _fastwc.regex.columns import ValueSearch, parse_lines
from _fastwc.regex.finder import SearchError
from fastwc.regex import routes
from fastwc.regex.alphabet import Alphabet
from fastwc.regex.search import Search, warn_if_backtracking
from fastwc.tokens.text import Bytes

_LINE = re.compile(rb"[^\r\n]+")
# Only `--encoding utf-8` leaves a byte order mark at a line's start. The grammar passes over it.
_MARK = re.compile(rb"\xef\xbb\xbf(?<![^\r\n]...)")


class GroupParser:
    """Makes a record of each line that has a match, with some of its groups as columns."""

    def __init__(self, pattern: str, groups: Sequence[int], kernel: Kernel) -> None:
        route = routes.for_parsing(pattern)
        self._pattern, self._search, self._screen = pattern, None, None
        if route.matcher:
            self._search = Search(route.matcher, kernel)
            self._spans = [*map(route.span_of, groups)]
            # The screen searches the matcher's subject, in which only ASCII stands for itself.
            if route.screen and route.screen.is_plain_ascii:
                self._screen = route.screen.finder(kernel, Alphabet(()))

    def parse(self, block: Bytes, batch: Batch, decline: Callable[[int, int], None]) -> int:
        """Return how many lines had no match, apart from those that are left to `decline`."""
        if (unmatched := self._parse(block, batch)) is None:
            for line in _LINE.finditer(block):
                decline(*line.span())
        return unmatched or 0

    def _parse(self, block: Bytes, batch: Batch) -> int | None:
        if self._search is None:
            return None
        try:
            subject, finder = self._search.prepare(block)
            if subject.is_narrowed and _MARK.search(block):
                return None
            return parse_lines(subject, finder, self._screen, self._spans, batch)
        except SearchError as error:
            warn_if_backtracking(self._pattern, error)
            batch.clear(batch.width)
            return None


def value_filter(
    pattern: str, is_negated: bool, kernel: Kernel, by_re: Callable[[Batch, int], None]
) -> Callable[[Batch, int], None]:
    """Make the function that keeps the records with a match in some column, or those with none."""
    if not (matcher := routes.choose(pattern, "value").matcher):
        return by_re
    search, values = Search(matcher, kernel), ValueSearch(is_negated)

    def keep(batch: Batch, column: int) -> None:
        try:
            values.keep(batch, column, *search.prepare(batch.lines(column)))
        except SearchError as error:
            warn_if_backtracking(pattern, error)
            by_re(batch, column)

    return keep
