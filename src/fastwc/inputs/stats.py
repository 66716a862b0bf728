"""What the readers found out about the input, added up over tasks."""

from __future__ import annotations

from typing import Any

from fastwc.errors import warn
from fastwc.inputs.records.stats import RecordStats

_MOST_WARNINGS = 10


class InputStats:
    def __init__(self) -> None:
        self.bytes = 0  # after decompression
        self.lines = 0  # before filters
        self.warnings: list[str] = []
        self.records = RecordStats()

    def warn(self, message: str | None) -> None:
        if message and len(self.warnings) <= _MOST_WARNINGS and message not in self.warnings:
            self.warnings.append(message)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"records": vars(self.records)}

    def add(self, other: dict[str, Any]) -> None:
        """Add a task's figures, as `to_json` gave it."""
        self.bytes += other["bytes"]
        self.lines += other["lines"]
        for message in other["warnings"]:
            self.warn(message)
        self.records.add(other["records"])

    def check_columns(self) -> None:
        """Once all input is read: refuse a column that no record had."""
        self.records.check(self.warnings)

    def emit_warnings(self) -> None:
        for message in self.records.warnings() + self.warnings[:_MOST_WARNINGS]:
            warn(message)
        if len(self.warnings) > _MOST_WARNINGS:
            warn("more files are not UTF-8; see --encoding")
