"""Users' regular expressions: checked early, kept as text, matched one line at a time."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from fastwc.base.checks import as_list
from fastwc.errors import UsageError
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
_PROPERTY = r"Python's re has no \p{...}; for a letter write [^\W\d_], and for a digit \d"


def check(option: str, pattern: Any) -> str:
    """Return a pattern that compiles and means what it seems to, as text."""
    text = as_text(option, pattern)
    _refuse_slips(option, text, sees_line_ends=option == "where")
    return text


def as_text(option: str, pattern: Any) -> str:
    """Return a pattern that compiles, as text. A compiled one keeps its flags."""
    if isinstance(pattern, re.Pattern) and isinstance(pattern.pattern, str):
        flags = "".join(letter for letter, flag in _FLAGS.items() if pattern.flags & flag)
        pattern = f"(?{flags}){pattern.pattern}" if flags else pattern.pattern
    if not isinstance(pattern, str):
        raise UsageError(f"{option} must be a regular expression, not {pattern!r}")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        cause = _PROPERTY if re.match(r"bad escape \\[pP] ", str(error)) else error
        raise UsageError(f"{option}: bad regular expression '{pattern}': {cause}") from error
    return pattern


def refuse_slips_in_rule(pattern: str, replace: Iterable[tuple[str, str]], of_values: bool) -> None:
    """Refuse other tools' syntax in the user's options. A saved rule is never checked so."""
    if pattern:
        _refuse_slips("pattern", pattern, sees_line_ends=False)
    for old, new in replace:
        _refuse_slips("replace", old, sees_line_ends=of_values)
        if group := re.search(r"\$(?:([1-9])|\{(\w+)\})", new):
            raise UsageError(
                f"replace: '{new}' would be written as it is; "
                rf"for the group write \g<{group[1] or group[2]}>, and for a dollar sign \044"
            )
        of_values = of_values or "\n" in new or r"\n" in new


def _refuse_slips(option: str, pattern: str, sees_line_ends: bool) -> None:
    """Refuse syntax that `re` accepts, but reads otherwise than grep or sed does."""
    with warnings.catch_warnings(record=True, action="always") as doubts:
        parsed = _parser.parse(pattern)
    slip = _spelling_of_grep(pattern)
    if not slip and any(re.search("set (inter|diff)", str(doubt.message)) for doubt in doubts):
        slip = r"its sets have no && or --; write (?!b)[a-z], or \& and \- for those signs"
    if not slip and not sees_line_ends and _needs_line_end(parsed):
        slip = r"it sees no line end, so \n can never match; for the end write $"
    if slip:
        raise UsageError(f"{option}: bad regular expression '{pattern}': {slip}")


def _spelling_of_grep(pattern: str) -> str | None:
    """`re` takes `[[:digit:]]` for a set of some letters and a bracket, and `\\<` for `<`."""
    for name, ours in _POSIX_CLASSES.items():
        if f"[:{name}:]" in pattern.replace("\\\\", "").replace("\\[", ""):
            return f"Python's re has no class [:{name}:]; for [[:{name}:]] write {ours}"
    for piece in re.findall(r"(?s)\\.|\[\^?\]?(?:\\.|[^\\\]])*\]", pattern):
        if piece in (r"\<", r"\>"):
            return rf"Python's re has no {piece}; for a word's edge write \b, and else {piece[1]}"
    return None


def _needs_line_end(parsed: Any) -> bool:
    """Whether every match of a parsed pattern would have to see an LF."""
    for kind, value in parsed:
        match kind.name:
            case "LITERAL" if value == ord("\n"):
                return True
            case "BRANCH" if all(map(_needs_line_end, value[1])):
                return True
            case "SUBPATTERN" | "ASSERT" if _needs_line_end(value[-1]):
                return True
            case "MAX_REPEAT" | "MIN_REPEAT" if value[0] and _needs_line_end(value[-1]):
                return True
    return False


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
    checked = tuple((as_text("replace", pattern), text) for pattern, text in pairs)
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
