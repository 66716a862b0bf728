"""What the readers found out about the input, added up over tasks."""

from __future__ import annotations

from typing import Any

from fastwc.base.tuples import NamedTuple
from fastwc.errors import some, warn
from fastwc.inputs.records.stats import RecordStats


class Intake(NamedTuple):
    """What was read of a source to get some of its text."""

    stored: int = 0  # bytes of the source
    inflated: int = 0  # the same, after decompression
    coding: str = ""  # what `-v` adds about its compression and its encoding
    is_left_out: bool = False  # The source is not text, and gave none.


class InputStats:
    def __init__(self) -> None:
        self.bytes = 0  # after decompression
        self.lines = 0  # before filters
        self.picked = 0  # bytes of the text that the filters of lines have kept
        self.not_text: dict[str, bool] = {}  # the files left out, and whether to tell of each
        self.readings: dict[str, tuple[str, int]] = {}  # each one's first file, and its files
        self.records = RecordStats()

    def saw_reading(self, reading: str, name: str, files: int = 1) -> None:
        first, before = self.readings.get(reading, (name, 0))
        self.readings[reading] = first, before + files

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"records": vars(self.records)}

    def add(self, other: dict[str, Any]) -> None:
        """Add a task's figures, as `to_json` gave it."""
        self.bytes += other["bytes"]
        self.lines += other["lines"]
        self.picked += other["picked"]
        self.not_text |= other["not_text"]
        for reading, (name, files) in other["readings"].items():
            self.saw_reading(reading, name, files)
        self.records.add(other["records"])

    def describe_readings(self) -> list[str]:
        """Say how the files were read, with one line for those that were read alike."""
        return [
            f"{name}{f' and {files - 1:,} more' if files > 1 else ''}: read as {reading}"
            for reading, (name, files) in self.readings.items()
        ]

    def emit_warnings(self) -> None:
        if names := [name for name, is_told in self.not_text.items() if is_told]:
            warn(f"{some(names)}: not text, and left out")
        for message in self.records.warnings():
            warn(message)
