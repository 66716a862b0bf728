"""The right answers, worked out with no code of fastwc's and kept beside each corpus.

An answer is the ranked table as `COUNT<TAB>TOKEN` lines. Its first ten lines and its digest
are kept, and are worked out again when the corpus changes.
"""

import hashlib
import json
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from corpora import DISTINCT_WIDTH, URL_PREFIX


class Answer(NamedTuple):
    top10: bytes
    sha256: str
    distinct: int


def answer(corpus: Path, rule: str = "space", times: int = 1) -> Answer:
    """The answer for a corpus, or for that many copies of it, under one of `RULES`."""
    kept = corpus.with_name(f"{corpus.name}.{rule}-{times}.json")
    stamp = [corpus.stat().st_size, corpus.stat().st_mtime_ns]
    if not kept.exists() or json.loads(kept.read_text())["stamp"] != stamp:
        print(f"working out {kept}", file=sys.stderr)
        with ProcessPoolExecutor(1) as apart:  # Its memory and imports end with it.
            top10, *rest = apart.submit(_work_out, corpus, rule, times).result()
        kept.write_text(json.dumps({"stamp": stamp, "answer": [top10.hex(), *rest]}))
    top10, *rest = json.loads(kept.read_text())["answer"]
    return Answer(bytes.fromhex(top10), *rest)


def digest(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _work_out(corpus: Path, rule: str, times: int) -> Answer:
    first, table, distinct = [], hashlib.sha256(), 0
    for token, count in RULES[rule](corpus):
        line = b"%d\t%b\n" % (count * times, token)
        table.update(line)
        distinct += 1
        if distinct <= 10:
            first.append(line)
    return Answer(b"".join(first), table.hexdigest(), distinct)


Ranked = Iterator[tuple[bytes, int]]


def _space(corpus: Path) -> Ranked:
    """`Counter(data.decode("utf-8-sig", "surrogateescape").split())`, some lines at a time."""
    counter = Counter()
    for number, data in enumerate(_blocks(corpus)):
        counter.update(data.decode("utf-8" if number else "utf-8-sig", "surrogateescape").split())
    return _ranked({token.encode("utf-8", "surrogateescape"): n for token, n in counter.items()})


def _ascii_space(corpus: Path) -> Ranked:
    """The rule of most peers: only space, tab, LF, VT, FF and CR part tokens."""
    counter = Counter()
    for data in _blocks(corpus):
        counter.update(data.split())
    return _ranked(counter)


def _lower_words(corpus: Path) -> Ranked:
    import regex

    boundary, alphanumeric = regex.compile(r"(?wV1)\b"), regex.compile(r"[\p{L}\p{N}]")
    counter = Counter()
    for span, count in _ascii_space(corpus):
        for token in span.decode().split():
            pieces = boundary.split(unicodedata.normalize("NFC", token).replace("’", "'"))
            for word in filter(alphanumeric.search, pieces):
                counter[word.lower().encode()] += count
    return _ranked(counter)


def _fixed_width(corpus: Path) -> Ranked:
    """For the corpora of distinct tokens, where a `Counter` would take many gigabytes."""
    import numpy as np

    cells = np.fromfile(corpus, [("token", f">u{DISTINCT_WIDTH}"), ("space", "u1")])
    tokens, counts = np.unique(cells["token"].astype(np.uint64), return_counts=True)
    for part in np.array_split(np.argsort(-counts, kind="stable"), 100):
        texts = tokens[part].astype(f">u{DISTINCT_WIDTH}").view(f"S{DISTINCT_WIDTH}")
        yield from zip(texts.tolist(), counts[part].tolist(), strict=True)


def _urls(corpus: Path) -> Ranked:
    """The answer for the URLs that were made of such a corpus."""
    return ((URL_PREFIX + token, count) for token, count in _fixed_width(corpus))


def _stations_from_july(corpus: Path) -> Ranked:
    with open(corpus, "rb") as file:
        rows = (line.split(b",") for line in file)
        return _ranked(Counter(row[0] for row in rows if b"2025-07" <= row[2] < b"2026"))


def _blocks(corpus: Path) -> Iterator[bytes]:
    with open(corpus, "rb") as file:
        while data := file.read(1 << 16) + file.readline():
            yield data


def _ranked(counts: dict[bytes, int]) -> Ranked:
    pairs = sorted(counts.items(), key=itemgetter(0))
    pairs.sort(key=itemgetter(1), reverse=True)
    return iter(pairs)


RULES: dict[str, Callable[[Path], Ranked]] = {
    "space": _space,
    "ascii-space": _ascii_space,
    "lower-words": _lower_words,
    "fixed-width": _fixed_width,
    "urls": _urls,
    "from-july": _stations_from_july,
}
