"""Seeded logs and tables, for corpora.py. Clients, pages and users follow Zipf's law."""

import csv
import json
import random
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

_ROWS = 2_000_000  # A log has these three times over.
_SECTIONS = ["articles", "api/v2/items", "static/images", "search/results"]
_SSHD = {
    "Failed password for invalid user {0} from {1} port {2} ssh2": 1,
    "Invalid user {0} from {1} port {2}": 1,
    "Accepted publickey for {0} from {1} port {2} ssh2": 5,
    "Received disconnect from {1} port {2}:11: Bye Bye [preauth]": 5,
    "pam_unix(sshd:session): session opened for user {0} by (uid=0)": 4,
    "Connection closed by {1} port {2} [preauth]": 4,
}
_MESSAGES = {
    "request served": 20,
    "cache miss, fetched upstream": 5,
    'upstream said "try again"': 1,
    "slow query": 2,
}
_STATUSES = {200: 80, 304: 10, 301: 3, 404: 6, 500: 1}


class _Event(NamedTuple):
    time: str
    level: str
    client: str
    path: str
    status: int
    bytes: int
    ms: float
    msg: str


def web(out: Path) -> None:
    """Requests in the combined log format."""
    rng = random.Random(0)
    agent = "Mozilla/5.0 (X11; Linux x86_64; rv:{0}.0) Gecko/20100101 Firefox/{0}.0"
    agents = _zipf(rng, [agent.format(version) for version in range(130, 60, -1)])
    hits = zip(_clock(), _addresses(rng), _pages(rng), _drawn(rng, _STATUSES), agents, strict=True)
    lines = (
        f'{client} - - [01/Mar/2026:{time} +0000] "GET {page} HTTP/1.1" {status} '
        f'{"-" if status == 304 else rng.randrange(100_000)} "https://example.com/" "{agent}"\n'
        for time, client, page, status, agent in hits
    )
    _write_thrice(out, lines)


def auth(out: Path) -> None:
    """Lines of sshd, in six shapes."""
    rng, letters = random.Random(0), str.maketrans("0123456789", "ghijklmnop")
    names = [f"u{rng.getrandbits(24):x}".translate(letters) for _ in range(5000)]
    users = _zipf(rng, ["root", "admin", "test", *names])
    visits = zip(_clock(), _drawn(rng, _SSHD), users, _addresses(rng), strict=True)
    lines = (
        f"Mar 14 {time} gate sshd[{rng.randrange(1000, 60000)}]: "
        f"{shape.format(user, address, rng.randrange(1024, 65536))}\n"
        for time, shape, user, address in visits
    )
    _write_thrice(out, lines)


def events_as_json(out: Path) -> None:
    line = (
        '{{"time":"{}","level":"{}","client":"{}","req":{{"path":"{}","status":{}}},'
        '"bytes":{},"ms":{},"msg":{}}}\n'
    )
    _write_thrice(out, (line.format(*event[:-1], json.dumps(event.msg)) for event in _events()))


def events_as_logfmt(out: Path) -> None:
    line = " ".join(f"{name}={{}}" for name in _Event._fields) + "\n"
    _write_thrice(out, (line.format(*event[:-1], json.dumps(event.msg)) for event in _events()))


def events_as_csv(out: Path) -> None:
    with open(out, "w", encoding="ascii", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([_Event._fields, *list(_events()) * 3])


def ids(out: Path) -> None:
    """Ten million lines of 16 hex digits. Only twelve of them repeat."""
    rng = random.Random(0)
    with open(out, "w", encoding="ascii") as file:
        file.writelines(rng.randbytes(8_000_000).hex("\n", 8) + "\n" for _ in range(10))
        file.writelines(f"{number:016x}\n" * (number + 2) for number in range(12))


def stations(out: Path, need: Callable[[str], Path]) -> None:
    """Fifty million temperatures of 400 stations, whose names are words of several scripts."""
    import numpy as np

    rng = np.random.default_rng(0)
    with open(need("multi.txt"), "rb") as text:
        words = dict.fromkeys(text.read(1 << 22).decode(errors="ignore").split())
    titles = [word for word in words if word.istitle() and word.isalpha() and len(word) > 2]
    names = np.array([f"{name};" for name in rng.choice(titles, 400, replace=False)], object)
    means = rng.integers(-100, 300, 400)
    spelt = np.array([f"{tenths / 10:.1f}\n" for tenths in range(-999, 1000)], object)
    with open(out, "w", encoding="utf-8") as file:
        file.write("station;temp\n")
        for _ in range(50):
            drawn = rng.integers(0, 400, 1_000_000)
            tenths = rng.normal(means[drawn], 100).round().astype(int).clip(-999, 999)
            file.write("".join(names[drawn] + spelt[tenths + 999]))


def _events() -> Iterator[_Event]:
    rng = random.Random(0)
    messages = _drawn(rng, _MESSAGES)
    columns = _clock(), _addresses(rng), _pages(rng), _drawn(rng, _STATUSES), messages
    for time, client, page, status, message in zip(*columns, strict=True):
        level = {500: "error", 404: "warn"}.get(status, "info")
        size, ms = rng.randrange(100_000), rng.randrange(50_000) / 100
        yield _Event(f"2026-03-01T{time}Z", level, client, page, status, size, ms, message)


def _clock() -> Iterator[str]:
    for row in range(_ROWS):
        minute, second = divmod(row * 86_400 // _ROWS, 60)
        yield f"{minute // 60:02}:{minute % 60:02}:{second:02}"


def _addresses(rng: random.Random) -> list[str]:
    return _zipf(rng, [".".join(map(str, rng.randbytes(4))) for _ in range(200_000)])


def _pages(rng: random.Random) -> list[str]:
    return _zipf(rng, [f"/{rng.choice(_SECTIONS)}/{rng.getrandbits(32):x}" for _ in range(50_000)])


def _zipf(rng: random.Random, values: list[str]) -> list[str]:
    weights = accumulate(1 / rank for rank in range(1, len(values) + 1))
    return rng.choices(values, cum_weights=list(weights), k=_ROWS)


def _drawn(rng: random.Random, weights: dict) -> list:
    return rng.choices(list(weights), list(weights.values()), k=_ROWS)


def _write_thrice(out: Path, lines: Iterator[str]) -> None:
    with open(out, "w", encoding="ascii") as file:
        file.writelines(["".join(lines)] * 3)
