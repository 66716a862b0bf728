"""Loads stop lists, and normalises their entries in the same way as tokens."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from fastwc.errors import (
    InputError,
    MissingExtraError,
    MissingInputError,
    UsageError,
    require,
    unreadable,
    warn,
)
from fastwc.tokens.text import MARKS, decode, encode, normalise

_ENGLISH = os.path.join(os.path.dirname(__file__), "english.txt")
_SHOWN = 3
_ONE_TOKEN = "one whole token"
# A mark that is joined to one word, as in `#tag` or `c#`, is part of an entry.
_COMMENT = r"(?:^|\s)[#|].*\s.*|\s[#|].*|^[#|]{2}.*|[#|]\s.*"
_QUOTED = r"""^(["'])(.+)\1$"""
_SEPARATOR = r"(?<!\d)[,;]|[,;](?!\d)"

Fold = Callable[[str], str] | None
Cut = Callable[[str], Iterable[str]]


def load(
    stop_words: Any, cut: str, fold: Fold, tokens_in: Cut | None = None, as_written: bool = False
) -> frozenset[str]:
    """Take a language, the path of a file, or a collection.

    With `tokens_in`, report the user's own entries that it cuts into other tokens. `as_written`
    keeps those unfolded as well, since a transform may return a token such as `[UNK]`.
    """
    if _names_language(stop_words):
        words = _of_language(stop_words)
        return as_tokens(words if fold else with_capitals(words), cut, fold)
    if is_file := isinstance(stop_words, str | os.PathLike):
        name, entries = f"stop list {os.fspath(stop_words)}", _lines(os.fspath(stop_words))
        if cut not in ("lines", "field"):  # Their tokens may well hold commas and marks.
            entries = _entries(entries, tokens_in if cut == "pattern" else None)
    else:
        name = "stop list"
        entries = list(stop_words) if isinstance(stop_words, Iterable) else [stop_words]
    if not all(isinstance(entry, str) for entry in entries):
        raise UsageError("stop_words must be a language, a path or a collection of str")
    try:
        words = [normalise(decode(encode(entry)).strip(), cut) for entry in entries]
    except UnicodeError as error:
        raise UsageError(f"stop_words must be text: {error}") from error
    if tokens_in and (useless := [word for word in words if is_cut_up(word, tokens_in, fold)]):
        report_useless(name, useless, len([*filter(None, words)]) if is_file else 0)
    return as_tokens(words, cut, fold) | as_tokens(words if as_written else (), cut, None)


def as_tokens(entries: Iterable[str], cut: str, fold: Fold) -> frozenset[str]:
    words = (normalise(entry, cut) for entry in entries)
    return frozenset(map(fold, words) if fold else words) - {""}


def with_capitals(words: Iterable[str]) -> set[str]:
    """Add each word as it is written at the start of a sentence."""
    return {form for word in words for form in (word, word[:1].title() + word[1:])}


def _names_language(name: Any) -> bool:
    """A file wins over a language, but a folder does not: it may well be the corpus."""
    if not (isinstance(name, str) and name.isalpha()):
        return False
    return name == "english" or not os.path.exists(name) or os.path.isdir(name)


def _of_language(name: str) -> list[str]:
    language, hint = name.lower(), ""
    if language in ("english", "en"):
        return [entry.strip() for entry in _lines(_ENGLISH)]
    try:
        lists = require("stop_words", "stop-words")
    except MissingExtraError as error:
        hint = f"for a language, {error}"
    else:
        with suppress(lists.StopWordError):  # Some of its files begin with a BOM.
            return [entry.removeprefix("\ufeff") for entry in lists.get_stop_words(language)]
        hint = f"the languages are {', '.join(sorted(lists.AVAILABLE_LANGUAGES))}"
    raise MissingInputError(f"stop list {name}: No such file or directory; {hint}")


def _lines(path: str) -> list[str]:
    try:
        with open(os.path.expanduser(path), "rb") as file:
            data = file.read()
    except OSError as error:
        raise unreadable(f"stop list {path}", error) from error
    with suppress(UnicodeError):
        text = data.decode(next((MARKS[mark] for mark in MARKS if data.startswith(mark)), "utf-8"))
        if "\0" not in text:
            return [line.removeprefix("\ufeff") for line in re.split("\r\n?|\n", text)]
    raise not_text(f"stop list {path}")


def not_text(name: str) -> InputError:
    return InputError(f"{name}: has bytes that are not UTF-8 text; save the list as UTF-8")


def _entries(lines: list[str], tokens_in: Cut | None) -> list[str]:
    """Take out comments, and split at commas and semicolons. Tokens of `tokens_in` stay whole.

    >>> _entries(["# articles", "a, an; the | and no more", "1,000", ",", "#tag"], None)
    ['a', 'an', 'the', '1,000', ',', '#tag']
    """
    lines = [line.rstrip() for line in lines]
    whole = {line for line in lines if tokens_in and [*tokens_in(line)] == [line]}
    lines = [line if line in whole else re.sub(_COMMENT, "", line).strip() for line in lines]
    worded = {line for line in lines if re.search(r"\w", line)} - whole
    # A list may have `the,` as a token. The comma is a separator if most of the lines have one.
    is_separated = 2 * sum(bool(re.search(_SEPARATOR, line)) for line in worded) > len(worded)
    is_quoted = all(re.match(_QUOTED, line.rstrip(",;")) for line in worded)
    entries = []
    for line in filter(None, lines):
        parts = [*filter(None, map(str.strip, re.split(_SEPARATOR, line)))]
        if line in worded and (is_separated or len(parts) > 1 or is_quoted):
            entries += [re.sub(_QUOTED, r"\2", part) for part in parts]
        else:
            entries.append(line)
    return entries


def is_cut_up(entry: str, tokens_in: Cut, fold: Fold) -> bool:
    """Whether the cut changes an entry. One that has no token, such as a comma, is harmless."""
    spellings = {entry, fold(entry)} if fold else {entry}
    return all([*tokens_in(spelling)] not in ([], [spelling]) for spelling in spellings)


def report_useless(name: str, entries: list[str], among: int, form: str = _ONE_TOKEN) -> None:
    """Say which entries are left out. A file whose lines all hold too much has the wrong form.

    `among` is the number of a file's entries, and 0 for a collection.
    """
    shown = ", ".join(repr(entry[:40]) for entry in entries[:_SHOWN])
    more = f" and {len(entries) - _SHOWN:,} more" if len(entries) > _SHOWN else ""
    message = f"{name}: {shown}{more} can never match; each entry must be {form}"
    if len(entries) == among and all(len(entry.split()) > 1 for entry in entries):
        raise InputError(f"{message}, on a line of its own")
    warn(message)
