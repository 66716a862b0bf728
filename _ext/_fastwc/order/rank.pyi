from collections.abc import Iterable

from typing_extensions import Buffer

from fastwc.rows import Rows

def rank(segments: Iterable[Buffer]) -> Rows: ...
