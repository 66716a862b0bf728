"""What is measured: each job's programs, the answers that they must give, and their targets."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import corpora
import oracle
import peers
from timing import FASTWC, Failed, Program, Result, Run, run

MB = 10**6
_CAP_MB = 400

Results = dict[str, Result]


class Target(NamedTuple):
    text: str
    met: Callable[[Result, Results], bool]  # given the entry's result, and all those of the job


class Entry(NamedTuple):
    """A row of the table. Ratios are to the time of the job's first entry."""

    name: str
    program: Program
    # None: that of the first entry. A program that counts nothing must print nothing.
    expected: Callable[[], object] | None
    targets: tuple[Target, ...] = ()
    peer: bool = False


class Place(NamedTuple):
    corpora: Path
    output: Path

    def corpus(self, name: str) -> Path:
        return corpora.build(self.corpora, name)

    def take_output(self, done: Run) -> str:
        """The digest of the table that a run wrote. The file goes, so no later run can claim it."""
        if not self.output.exists():
            raise Failed("it wrote no table")
        digest = oracle.digest(self.output)
        self.output.unlink()
        return digest


Job = Callable[[Place], Iterator[Entry]]


def ratio(result: Result, results: Results) -> float:
    return result.median / next(iter(results.values())).median


def at_least(times: float) -> Target:
    return Target(f"ratio ≥ {times}", lambda result, results: ratio(result, results) >= times)


def at_most(times: float) -> Target:
    return Target(f"ratio ≤ {times}", lambda result, results: ratio(result, results) <= times)


def within(megabytes: int) -> Target:
    return Target(f"≤ {megabytes} MB", lambda result, results: result.peak <= megabytes * MB)


def _top10_of(path: Path, rule: str = "space", times: int = 1) -> Callable[[], bytes]:
    return lambda: oracle.answer(path, rule, times).top10


def _table_of(path: Path, rule: str = "space", times: int = 1) -> Callable[[], str]:
    return lambda: oracle.answer(path, rule, times).sha256


def _top10(path: Path, *options: str) -> Program:
    return Program([FASTWC, "top10", path, *options], [path])


def _count(place: Place, path: Path, *options: str) -> Program:
    return Program([FASTWC, "count", path, "-o", place.output, *options], [path], place.take_output)


def _peer(name, argv, path, expected, *targets, **how) -> Entry:
    return Entry(name, Program(argv, [path], **how), expected, targets, peer=True)


def _with_cap(path: Path, expected, *options: str) -> Iterator[Entry]:
    yield Entry("fastwc", _top10(path, *options), expected)
    capped = _top10(path, *options, "--memory", f"{_CAP_MB}MB")
    yield Entry(f"fastwc --memory {_CAP_MB}MB", capped, expected, (within(_CAP_MB),))


_TOP_TARGETS = {
    "small": {"DuckDB": [at_least(2.5)]},
    "prose": {"ClickHouse": [at_least(4)], "Counter": [at_least(35)]},
    "dict": {"ClickHouse": [at_least(5)], "Counter": [at_least(15)]},
    "multi": {"ClickHouse": [at_least(5)], "Counter": [at_least(15)]},
    "source": {
        "fastwc": [within(150)],
        "ClickHouse": [
            at_least(8),
            Target("more memory", lambda result, results: result.peak > results["fastwc"].peak),
        ],
    },
}


def top(text: str, place: Place) -> Iterator[Entry]:
    path, targets = place.corpus(f"{text}.txt"), _TOP_TARGETS[text]
    spaces = {"multi": "\t", "source": "\t\f"}.get(text, "")  # those that change the top ten
    yield Entry("fastwc", _top10(path), _top10_of(path), tuple(targets.get("fastwc", ())))
    for name, argv, rule in [
        ("ClickHouse", peers.clickhouse(path), "ascii-space"),
        ("DuckDB", peers.duckdb(path, spaces), "ascii-space"),
        ("Polars", peers.polars(path, spaces, stray_bytes=text == "source"), "ascii-space"),
        ("Counter", peers.counter(path), "space"),
        ("sort", peers.sort_uniq(path), "ascii-space"),
    ]:
        takes_turns = (name, text) in [("DuckDB", "small"), ("Counter", "prose")]
        once = name != "ClickHouse" and not takes_turns
        yield _peer(name, argv, path, _top10_of(path, rule), *targets.get(name, ()), once=once)


def tiny(place: Place) -> Iterator[Entry]:
    path = place.corpus("tiny.txt")
    yield Entry("python -c pass", Program([sys.executable, "-c", "pass"]), bytes)
    yield Entry("fastwc", _top10(path), _top10_of(path), (at_most(6),))


def count(text: str, times: float, place: Place) -> Iterator[Entry]:
    path = place.corpus(f"{text}.txt")
    yield Entry("fastwc", _count(place, path), _table_of(path))
    argv, expected = peers.clickhouse(path, output=place.output), _table_of(path, "ascii-space")
    yield _peer("ClickHouse", argv, path, expected, at_least(times), answer=place.take_output)


