"""`--replace` and `--mask`, applied to a batch of tokens at a time, as the lines of one text."""

import re
from collections.abc import Sequence

from _fastwc.cut.masking import Masker
from _fastwc.cut.scan import Kernel
from _fastwc.cut.sink import Sink
from _fastwc.regex.finder import SearchError
from _fastwc.regex.matches import Substituter
from _fastwc.regex.rewriter import Rewriter, rewrite_rows
from fastwc.regex import routes
from fastwc.regex.routes import Route
from fastwc.regex.search import Search, warn_if_backtracking
from fastwc.rows import Rows
from fastwc.tokens.text import Bytes, decode, encode, is_utf8, split_lines

_FIRST_MARK = 0xD800  # Group n is marked by this surrogate plus n. No replacement can hold one.
_MOST_GROUPS = 0x400


def parse_template(pattern: str, replacement: str) -> list[str | int]:
    r"""Split a replacement into texts and group numbers.

    `re` reads it: it is expanded for a match in which each group holds a mark of its own.

    >>> parse_template(r"(?P<user>\w+)@(\w+)", r"\2:\t\g<user>")
    [2, ':\t', 1]
    """
    compiled = re.compile(pattern)
    openings = {number: f"(?P<{name}>" for name, number in compiled.groupindex.items()}
    marks = "".join(chr(_FIRST_MARK + number) for number in range(compiled.groups + 1))
    groups = "".join(openings.get(number, "(") + ".)" for number in range(1, len(marks)))
    match = re.match(f".(?={groups})", marks)
    assert match
    pieces = re.findall(f"[{marks}]|[^{marks}]+", match.expand(replacement))
    return [marks.index(piece) if piece in marks else piece for piece in pieces]


def route_of(pattern: str, replacement: str) -> Route:
    if re.compile(pattern).groups >= _MOST_GROUPS:
        return Route(None, reason="it has too many groups")
    template = parse_template(pattern, replacement)
    wanted = tuple(piece for piece in template if isinstance(piece, int))
    route = routes.choose(pattern, "replace", wanted)._replace(screen=None)
    texts = "".join(piece for piece in template if isinstance(piece, str))
    if re.search("[\r\n\udc80-\udcff]", texts):
        return route.left_to_re("its replacement has a line end or a stray byte")
    return route


class Replacer:
    """The steps of `--replace`, each of which must have a route with a matcher, then `--mask`."""

    def __init__(
        self, replacements: Sequence[tuple[str, str]], kernel: Kernel, masks: bool = False
    ) -> None:
        self._steps = [_Step(pattern, text, kernel) for pattern, text in replacements]
        self._kernel, self._masker = kernel, Masker(kernel) if masks else None

    def before(self, sink: Sink, with_line_ends: bool = False) -> Sink:
        """Return a sink that passes tokens on, replaced. Those that are emptied are dropped.

        `with_line_ends` says that a token may hold some, as the value of a record can.
        """
        return Rewriter(self._pass_on, sink, self._pass_on_whole if with_line_ends else None)

    def replace_rows(self, rows: Rows) -> Rows:
        """Replace in counted tokens, none of which is empty."""
        return rewrite_rows(self.replace_lines, rows)

    def _pass_on(self, block: Bytes, sink: Sink) -> None:
        self._kernel.cut_lines(self.replace_lines(block), sink)

    def _pass_on_whole(self, token: bytes, sink: Sink) -> None:
        if replaced := self.replace_whole(token):
            sink.take_tokens([replaced])

    def replace_whole(self, token: bytes) -> bytes:
        """Replace in one token of any bytes, by `re`."""
        text = decode(token)
        for step in self._steps:
            text = re.sub(step.pattern, step.replacement, text)
        return bytes(self._masked(encode(text)))

    def replace_lines(self, block: Bytes) -> Bytes:
        """Replace in tokens that each end a line. Every line stays, even if it is emptied."""
        if len(self._steps) > 1 and not is_utf8(block):
            # Stray bytes that one step brings together must stay stray for the next.
            return self._masked(_replace_by_re(block, self._steps))
        for step in self._steps:
            block = step.apply(block)
        return self._masked(block)

    def _masked(self, text: Bytes) -> Bytes:
        return self._masker.mask(text) if self._masker else text


class _Step:
    def __init__(self, pattern: str, replacement: str, kernel: Kernel) -> None:
        route = route_of(pattern, replacement)
        if route.matcher is None:
            raise ValueError(f"only re can replace '{pattern}', because {route.reason}")
        self.pattern, self.replacement = pattern, replacement
        self._search = Search(route.matcher, kernel)
        self._substituter = Substituter(
            [
                route.span_of(piece) if isinstance(piece, int) else encode(piece)
                for piece in parse_template(pattern, replacement)
            ]
        )

    def apply(self, block: Bytes) -> bytes:
        try:
            return self._substituter.substitute(*self._search.prepare(block))
        except SearchError as error:
            warn_if_backtracking(self.pattern, error)
            return _replace_by_re(block, [self])


def _replace_by_re(block: Bytes, steps: Sequence[_Step]) -> bytes:
    lines = split_lines(block)
    for step in steps:
        substitute = re.compile(step.pattern).sub
        lines = [substitute(step.replacement, line) for line in lines]
    return encode("\n".join([*lines, ""]))
