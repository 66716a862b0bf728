"""The patterns of gitignore(5). They match one entry at a time, never what lies below it."""

from __future__ import annotations

import re
from collections.abc import Iterable

_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}
_ATOM = re.compile(r"\*+|\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^]\\])*+\]|\\.|.", re.DOTALL)
_IN_SET = re.compile(r"\[:(\w+):\]|(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_TRAILING_SPACES = re.compile(r"(\\.)| +\Z")
_NEVER = "(?!)"


class Patterns:
    """Some lines of a `.gitignore` file.

    >>> patterns = Patterns(["*.log", "!keep.log", "/build/"])
    >>> [patterns.verdict(path) for path in ("x/a.log", "keep.log", "build/", "x/build/")]
    [True, False, True, None]
    """

    def __init__(self, lines: Iterable[str]) -> None:
        kept = [_TRAILING_SPACES.sub(r"\1", line) for line in lines if not line.startswith("#")]
        last_first = [line for line in reversed(kept) if line]
        self._verdicts = [not line.startswith("!") for line in last_first]
        choices = [f"({_translate(line.removeprefix('!'))})" for line in last_first]
        self._regex = re.compile("|".join(choices) or _NEVER, re.DOTALL)

    def verdict(self, path: str) -> bool | None:
        """True if the last line to match is plain, False if it is negated, None if none matches.

        A folder's path ends in a slash.
        """
        match = self._regex.fullmatch(path)
        return self._verdicts[match.lastindex - 1] if match and match.lastindex else None


def _translate(pattern: str) -> str:
    end = "/" if pattern.endswith("/") else "/?"
    pattern = pattern.removesuffix("/")
    parts: list[list[str]] = [[]] if "/" in pattern else [["**"], []]
    for atom in _ATOM.findall(pattern.removeprefix("/")):
        if atom in ("/", "\\/"):
            parts.append([])
        else:
            parts[-1].append(atom)
    *folders, name = parts
    start = "".join("(?:.*/)?" if _spans(part) else f"{_of_name(part)}/" for part in folders)
    return start + (".*[^/]" if _spans(name) else f"(?=[^/]){_of_name(name)}") + end


def _spans(atoms: list[str]) -> bool:
    return len(atoms) == 1 and atoms[0].startswith("**")


def _of_name(atoms: list[str]) -> str:
    """What lies between two stars takes its first match for good, which bounds the time."""
    runs = [""]
    for atom in atoms:
        if atom.startswith("*"):
            runs.append("")
        else:
            runs[-1] += _of_character(atom)
    if len(runs) == 1:
        return runs[0]
    return runs[0] + "".join(f"(?>[^/]*?{run})" for run in runs[1:-1]) + f"[^/]*{runs[-1]}"


def _of_character(atom: str) -> str:
    if atom in ("[", "\\"):  # As in git, a pattern that is not complete matches nothing.
        return _NEVER
    if not atom.startswith("["):
        return "[^/]" if atom == "?" else re.escape(atom[-1])
    is_negated, members = atom[1] in "!^", ""
    for name, first, last in _IN_SET.findall(atom[1 + is_negated : -1]):
        if name and name not in _CLASSES:
            return _NEVER
        first, last = first[-1:], max(first[-1:], last[-1:])
        members += _CLASSES[name] if name else f"{re.escape(first)}-{re.escape(last)}"
    return f"[^/{members}]" if is_negated else f"(?!/)[{members}]"