def count_capped(name: str, place: Place) -> Iterator[Entry]:
    path = place.corpus(f"{name}.txt")
    expected = _table_of(path)
    if name.startswith("urls"):
        expected = _table_of(place.corpus(f"{name.replace('urls', 'distinct')}.txt"), "urls")
    yield Entry("fastwc", _count(place, path), expected, (within(300),))
    capped = _count(place, path, "--memory", "200MB")
    yield Entry("fastwc --memory 200MB", capped, expected, (at_most(2), within(200)))


def map_phase(text: str, place: Place) -> Iterator[Entry]:
    path = place.corpus(f"{text}.txt")
    for workers, targets in [("2", ()), ("1", (at_least(1.8),))]:
        program = _count(place, path, "-v", "--workers", workers)._replace(clock=_map_seconds)
        yield Entry(f"fastwc --workers {workers}", program, _table_of(path), targets)


def _map_seconds(done: Run) -> float:
    seconds = 0.0
    for line in done.stderr.splitlines():
        if line.startswith(b"fastwc: map: ") and line.endswith(b" s"):
            seconds += float(line.split()[-2])
    if not seconds:
        raise Failed("-v told of no map stage")
    return seconds


def tenfold(command: str, kind: str, place: Place) -> Iterator[Entry]:
    if kind == "prose":
        paths = [place.corpus("prose.txt"), place.corpus("prose-4gb.txt")]
        # The larger one is a hundred copies of small.txt.
        answers = [(paths[0], "space"), (place.corpus("small.txt"), "space", 100)]
    else:
        paths = [place.corpus("distinct-5m.txt"), place.corpus("distinct-50m.txt")]
        answers = [(path, "fixed-width") for path in paths]
    program, expect = (
        (_top10, _top10_of) if command == "top" else (partial(_count, place), _table_of)
    )
    for path, answer, targets in zip(paths, answers, [(), (at_most(12),)], strict=True):
        yield Entry(f"fastwc, {path.stem}", program(path), expect(*answer), targets)


def small_files(place: Place) -> Iterator[Entry]:
    whole, folder = place.corpus("small.txt"), place.corpus("small-files")
    packed, expected = place.corpus("small-files.zip"), _top10_of(whole)
    yield Entry("cat", Program(peers.cat(folder), [folder]), bytes)
    yield Entry("fastwc, 20,000 files", _top10(folder), expected, (at_most(1.3),))
    yield Entry("fastwc, as a zip", _top10(packed), expected, (at_most(2.6),))
    records = _top10(place.corpus("small-files-jsonl"), "--column", "text")
    yield Entry("fastwc, as JSON Lines", records, expected)
    yield Entry("fastwc, one file", _top10(whole), expected)


def words(text: str, times: float, place: Place) -> Iterator[Entry]:
    path = place.corpus(f"{text}.txt")
    yield from _with_cap(path, _top10_of(path, "lower-words"), "--tokens", "words", "--lower")
    plain = _top10_of(path, "ascii-space")
    yield _peer("ClickHouse", peers.clickhouse(path), path, plain, at_least(times))


def field(place: Place) -> Iterator[Entry]:
    path = place.corpus("web.log")
    yield from _with_cap(path, None, "--field", "1")
    yield _peer("ClickHouse", peers.clickhouse(path, "first-field"), path, None, at_least(2))
    yield _peer("awk", peers.awk_first_field(path), path, None, once=True)


def lines(place: Place) -> Iterator[Entry]:
    path = place.corpus("source.txt")
    yield from _with_cap(path, None, "--tokens", "lines")
    yield _peer("ClickHouse", peers.clickhouse(path, "lines"), path, None, at_least(1))


def ngram(place: Place) -> Iterator[Entry]:
    path = place.corpus("prose.txt")
    yield from _with_cap(path, None, "--ngram", "2")
    yield _peer("Counter", peers.counter_of_pairs(path), path, None, at_least(10), once=True)


_THINGS = "king house land son sons children men tribe city people word hand name God priests"
_OWNERS = "Israel Judah Egypt David Babylon God Moab Aaron Benjamin Jacob"
_PHRASES = "|".join(f"{a} of {b}" for a in _THINGS.split() for b in _OWNERS.split())


def regex(corpus: str, options: list[str], search: list[str], place: Place) -> Iterator[Entry]:
    """`search` is the options with which ripgrep finds the same matches."""
    path = place.corpus(corpus)
    yield Entry("fastwc", _top10(path, *options), None)
    yield _peer("python", _top10(path, *options, "--kernel", "python").argv, path, None, once=True)
    yield _peer("ripgrep", peers.ripgrep(path, *search), path, bytes)


