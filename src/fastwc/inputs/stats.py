"""What the readers found out about the input, added up over tasks."""

from __future__ import annotations

from typing import Any

from fastwc.errors import warn
from fastwc.inputs.doubts import COLOURS, some
from fastwc.inputs.records.stats import RecordStats


class InputStats:
    def __init__(self) -> None:
        self.bytes = 0  # after decompression
        self.lines = 0  # before filters
        self.picked = 0  # bytes of the text that the filters of lines have kept
        self.hint: str | None = None  # about the first file that looks like records
        self.doubts: dict[str, str] = {}  # for each file that raised any, the first
        self.records = RecordStats()

    def doubt(self, name: str, doubt: str | None) -> None:
        if doubt:
            self.doubts.setdefault(name, doubt)

    @property
    def doubts_encoding(self) -> bool:
        return any(doubt != COLOURS for doubt in self.doubts.values())

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"records": vars(self.records)}

    def add(self, other: dict[str, Any]) -> None:
        """Add a task's figures, as `to_json` gave it."""
        self.bytes += other["bytes"]
        self.lines += other["lines"]
        self.picked += other["picked"]
        self.hint = self.hint or other["hint"]
        for name, doubt in other["doubts"].items():
            self.doubt(name, doubt)
        self.records.add(other["records"])

    def check_columns(self) -> None:
        """Once all input is read: refuse a column that no record had."""
        self.records.check(self._doubts_by_kind())

    def emit_warnings(self, has_files: bool = True) -> None:
        """Texts that a program holds have no encoding to be doubted."""
        messages = [*self.records.warnings(), *self._doubts_by_kind(has_files), self.hint]
        for message in filter(None, messages):
            warn(message)

    def _doubts_by_kind(self, of_encodings: bool = True) -> list[str]:
        files: dict[str, list[str]] = {}
        for name, doubt in self.doubts.items():
            if of_encodings or doubt == COLOURS:
                files.setdefault(doubt, []).append(name)
        return [f"{some(names)}: {doubt}" for doubt, names in files.items()]
