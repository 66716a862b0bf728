"""Whether `--memory` holds for large vocabularies, saved counts, and lines of 60 MiB.

A job passes if it stays within the limit and gives the right answer, or if it is refused with the
figure that it needs, and then does both under that. The inputs are made in a temporary folder.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from timing import CLOSELY, FASTWC, Failed, run

MB, MIB = 10**6, 1 << 20
DISTINCT = 6_000_000
WORDS = 60 * MIB // 8  # of eight bytes, in a long line

Rows = Iterable[tuple[int, bytes]]


class Job(NamedTuple):
    command: str  # Words that end in .txt, .arrow or .parquet are inputs.
    memory: int  # MB
    answer: Callable[[], Rows]


def numbered(start: int, stop: int) -> Iterable[bytes]:
    return (b"w%08d" % n for n in range(start, stop))


def six_lines() -> list[bytes]:
    return [b"%d" % n + b" elm oak" * (WORDS // 2) for n in range(6)]


TEXTS: dict[str, Callable[[], bytes]] = {
    "a.txt": lambda: b"\n".join([*numbered(0, DISTINCT), *[b"elm"] * 100, b""]),
    "b.txt": lambda: b"\n".join([*numbered(0, DISTINCT), *[b"oak"] * 100, b""]),
    "line.txt": lambda: b"elm oak " * WORDS + b"\n",
    "accents.txt": lambda: "élm oa ".encode() * WORDS + b"\n",
    "quoted.txt": lambda: b'"e m" o ' * WORDS + b"\n",
    "six.txt": lambda: b"\n".join([*six_lines(), b""]),
    "token.txt": lambda: "éaaaaaa".encode() * (64 * MIB // 8),
}


def line() -> bytes:
    return TEXTS["line.txt"]()[:-1]


JOBS = {
    "top": Job("top -k 5000000 a.txt", 200, lambda: [(100, b"elm"), *once(numbered(0, 4_999_999))]),
    "top-saved": Job(
        "top -k 5000000 a.parquet", 200, lambda: [(100, b"elm"), *once(numbered(0, 4_999_999))]
    ),
    "merge": Job("merge a.arrow b.parquet -k 2", 200, lambda: [(100, b"elm"), (100, b"oak")]),
    "compare": Job("compare a.parquet b.parquet", 200, lambda: [(100, b"elm")]),
    "words": Job("count line.txt", 300, lambda: [(WORDS, b"elm"), (WORDS, b"oak")]),
    "pattern": Job(
        r"count line.txt --pattern \w+", 300, lambda: [(WORDS, b"elm"), (WORDS, b"oak")]
    ),
    "pattern-accents": Job(
        r"count accents.txt --pattern \w\w\b", 300, lambda: [(WORDS, b"lm"), (WORDS, b"oa")]
    ),
    "pattern-re": Job(r"count accents.txt --pattern (?i)^(é)\1?", 300, lambda: [(1, "é".encode())]),
    "grep": Job(r"count accents.txt --grep \bo\w --field 2", 300, lambda: [(1, b"oa")]),
    "last-field": Job("count quoted.txt --field=-1 --quoted", 300, lambda: [(1, b"o")]),
    "where": Job("count line.txt --field=-1 --where 1=elm", 300, lambda: [(1, b"oak")]),
    "strip-ansi": Job("count line.txt --strip-ansi -k 1", 300, lambda: [(WORDS, b"elm")]),
    "documents": Job("count line.txt --document line --doc-freq -k 1", 300, lambda: [(1, b"elm")]),
    "graphemes": Job(
        "count token.txt --tokens graphemes",
        300,
        lambda: [(48 * MIB, b"a"), (8 * MIB, "é".encode())],
    ),
    "lines": Job("count line.txt --tokens lines", 300, lambda: [(1, line())]),
    "top-lines": Job("top line.txt --tokens lines", 300, lambda: [(1, line())]),
    "lower-lines": Job(
        "count accents.txt --tokens lines --lower", 300, lambda: [(1, TEXTS["accents.txt"]()[:-1])]
    ),
    "many-lines": Job("top six.txt --tokens lines", 300, lambda: once(six_lines())),
    "many-fields": Job("count six.txt --field=-1", 300, lambda: [(6, b"oak")]),
    "fields": Job("count line.txt --field 2-", 300, lambda: [(1, line()[4:-1])]),
}


def once(tokens: Iterable[bytes]) -> Rows:
    return ((1, token) for token in tokens)


@cache
def made(path: Path) -> Path:
    if path.suffix == ".txt":
        path.write_bytes(TEXTS[path.name]())
    else:
        run([FASTWC, "count", made(path.with_suffix(".txt")), "-o", path])
    return path


def measure(job: Job, memory: int, folder: Path, *options: str) -> tuple[int, float, bool]:
    """Return the peak in MB, the seconds, and whether the answer is right."""
    words = job.command.split()
    inputs = {w: made(folder / w) for w in words if w.endswith((".txt", ".arrow", ".parquet"))}
    argv = [FASTWC, *(inputs.get(word, word) for word in words), f"--memory={memory}MB"]
    done = run([*argv, "--format=tsv", *options], [*inputs.values()], CLOSELY)
    found = done.stdout
    if words[0] == "compare":
        rows = (row.split(b"\t") for row in found.splitlines())
        found = b"".join(b"%s\t%s\n" % (count, token) for token, count, *_ in rows)
    return done.peak // MB, done.seconds, found == b"".join(b"%d\t%s\n" % r for r in job.answer())


def verdict(job: Job, folder: Path) -> tuple[str, bool]:
    memory, options = job.memory, list[str]()
    while True:
        try:
            peak, seconds, is_right = measure(job, memory, folder, *options)
            break
        except Failed as refusal:
            asked = re.search(r"at least --memory (\d+)MB with --workers (\d+)", str(refusal))
            if not asked or int(asked[1]) <= memory:
                return f"failed: {refusal}", False
            memory, options = int(asked[1]), [f"--workers={asked[2]}"]
    note = f"refused; under the {memory} MB that it asks for, " if options else ""
    answer = "exact" if is_right else "WRONG"
    return f"{note}{peak} MB, {seconds:.1f} s, {answer}", is_right and peak <= memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"default: all of {', '.join(JOBS)}")
    names = parser.parse_args().jobs or JOBS
    if unknown := set(names) - set(JOBS):
        parser.error(f"unknown jobs: {', '.join(unknown)}")
    print("| Job | `--memory` | Peak | Holds |\n|---|---|---|---|")
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        for job in map(JOBS.__getitem__, names):
            measured, holds = verdict(job, Path(folder))
            missed += not holds
            cells = [f"`{job.command}`", f"{job.memory} MB", measured, "yes" if holds else "NO"]
            print(f"| {' | '.join(cells)} |", flush=True)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
