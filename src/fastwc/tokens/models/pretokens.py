"""The pre-tokens of three published patterns. This is the specification of the native cut."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

_SUFFIX = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_HEADS, _TAILS = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_SIGN = r"[^\r\n\p{L}\p{N}]?"

# These match what tiktoken's do. They go into a tokenizer.json too, so they avoid possessive
# quantifiers and `$`, which the engines of `tokenizers` read in different ways.
PATTERNS = {
    "gpt2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
    "cl100k": (
        rf"{_SUFFIX}|{_SIGN}\p{{L}}+|\p{{N}}{{1,3}}"
        r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s+(?![\s\S])|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
    "o200k": (
        f"{_SIGN}{_HEADS}*{_TAILS}+{_SUFFIX}?|{_SIGN}{_HEADS}+{_TAILS}*{_SUFFIX}?"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
}

# A character's class is the bit of the first that it matches. `_fastwc/models/pretokens.pxd` names
# the bits. Python's own tables are of an older Unicode than those of `regex`.
_CLASSES = r"([\p{Lu}\p{Lt}])|(\p{Ll})|(\p{L})|(\p{M})|(\p{N})|([^\S\r\n])|(\s)|(.)"
_ASCII_CLASSES = r"(?a)([A-Z])|([a-z])|((?!))|((?!))|(\d)|([^\S\r\n])|(\s)|(.)"


def classes_of(start: int, end: int) -> bytes:
    """Return the class of each code point in a range. ASCII is spared the import of `regex`."""
    pattern = re.compile(_ASCII_CLASSES) if end <= 0x80 else _compiled(_CLASSES)
    matches = pattern.finditer("".join(map(chr, range(start, end))))
    return bytes(1 << (match.lastindex or 0) - 1 for match in matches)


def cutter(name: str, specials: Iterable[str]) -> Callable[[str], Iterable[str]]:
    """Make the function that gives the pre-tokens of a whole document.

    >>> list(cutter("gpt2", ["<s>"])("It's 42.<s>  ok\\n"))
    ['It', "'s", ' 42', '.', '<s>', ' ', ' ok', '\\n']
    """
    find: Callable[[str], list[str]] = _compiled(PATTERNS[name]).findall
    if not specials:
        return find
    longest_first = sorted(specials, key=len, reverse=True)
    split = re.compile(f"({'|'.join(map(re.escape, longest_first))})").split

    def cut(text: str) -> Iterator[str]:
        for number, piece in enumerate(split(text)):
            yield from [piece] if number % 2 else find(piece)

    return cut


@cache
def _compiled(pattern: str) -> Any:
    import regex

    return regex.compile(pattern)
