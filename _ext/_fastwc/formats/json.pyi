from collections.abc import Sequence

from _fastwc.cut.scan import Kernel
from _fastwc.formats.other_keys import OtherKeys
from _fastwc.formats.parser import Parser

class JsonParser(Parser):
    other_keys: OtherKeys | None
    def __init__(
        self,
        kernel: Kernel,
        nodes: Sequence[tuple[int | None, int | None, bool | None, set[int], dict[bytes, int]]],
        separator: bytes,
        origin: int | None,
        is_journal: bool,
    ) -> None: ...
    def after_valid_start(self, record: bytes) -> tuple[int, bytes]: ...
