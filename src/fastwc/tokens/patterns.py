"""Users' regular expressions: checked early, kept as text, matched one line at a time."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from fastwc.checks import as_list
from fastwc.errors import UsageError, warn
from fastwc.tokens.text import encode

_FLAGS = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}
_LONGEST_LISTED = 1 << 16  # A list of all the matches of a longer line would take much memory.
_POSIX_CLASSES = {
    "alnum": r"[^\W_]",
    "alpha": r"[^\W\d_]",
    "blank": r"[ \t]",
    "cntrl": r"[\x00-\x1f\x7f]",
    "digit": r"\d",
    "graph": "[!-~]",
    "lower": "[a-z]",
    "print": "[ -~]",
    "punct": r"[!-/:-@\[-`{-~]",
    "space": r"\s",
    "upper": "[A-Z]",
    "word": r"\w",
    "xdigit": "[0-9A-Fa-f]",
}


def check(option: str, pattern: Any) -> str:
    """Return a pattern that compiles, as text. A compiled one keeps its flags."""
    if isinstance(pattern, re.Pattern) and isinstance(pattern.pattern, str):
        flags = "".join(letter for letter, flag in _FLAGS.items() if pattern.flags & flag)
        pattern = f"(?{flags}){pattern.pattern}" if flags else pattern.pattern
    if not isinstance(pattern, str):
        raise UsageError(f"{option} must be a regular expression, not {pattern!r}")
    try:
        with warnings.catch_warnings(record=True, action="always") as doubts:
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"{option}: bad regular expression '{pattern}': {error}") from error
    if doubt := _posix_class_in(pattern) or (doubts and str(doubts[0].message).lower()):
        warn(f"the pattern '{pattern}' may not mean what it seems to: {doubt}")
    return pattern


def _posix_class_in(pattern: str) -> str | None:
    """`re` takes grep's `[[:digit:]]` for a set of some letters, and then a bracket."""
    for name, ours in _POSIX_CLASSES.items():
        if f"[:{name}:]" in pattern.replace("\\\\", "").replace("\\[", ""):
            return f"Python's re has no class [:{name}:]; for [[:{name}:]] write {ours}"
    return None


def check_each(option: str, patterns: Any) -> tuple[str, ...]:
    """Check one pattern, several or none."""
    return tuple(check(option, pattern) for pattern in as_list(patterns))


def parse_groups(groups: Any, pattern: str) -> tuple[int, ...]:
    compiled = re.compile(pattern)
    names = {str(number): number for number in range(compiled.groups + 1)}
    names |= compiled.groupindex
    listed = groups if isinstance(groups, list | tuple) and groups else str(groups).split(",")
    try:
        numbers = tuple(names[str(group).strip()] for group in listed)
    except KeyError as error:
        raise UsageError(f"group: the pattern '{pattern}' has no group {error}") from None
    return () if numbers == (0,) else numbers


def parse_replacements(replace: Any) -> tuple[tuple[str, str], ...]:
    pairs = list(replace.items()) if isinstance(replace, Mapping) else replace
    if _is_replacement(pairs):
        pairs = [pairs]
    if not isinstance(pairs, list | tuple) or not all(map(_is_replacement, pairs)):
        raise UsageError(f"replace must be (pattern, text) or a list of those, not {replace!r}")
    checked = tuple((check("replace", pattern), text) for pattern, text in pairs)
    for pattern, text in checked:
        try:
            encode(text)
            re.sub(pattern, text, "")
        except (re.error, IndexError, UnicodeError) as error:
            raise UsageError(f"replace: bad replacement '{text}': {error}") from error
    return checked


def _is_replacement(pair: Any) -> bool:
    return isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[1], str)


def matcher(pattern: str, groups: tuple[int, ...]) -> Callable[[str], Iterable[str]]:
    """Make the function that gives a line's non-empty matches, or their groups."""
    compiled = re.compile(pattern)

    def matches(line: str) -> Iterable[str]:
        if groups or compiled.groups or len(line) > _LONGEST_LISTED:
            return one_by_one(line)
        return filter(None, compiled.findall(line))

    def one_by_one(line: str) -> Iterable[str]:
        for match in compiled.finditer(line):
            if match[0] and (token := " ".join([match[n] or "" for n in groups or (0,)])):
                yield token

    return matches
