"""Stop lists, brought into the form that the text's tokens will have."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from fastwc.errors import InputError, UsageError, unreadable
from fastwc.tokens.text import normalise

_ENGLISH = os.path.join(os.path.dirname(__file__), "english.txt")


def load(stop_words: Any, cut: str, lower: bool) -> frozenset[str]:
    """Take `"english"`, the path of a file with one entry a line, or a collection."""
    if isinstance(stop_words, str | os.PathLike):
        entries = _read(_ENGLISH if stop_words == "english" else os.fspath(stop_words))
    else:
        entries = list(stop_words) if isinstance(stop_words, Iterable) else [stop_words]
    if not all(isinstance(entry, str) for entry in entries):
        raise UsageError("stop_words must be 'english', a path or a collection of str")
    words = (normalise(entry.strip(), cut) for entry in entries)
    return frozenset(word.lower() if lower else word for word in words if word)


def _read(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            return list(file)
    except OSError as error:
        raise unreadable(f"stop list {path}", error) from error
    except UnicodeDecodeError as error:
        raise InputError(f"stop list {path}: not UTF-8; save it as UTF-8") from error
