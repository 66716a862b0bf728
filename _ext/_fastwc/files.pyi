from collections.abc import Sequence

def read_starts(
    folder: int, paths: Sequence[str], sizes: Sequence[int]
) -> tuple[list[bytes], bytes]: ...
