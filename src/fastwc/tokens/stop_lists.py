"""Loads stop lists, and normalises their entries in the same way as tokens."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import Any

from fastwc.errors import InputError, UsageError, unreadable
from fastwc.tokens.text import decode, encode, normalise

_ENGLISH = os.path.join(os.path.dirname(__file__), "english.txt")


def load(stop_words: Any, cut: str, fold: Callable[[str], str] | None) -> frozenset[str]:
    """Take `"english"`, the path of a file with one entry a line, or a collection."""
    if isinstance(stop_words, str | os.PathLike):
        entries = _read(_ENGLISH if stop_words == "english" else os.fspath(stop_words))
    else:
        entries = list(stop_words) if isinstance(stop_words, Iterable) else [stop_words]
    if not all(isinstance(entry, str) for entry in entries):
        raise UsageError("stop_words must be 'english', a path or a collection of str")
    try:
        words = [normalise(decode(encode(entry)).strip(), cut) for entry in entries]
    except UnicodeError as error:
        raise UsageError(f"stop_words must be text: {error}") from error
    return frozenset(map(fold, words) if fold else words) - {""}


def _read(path: str) -> list[str]:
    try:
        with open(os.path.expanduser(path), encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read()
    except OSError as error:
        raise unreadable(f"stop list {path}", error) from error
    if re.search("[\0\udc80-\udcff]", text):  # UTF-16 without a BOM shows only by its NULs.
        raise InputError(f"stop list {path}: not UTF-8; save it as UTF-8")
    return text.split("\n")
