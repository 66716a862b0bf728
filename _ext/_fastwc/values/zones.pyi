from collections.abc import Callable

class Offsets:
    def __init__(self, zone: int | Callable[[int, int], list[tuple[int, int]]]) -> None: ...
