from collections.abc import Iterable

from _fastwc.values.form import Form

class Orderer:
    def __init__(
        self, kinds: Iterable[int], forms: Iterable[Form], literals: Iterable[bytes]
    ) -> None: ...
    def key(self, text: bytes) -> bytes: ...
