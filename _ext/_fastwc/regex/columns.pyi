from collections.abc import Sequence

from _fastwc.records.batch import Batch
from _fastwc.regex.finder import Finder
from _fastwc.regex.subject import Subject

def parse_lines(
    subject: Subject, finder: Finder, screen: Finder | None, spans: Sequence[int], batch: Batch
) -> int: ...

class ValueSearch:
    def __init__(self, is_negated: bool) -> None: ...
    def keep(self, batch: Batch, column: int, subject: Subject, finder: Finder) -> None: ...
