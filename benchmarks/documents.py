"""Time matrices, `--doc-freq`, `--transform` and `--only`, each against its target."""

import argparse
import hashlib
import json
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import corpora
from targets import cell, check, measure, row
from timing import FASTWC, Program

PATTERN = r"\b\w\w+\b"
STEMS = "import Stemmer\nstem = Stemmer.Stemmer('english', 0).stemWord\n"

Build = Callable[[str], Path]


def make_matrix(library: str, path: str) -> None:
    """In a process of its own: print the matrix's digest, and the seconds without the imports."""
    import scipy.sparse  # noqa: F401

    if library == "fastwc":
        from fastwc import matrix

        start = time.perf_counter()
        counts, tokens, _ = matrix(path, column="text", pattern=PATTERN, lower=True)
    else:
        from sklearn.feature_extraction.text import CountVectorizer

        start, vectorizer = time.perf_counter(), CountVectorizer(token_pattern=PATTERN)
        counts = vectorizer.fit_transform(_texts(Path(path)))
        tokens = vectorizer.get_feature_names_out()
    print(time.perf_counter() - start, file=sys.stderr)
    counts.sort_indices()
    digest = hashlib.sha256("\n".join(tokens).encode())
    for array in (counts.indptr, counts.indices, counts.data):
        digest.update(array)
    print(digest.hexdigest())


def matrices(build: Build, runs: int) -> None:
    def program(library: str, name: str) -> Program:
        argv = [sys.executable, __file__, "--make-matrix", library, path := build(name)]
        return Program(argv, [path], clock=lambda run: float(run.stderr))

    programs = {library: program(library, "docs.jsonl") for library in ("sklearn", "fastwc")}
    theirs, ours, tenfold = measure(programs | {"10": program("fastwc", "docs-10.jsonl")}, runs)
    check("matrix", ours, theirs.answers[0])
    row("`CountVectorizer` against `matrix`", theirs, ours, "at least 10")
    row("`matrix`: ten times the documents", tenfold, ours, "at most 12")


def frequencies(build: Build, runs: int) -> None:
    expected = _frequencies(_texts(build("docs.jsonl")))
    results = {}
    for name, copies in (("docs.jsonl", 1), ("docs-10.jsonl", 10)):
        count = partial(_count, build(name), "--column", "text")
        results[name], plain = measure({"df": count("--doc-freq"), "plain": count()}, runs)
        check(name, results[name], _table(expected, copies))
        row(f"`--doc-freq` against the plain count, {name}", results[name], plain, "at most 2")
    row("`--doc-freq`: ten times the documents", *reversed(results.values()), "at most 12")

    count = partial(_count, build("prose.txt"))
    ours, plain = measure({"df": count("--doc-freq", "--document", "line"), "plain": count()}, runs)
    check("prose", ours, _table(_frequencies(_bible(build).splitlines()), 100))
    row("`--doc-freq` against the plain count, lines of prose", ours, plain, "at most 2")


def stems(build: Build, runs: int) -> None:
    scope: dict = {}
    exec(STEMS, scope)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "stems.py").write_text(STEMS)
        os.environ["PYTHONPATH"] = folder
        for name, *column in (["docs.jsonl", "--column", "text"], ["dict.txt"]):
            count = partial(_count, build(name), *column, "--tokens", "words", "--lower")
            ours, plain = measure(
                {"with": count("--transform", "stems:stem"), "plain": count()}, runs
            )
            expected = Counter[str]()
            for line in plain.answers[0].decode().splitlines():
                number, word = line.split("\t")
                expected[scope["stem"](word)] += int(number)
            del expected[""]
            check(name, ours, _table(expected))
            row(f"With PyStemmer against without, {name}", ours, plain, "at most 1.5")


def contamination(build: Build, runs: int) -> None:
    """The list is a million 13-grams of the dictionary, which quotes the Bible."""
    path = build("13-grams.txt")
    listed = set(path.read_text().splitlines())
    paragraphs = (text.lower().split() for text in _bible(build).split("\n\n"))
    grams = (" ".join(words[n : n + 13]) for words in paragraphs for n in range(len(words) - 12))
    expected = Counter(filter(listed.__contains__, grams))
    options = ["--lower", "--ngram", "13", "--ngram-within", "paragraph", "--only", path]
    for name, copies in (("prose.txt", 100), ("prose-4gb.txt", 1000)):
        [ours] = measure({"only": _count(build(name), *options)}, runs)
        check(name, ours, _table(expected, copies))
        speed = f"{build(name).stat().st_size / 1e6 / ours.median:.0f} MB/s"
        print(f"| `--ngram 13 --only`, {name} | {cell(ours)} | | {speed} | 400 MB/s |", flush=True)


def _bible(build: Build) -> str:
    text = build("small.txt").read_text()
    return text[: len(text) // 10]


def _texts(path: Path) -> Iterator[str]:
    with open(path, "rb") as file:
        yield from (json.loads(line)["text"] for line in file)


def _frequencies(texts: Iterable[str]) -> Counter[str]:
    return Counter(token for text in texts for token in set(text.split()))


def _table(counts: Counter[str], copies: int = 1) -> bytes:
    rows = sorted((-count, token.encode()) for token, count in counts.items())
    return b"".join(b"%d\t%s\n" % (-count * copies, token) for count, token in rows)


def _count(path: Path, *options: str | Path) -> Program:
    return Program([FASTWC, "count", path, *options], [path])


JOBS = {job.__name__: job for job in (matrices, frequencies, stems, contamination)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--make-matrix", nargs=2, help=argparse.SUPPRESS)
    corpora.add_folder_option(parser)
    args = parser.parse_args()
    if args.make_matrix:
        make_matrix(*args.make_matrix)
    else:
        print("| Job | First | Second | Ratio | Target |\n|---|--:|--:|--:|---|")
        for job in args.jobs or JOBS:
            JOBS[job](partial(corpora.build, args.corpora), args.runs)
