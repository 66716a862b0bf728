"""A request to a server is made again while its failure may pass."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

T = TypeVar("T")

_PAUSES = (0.0, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)  # the most seconds before each further try
_PATIENCE = 60.0  # no try begins later than this many seconds after the first


class Unavailable(OSError):
    """The server has answered, but says to come back, or stops short."""


def retried(request: Callable[[], T], may_pass: Callable[[BaseException], bool]) -> T:
    """`may_pass` is asked about an error and each of its causes."""
    deadline = time.monotonic() + _PATIENCE
    for pause in _PAUSES:
        try:
            return request()
        except Exception as error:
            if time.monotonic() > deadline or not any(map(may_pass, causes(error))):
                raise
        time.sleep(pause * random.SystemRandom().uniform(0.5, 1))  # Workers fall out of step.
    return request()


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """A network's failure comes wrapped in several others."""
    while error:
        yield error
        error = error.__cause__ or error.__context__
