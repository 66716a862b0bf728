"""What the readers found out about the input, added up over tasks."""

from __future__ import annotations

import warnings
from typing import Any

from fastwc.errors import FastwcWarning, InputError

_MOST_WARNINGS = 10


class InputStats:
    def __init__(self) -> None:
        self.bytes = 0  # after decompression
        self.lines = 0  # before filters
        self.warnings: list[str] = []
        self.first_record: list[Any] = []  # its source's name and its keys
        self.column_found = False

    def warn(self, message: str | None) -> None:
        if message and len(self.warnings) <= _MOST_WARNINGS and message not in self.warnings:
            self.warnings.append(message)

    def saw_records(self, name: str, keys: list[str], column_found: bool) -> None:
        self.first_record = self.first_record or [name, keys[:20]]
        self.column_found = self.column_found or column_found

    def to_json(self) -> dict[str, Any]:
        return vars(self)

    def add(self, other: dict[str, Any]) -> None:
        """Add a task's figures, as `to_json` gave it."""
        self.bytes += other["bytes"]
        self.lines += other["lines"]
        for message in other["warnings"]:
            self.warn(message)
        if other["first_record"]:
            name, keys = other["first_record"]
            self.saw_records(name, keys, other["column_found"])

    def check_column(self, column: str | None) -> None:
        """Once all input is read: refuse a column that no record had."""
        if self.first_record and not self.column_found:
            name, keys = self.first_record
            has = f"; the first has {', '.join(keys)}" if keys else ""
            raise InputError(f"{name}: no record has the column '{column}'{has}")

    def emit_warnings(self) -> None:
        for message in self.warnings[:_MOST_WARNINGS]:
            warnings.warn(message, FastwcWarning, stacklevel=2)
        if len(self.warnings) > _MOST_WARNINGS:
            warnings.warn("more files are not UTF-8; see --encoding", FastwcWarning, stacklevel=2)
