from typing_extensions import Buffer

def join_lines(
    validity: Buffer | None,
    offsets: Buffer,
    data: Buffer,
    wide: bool,
    row: int,
    end: int,
    enough: int,
) -> tuple[bytes, int]: ...