def _grep(corpus: str, pattern: str, *options: str) -> Job:
    return partial(regex, corpus, ["--grep", pattern, *options], ["-e", pattern])


def _pattern(corpus: str, pattern: str, group: int = 0) -> Job:
    options = ["--pattern", pattern, "--group", str(group)]
    only_group = ["-r", f"${group}"] if group else []
    return partial(regex, corpus, options, ["-o", *only_group, "-e", pattern])


def gzipped(place: Place) -> Iterator[Entry]:
    path = place.corpus("prose.txt.gz")
    yield from _with_cap(path, _top10_of(place.corpus("prose.txt")))
    yield _peer("zcat", peers.zcat(path), path, bytes, at_least(2))


def records(kind: str, place: Place) -> Iterator[Entry]:
    path, expected = place.corpus(f"prose.{kind}"), _top10_of(place.corpus("prose.txt"))
    yield from _with_cap(path, expected, "--column", "text")
    yield _peer("DuckDB", peers.duckdb(path), path, expected, at_least(1))


def where_time(place: Place) -> Iterator[Entry]:
    """The same rows pass each condition."""
    path = place.corpus("readings.csv")
    expected = _top10_of(path, "from-july")

    def passing(condition: str) -> Program:
        return _top10(path, "--field", "station", "--where", condition)

    yield Entry("an integer", passing("seconds >= 1751328000"), expected)
    for name, column in {"ISO 8601": "iso", "access log": "access", "epoch": "seconds"}.items():
        yield Entry(name, passing(f"{column} >= 2025-07-01"), expected, (at_most(1.3),))


def _call(name: str, path: Path, once: bool = False) -> Program:
    argv = [sys.executable, Path(__file__).with_name("calls.py"), name, path]
    return Program(argv, [path], clock=lambda done: float(done.stderr.split()[-1]), once=once)


def column(place: Place) -> Iterator[Entry]:
    path = place.corpus("prose.txt")
    yield Entry("fastwc", _call("column_fastwc", path), None)
    for name in ("Counter", "pandas"):
        program = _call(f"column_{name.lower()}", path, once=True)
        yield Entry(name, program, None, (at_least(10),), peer=True)


def load(place: Place) -> Iterator[Entry]:
    path, saved = place.corpus("source.txt"), place.output.with_suffix(".arrow")
    run([FASTWC, "count", path, "-o", saved])
    yield Entry("fastwc.load", _call("load_and_show", saved), _top10_of(path))
    yield Entry("fastwc.count", _call("count_and_show", path), _top10_of(path), (at_least(10),))


def warm_top(place: Place) -> Iterator[Entry]:
    path = place.corpus("small.txt")
    yield Entry("fastwc", _call("top_again", path), _top10_of(path))
    yield Entry("Counter", _call("top_counter", path), _top10_of(path), (at_least(20),), peer=True)


SUITES: dict[str, dict[str, Job]] = {
    "top": {**{f"top-{text}": partial(top, text) for text in corpora.TEXTS}, "top-tiny": tiny},
    "count": {
        **{
            f"count-{text}": partial(count, text, times)
            for text, times in {"prose": 4.5, "dict": 4.5, "multi": 3.5, "source": 4}.items()
        },
        **{
            f"capped-{name}": partial(count_capped, name)
            for name in ("source", "urls-5m", "urls-50m", "one-token")
        },
    },
    "scale": {
        **{f"map-{text}": partial(map_phase, text) for text in ("prose", "source")},
        **{
            f"tenfold-{command}-{kind}": partial(tenfold, command, kind)
            for kind in ("prose", "distinct")
            for command in ("top", "count")
        },
        "small-files": small_files,
    },
    "rules": {
        "words-prose": partial(words, "prose", 4),
        "words-dict": partial(words, "dict", 4),
        "field": field,
        "lines": lines,
        "ngram": ngram,
    },
    "regex": {
        "grep": _grep("web.log", '" (304|404) ', "--field", "1"),
        "grep-any-case": _grep("prose.txt", "(?i)wisdom|folly"),
        "grep-phrases": _grep("prose.txt", _PHRASES),
        "addresses": _pattern("web.log", r"\d+\.\d+\.\d+\.\d+"),
        "group": _pattern("web.log", r"GET (\S+) HTTP", 1),
        "word-pattern": _pattern("prose.txt", r"\w\w+"),
        "shapes": partial(
            regex,
            "web.log",
            ["--field", "6-", "--replace", r"\d+", "N"],
            ["-r", "N", "-e", r"\d+"],
        ),
    },
    "formats": {
        "gzip": gzipped,
        "jsonl": partial(records, "jsonl"),
        "parquet": partial(records, "parquet"),
        "where-time": where_time,
    },
    "notebook": {"column": column, "load": load, "warm-top": warm_top},
}
JOBS = {name: job for suite in SUITES.values() for name, job in suite.items()}
