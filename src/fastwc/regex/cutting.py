"""`--pattern` and `--group`."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from _fastwc.cut.scan import Kernel
from _fastwc.cut.sink import Sink
from _fastwc.regex.finder import SearchError
from _fastwc.regex.matches import MatchCutter
from fastwc.regex import routes
from fastwc.regex.matchers import ClassRuns
from fastwc.regex.search import Screen, Search, warn_if_backtracking
from fastwc.tokens import patterns
from fastwc.tokens.text import Bytes, decode, encode, split_lines

if TYPE_CHECKING:
    from _fastwc.documents.boundaries import Crossing

_TOKENS_AT_ONCE = 1 << 12
_LONGEST_PIECE = 1 << 19


class PatternCutter:
    def __init__(
        self, pattern: str, groups: tuple[int, ...], marks_lines: bool, kernel: Kernel
    ) -> None:
        """`marks_lines` is for sinks that mind line ends."""
        self._route = route = routes.choose(pattern, "cut", groups)
        self._pattern, self._groups, self._marks_lines = pattern, groups or (0,), marks_lines
        self._matches_in = patterns.matcher(pattern, groups)
        self._screen = Screen(route, kernel)
        self._search = Search(route.matcher, kernel) if route.matcher else None
        self._gap = route.matcher.gap() if isinstance(route.matcher, ClassRuns) else None

    def cut(self, block: Bytes, sink: Sink) -> None:
        """Give the sink the token of each match in a block of whole lines."""
        block = self._screen(block)
        for piece in self._pieces(block):
            if (given := self._cut_natively(piece, sink)) is not None:
                self._cut_by_re(piece, sink, skip=given)
        if self._marks_lines:
            sink.take_tokens([None])

    def cut_in_place(self, block: Bytes, crossing: "Crossing") -> None:
        """Cut for a sink that must know where each token stands, or at least its line."""
        start = crossing.offset
        for piece in self._pieces(block):
            crossing.offset = start
            if (given := self._cut_natively(piece, crossing)) is not None:
                self._place_by_re(piece, crossing, skip=given)
            start += len(piece)

    def _place_by_re(self, block: Bytes, crossing: "Crossing", skip: int) -> None:
        for line in bytes(block).splitlines(keepends=True):
            matches = self._matches_in(decode(line).rstrip("\r\n"))
            tokens: Iterator[bytes | None] = map(encode, matches)
            while batch := list(islice(tokens, _TOKENS_AT_ONCE)):
                crossing.take_tokens(batch[skip:])
                skip = max(skip - len(batch), 0)
            crossing.offset += len(line)

    def _pieces(self, block: Bytes) -> Iterator[Bytes]:
        """Split a long line between runs, so that no copy of it is large."""
        view, start = memoryview(block), 0
        while self._gap and (gap := self._gap.search(view, start + _LONGEST_PIECE)):
            yield view[start : gap.start()]
            start = gap.start()
        yield view[start:]

    def _cut_natively(self, block: Bytes, sink: Sink) -> int | None:
        """If `re` has to finish the block, return how many tokens the sink has had."""
        if not self._search:
            return 0
        cutter = MatchCutter([self._route.span_of(group) for group in self._groups])
        try:
            cutter.cut(*self._search.prepare(block), sink)
        except SearchError as error:
            warn_if_backtracking(self._pattern, error)
            return cutter.given
        return None

    def _cut_by_re(self, block: Bytes, sink: Sink, skip: int) -> None:
        """Leave out the first `skip` tokens, which the sink has already."""
        tokens = self._tokens_by_re(block)
        while skip:
            if next(tokens) is not None:
                skip -= 1
        while batch := list(islice(tokens, _TOKENS_AT_ONCE)):
            sink.take_tokens(batch)

    def _tokens_by_re(self, block: Bytes) -> Iterator[bytes | None]:
        for line in split_lines(block):
            yield from map(encode, self._matches_in(line))
            if self._marks_lines:
                yield None
