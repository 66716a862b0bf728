"""What the readers found out about the input, added up over tasks."""

from __future__ import annotations

from typing import Any

from fastwc.errors import warn
from fastwc.inputs.doubts import some
from fastwc.inputs.records.stats import RecordStats


class InputStats:
    def __init__(self) -> None:
        self.bytes = 0  # after decompression
        self.lines = 0  # before filters
        self.doubts: dict[str, str] = {}  # for each file that raised any, the first
        self.records = RecordStats()

    def doubt(self, name: str, doubt: str | None) -> None:
        if doubt:
            self.doubts.setdefault(name, doubt)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"records": vars(self.records)}

    def add(self, other: dict[str, Any]) -> None:
        """Add a task's figures, as `to_json` gave it."""
        self.bytes += other["bytes"]
        self.lines += other["lines"]
        for name, doubt in other["doubts"].items():
            self.doubt(name, doubt)
        self.records.add(other["records"])

    def check_columns(self) -> None:
        """Once all input is read: refuse a column that no record had."""
        self.records.check(self._doubts_by_kind())

    def emit_warnings(self) -> None:
        for message in self.records.warnings() + self._doubts_by_kind():
            warn(message)

    def _doubts_by_kind(self) -> list[str]:
        files: dict[str, list[str]] = {}
        for name, doubt in self.doubts.items():
            files.setdefault(doubt, []).append(name)
        return [f"{some(names)}: {doubt}" for doubt, names in files.items()]
