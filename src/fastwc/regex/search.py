"""Runs a matcher on block after block, behind a screen that drops lines which cannot match."""

from _fastwc.cut.scan import Kernel
from _fastwc.regex.finder import BacktrackingError, Finder, SearchError
from _fastwc.regex.picker import LinePicker
from _fastwc.regex.subject import Narrower, Scratch, Subject
from fastwc.errors import warn
from fastwc.regex.matchers import Matcher, alphabet_of
from fastwc.regex.routes import Route
from fastwc.tokens.text import Bytes

# A screen that keeps over a quarter of a block does not repay its time, and skips so many blocks.
_BLOCKS_UNSCREENED = 31
_LONGEST_SHOWN = 60  # characters of a pattern in a message


class Buffers:
    """Searches that take turns share these, so that a thousand need no more memory than one."""

    def __init__(self) -> None:
        self.scratch, self.picker = Scratch(), LinePicker()


class Search:
    """Keeps a finder in step with the alphabet. Its buffers serve one thread."""

    def __init__(self, matcher: Matcher, kernel: Kernel, buffers: Buffers | None = None) -> None:
        atoms, self._buffers = matcher.atoms(), buffers or Buffers()
        self._matcher, self._kernel, self._alphabet = matcher, kernel, alphabet_of(matcher)
        scratch = self._buffers.scratch
        self._narrower = Narrower(kernel, self._alphabet.stand_in, scratch) if atoms else None
        self._finder: Finder | None = None
        self._alphabet_size = 0  # when the finder was made

    def prepare(self, block: Bytes) -> tuple[Subject, Finder]:
        """Return a block with the finder that fits it. Raises `SearchError` if there is none."""
        subject = self._narrower.narrow(block) if self._narrower else Subject(block)
        if self._finder is None or self._alphabet_size != self._alphabet.size:
            self._finder = self._matcher.finder(self._kernel, self._alphabet)
            self._alphabet_size = self._alphabet.size
        return subject, self._finder

    def pick(self, block: Bytes, keep: bool) -> Bytes:
        """Return the lines that have a match, or unless `keep`, those that have none."""
        return self._buffers.picker.pick(*self.prepare(block), keep)


class Screen:
    """Drops lines that lack a phrase which every match needs. It is free to keep any line."""

    def __init__(self, route: Route, kernel: Kernel, buffers: Buffers | None = None) -> None:
        self._search = Search(route.screen, kernel, buffers) if route.screen else None
        self._may_skip = route.matcher is not None  # Beside `re`, screening costs next to nothing.
        self._blocks_to_skip = 0

    def __call__(self, block: Bytes) -> Bytes:
        if self._search is None:
            return block
        if self._blocks_to_skip:
            self._blocks_to_skip -= 1
            return block
        try:
            kept = self._search.pick(block, keep=True)
        except SearchError:
            return block
        if self._may_skip and len(kept) > len(block) // 4:
            self._blocks_to_skip = _BLOCKS_UNSCREENED
        return kept


def warn_if_backtracking(pattern: str, error: SearchError) -> None:
    """Call this before `re` takes over, since it may never return."""
    if isinstance(error, BacktrackingError):
        warn(backtracking_warning(pattern, "backtracks heavily on some line"))


def backtracking_warning(pattern: str, finding: str) -> str:
    return (
        f"the pattern {quoted(pattern)} {finding}, and may never finish; "
        "avoid repeats that can match the same text in many ways, such as (a+)+"
    )


def quoted(pattern: str) -> str:
    return f"'{pattern}'" if len(pattern) <= _LONGEST_SHOWN else f"'{pattern[:_LONGEST_SHOWN]}...'"
