from collections.abc import Iterable

from _fastwc.values.form import Form

class Numbers(Form):
    def __init__(self, mark: bytes, before: bytes, after: bytes) -> None: ...

class Durations(Form):
    def __init__(self, units: Iterable[tuple[bytes, int]]) -> None: ...
