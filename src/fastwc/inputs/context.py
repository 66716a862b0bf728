"""What every reader is given: how the job reads, and the state of one task's reading."""

from collections.abc import Callable
from typing import NamedTuple

from fastwc.inputs.scanner import Scanner
from fastwc.inputs.selection import Selection
from fastwc.inputs.stats import InputStats
from fastwc.tokens.cuts import Cuts, cuts_for


class ReadSpec(NamedTuple):
    """How to read. It is the same for every task of a job."""

    selection: Selection
    needs_lines: bool  # whether the step after the reader needs whole lines
    scanner: Scanner

    @property
    def text_cuts(self) -> Cuts:
        """Where the selected text may be cut."""
        return cuts_for(self.needs_lines or self.selection.filters_lines)

    @property
    def cuts(self) -> Cuts:
        """Where the input may be cut."""
        return self.text_cuts if self.selection.column is None else cuts_for(True)


class ReadContext:
    """`may_map` is for processes that can afford to die of a truncated file (SIGBUS).

    Readers call `advance` with the stored bytes that they have read, and add to `stats`.
    """

    def __init__(
        self, spec: ReadSpec, may_map: bool = False, advance: Callable[[int], None] = lambda _: None
    ) -> None:
        self.spec, self.may_map, self.advance = spec, may_map, advance
        self.stats = InputStats()
