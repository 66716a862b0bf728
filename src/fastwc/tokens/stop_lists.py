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
from fastwc.tokens.text import decode, encode, normalise

_ENGLISH = os.path.join(os.path.dirname(__file__), "english.txt")
SHOWN = 3

Fold = Callable[[str], str] | None
Cut = Callable[[str], Iterable[str]]


def load(
    stop_words: Any, cut: str, fold: Fold, tokens_in: Cut | None = None, as_written: bool = False
) -> frozenset[str]:
    """Take a language, the path of a file with one entry a line, or a collection.

    With `tokens_in`, warn of the user's own entries that it cuts into other tokens. `as_written`
    keeps those unfolded as well, since a transform may return a token such as `[UNK]`.
    """
    if _names_language(stop_words):
        return as_tokens(_of_language(stop_words), cut, fold)
    if isinstance(stop_words, str | os.PathLike):
        name, entries = f"stop list {os.fspath(stop_words)}", _read(os.fspath(stop_words))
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
        warn_of_entries(name, useless)
    return as_tokens(words, cut, fold) | as_tokens(words if as_written else (), cut, None)


def as_tokens(entries: Iterable[str], cut: str, fold: Fold) -> frozenset[str]:
    words = (normalise(entry, cut) for entry in entries)
    return frozenset(map(fold, words) if fold else words) - {""}


def _names_language(name: Any) -> bool:
    """A file wins over a language, but a folder does not: it may well be the corpus."""
    if not (isinstance(name, str) and name.isalpha()):
        return False
    return name == "english" or not os.path.exists(name) or os.path.isdir(name)


def _of_language(name: str) -> list[str]:
    language, hint = name.lower(), ""
    if language in ("english", "en"):
        return [entry.strip() for entry in _read(_ENGLISH)]
    try:
        lists = require("stop_words", "stop-words")
    except MissingExtraError as error:
        hint = f"for a language, {error}"
    else:
        with suppress(lists.StopWordError):  # Some of its files begin with a BOM.
            return [entry.removeprefix("\ufeff") for entry in lists.get_stop_words(language)]
        hint = f"the languages are {', '.join(sorted(lists.AVAILABLE_LANGUAGES))}"
    raise MissingInputError(f"stop list {name}: No such file or directory; {hint}")


def _read(path: str) -> list[str]:
    try:
        with open(os.path.expanduser(path), encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read()
    except OSError as error:
        raise unreadable(f"stop list {path}", error) from error
    if re.search("[\0\udc80-\udcff]", text):  # UTF-16 without a BOM shows only by its NULs.
        raise InputError(f"stop list {path}: not UTF-8; save it as UTF-8")
    return text.split("\n")


def is_cut_up(entry: str, tokens_in: Cut, fold: Fold) -> bool:
    """An entry with no token at all, such as a comma, is harmless."""
    spellings = {entry, fold(entry)} if fold else {entry}
    return all([*tokens_in(spelling)] not in ([], [spelling]) for spelling in spellings)


def warn_of_entries(name: str, entries: list[str], form: str = "one whole token") -> None:
    shown = ", ".join(repr(entry[:40]) for entry in entries[:SHOWN])
    more = f" and {len(entries) - SHOWN:,} more" if len(entries) > SHOWN else ""
    warn(f"{name}: {shown}{more} can never match; each entry must be {form}")
