"""Python runs once for each block, and never for each record, whatever the format and the step.

Each job runs on an input and on one with more records. Both are longer than the head that settles
how a file is read. `sys.setprofile` counts the calls, so nothing is timed.
"""

import json
import sys
import threading
import warnings
from datetime import datetime, timedelta
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from routes import sweep

import fastwc
from fastwc.regex import pcre2_version

SIZES = (6_000, 9_000)
TABLE_SIZES = (33_000, 41_000)
START = datetime(2025, 3, 13)

# Each column's kind, and its value in the record of some number. Few values come twice.
COLUMNS = {
    "word": ("text", lambda n: f"elm{n} oak"),
    "accents": ("text", lambda n: f"e\u0301lm 한 {n % 7}"),
    "escapes": ("text", lambda n: f'\x1b[1m"{n}"\\\n\t😀'),
    "absent": ("number", lambda n: None if n % 2 else n),
    "integer": ("number", lambda n: n - 500),
    "real": ("number", lambda n: n / 7),
    "tiny": ("number", lambda n: (n + 1) * 1.234567e-20),
    "grouped": ("number", lambda n: f"{n * 1000:,}.5"),
    "money": ("number", lambda n: "N/A" if n % 9 == 0 else f"${n}.25"),
    "duration": ("duration", lambda n: f"{n}ms" if n % 2 else f"1m{n % 60}s"),
    "iso": ("time", lambda n: f"{START + timedelta(seconds=n):%Y-%m-%dT%H:%M:%S+01:00}"),
    "local": ("time", lambda n: f"{START + timedelta(seconds=n):%d/%m/%Y %H:%M}"),
    "epoch": ("time", lambda n: 1_741_824_000_000 + n),
}
LISTS = {
    "tags": ("text", lambda n: [f"t{n}", None, ["u"]]),
    "sold": (None, lambda n: [{"tree": "elm", "n": n}, {"tree": "oak", "n": 1}]),
    "seen": (None, lambda n: [{"bird": "tit", "at": [{"x": 1, "y": n}]}]),
}
IN_LISTS = {
    "text": ["tags", "sold.tree", "seen.bird"],
    "number": ["sold.n", "seen.at.x", "seen.at.y"],
}
VALUES = {"number": "0", "duration": "1ms", "time": "2025-03-13 00:00"}


def of_kind(columns):
    return {kind: [name for name in columns if COLUMNS[name][0] == kind] for kind in KINDS}


KINDS = ("text", *VALUES)
FLAT = of_kind(COLUMNS)
NESTED = {kind: names + IN_LISTS.get(kind, []) for kind, names in FLAT.items()}


def record(n, columns=COLUMNS):
    return {name: value(n) for name, (_, value) in columns.items()}


def texts(n):
    return {name: "" if value is None else str(value) for name, value in record(n).items()}


def as_json(n):
    return json.dumps(record(n, COLUMNS | LISTS) | {"word": f"elm{n} \ud83d"})


def as_row(n, delimiter=",", quote='""'):
    def cell(text):
        text = text if quote == '""' else text.replace("\\", "\\\\")
        return '"' + text.replace('"', quote) + '"' if {*text} & {*'",\t\n'} else f" {text}"

    return delimiter.join(map(cell, texts(n).values()))


def as_logfmt(n):
    pairs = [f"{name}={json.dumps(text)}" for name, text in texts(n).items()]
    return " ".join([*pairs, rf'"a \"key\""=1 path="C:\wood\{n}" go="\x1b\xc3\xa9\xff"'])


def as_access(n):
    sender = ["192.0.2.1 - -", "a.example:80 192.0.2.1, ::1 - a b"][n % 2]
    agent = [rf"C:\wood\{n}", r"caf\xC3\xA9 \"x\"", "elm"][n % 3] + " oak" * 30
    time = f"{START + timedelta(seconds=n):%d/%b/%Y:%H:%M:%S} +0000"
    return f'{sender} [{time}] "GET /{n} HTTP/1.1" 200 {n or "-"} "-" "{agent}"'


def as_line(n):
    return f"é{n} {n - 5}.5 {n}ms {START + timedelta(seconds=n):%Y-%m-%dT%H:%M:%S}" + " oak" * 40


HEADER = ",".join(COLUMNS) + "\n"
PARSE = r"^(?P<word>\S++) (?P<n>\S+) (?P<duration>\S+) (?P<time>\S+)(?P<none>x)?"
ACCESS = {"text": ["agent", "path", "client", "user"], "number": ["bytes"], "time": ["time"]}
# Each format has a file's name, the text around its records, a record, its columns and its options.
FORMATS = {
    "jsonl": ("a.jsonl", "%s", as_json, NESTED, {}),
    "arrays": ("a.jsonl", "%s", lambda n: f"[{as_json(n)}]", NESTED, {}),
    "json": ("a.json", "[%s{}]", lambda n: as_json(n) + ",", NESTED, {}),
    "wrapped": ("a.json", '{"data": [%s{}]}', lambda n: as_json(n) + ",", NESTED, {}),
    "csv": ("a.csv", HEADER + "%s", as_row, FLAT, {}),
    "spark": ("a.csv", HEADER + "%s", lambda n: as_row(n, quote='\\"'), FLAT, {}),
    "tsv": ("a.tsv", HEADER.replace(",", "\t") + "%s", lambda n: as_row(n, "\t"), FLAT, {}),
    "logfmt": (
        *("a.log", "%s", as_logfmt),
        FLAT | {"text": [*FLAT["text"], "path", "go", 'a "key"']},
        {"records": "logfmt"},
    ),
    "access": ("a.log", "%s", as_access, ACCESS, {}),
    "syslog": (
        *("a.log", "%s", lambda n: f"Mar 13 10:{n % 60:02}:00 gate sshd[{n}]: {as_line(n)}"),
        {"text": ["message", "host", "program"], "number": ["pid"], "time": ["time"]},
        {},
    ),
    "kubernetes": ("a.log", "%s", lambda n: f"{START:%FT%TZ} stdout F {as_json(n)}", NESTED, {}),
    "parse": (
        *("a.log", "%s", as_line),
        {"text": ["word"], "number": ["n"], "duration": ["duration"], "time": ["time"]},
        {"parse": PARSE},
    ),
    "fields": (
        *("a.log", "%s", as_line),
        {"text": ["1"], "number": ["2"], "duration": ["3"], "time": ["4"]},
        {},
    ),
}
EACH_PARSER = ["jsonl", "csv", "logfmt", "access", "syslog", "parse"]


def jobs(step, columns):
    """Return the options of the counts that take every fitting column through a step."""
    every, key = (
        [name for names in columns.values() for name in names],
        {"field": columns["text"][0]},
    )
    amounts = [*columns.get("number", []), *columns.get("duration", [])]
    tests = [f"{name} >= {VALUES[kind]}" for kind in VALUES for name in columns.get(kind, [])]
    return {
        "values": [key | {"by": every}],
        "tokens": [{"field": name, "lower": True} for name in columns["text"][:1]],
        "text": [{"column": every, "tokens": "words"}] if not every[0].isdigit() else [],
        "slices": [key | {"by": [f"{name}[1:-1]" for name in every]}],
        "equal": [key | {"where": [f"{name} not in ash,yew" for name in every]}],
        "order": [key | {"where": tests}],
        "match": [key | {"where": [rf"{name} !~ (?i)^a\w++\s$" for name in every]}],
        "sum": [key | {"sum": name} for name in amounts],
        "stats": [key | {"stats": name} for name in amounts[:2]],
        "mask": [key | {"mask": True}],
        "distinct": [key | {"distinct": every[-1]}],
        "period": [
            key | {"time": name, "since": "2025-03-01", "time_zone": "Europe/Paris"}
            for name in columns.get("time", [])
        ],
        "buckets": [key | {"time": name, "per": "1h"} for name in columns.get("time", [])],
    }[step]


STEPS = [
    "values",
    "tokens",
    "text",
    "slices",
    "equal",
    "order",
    "match",
    "sum",
    "stats",
    "mask",
    "distinct",
    "period",
    "buckets",
]


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """The calls of a worker would not be seen. The last test shows that these are."""
    monkeypatch.setattr("fastwc.counting.plan._small", lambda query: 1 << 30)


def calls(path, options):
    count = 0

    def note(frame, event, argument):
        nonlocal count
        count += event in ("call", "c_call")

    with warnings.catch_warnings(action="ignore"):
        threading.setprofile(note)
        sys.setprofile(note)
        try:
            fastwc.count(path, min_count=10**9, **options)  # The result has no rows to make.
        finally:
            sys.setprofile(None)
            threading.setprofile(None)
    return count


def calls_per_record(paths, sizes, options):
    """A first run also imports and compiles, so the longer input goes first, and maybe twice."""
    for _ in range(2):
        more, fewer = calls(paths[1], options), calls(paths[0], options)
        if (share := (more - fewer) / (sizes[1] - sizes[0])) < 0.9:
            break
    return share


@pytest.fixture(scope="module")
def text_files(tmp_path_factory):
    @cache
    def write(format):
        name, around, line, *_ = FORMATS[format]
        lines = [line(n) + "\n" for n in range(SIZES[1])]
        paths = [tmp_path_factory.mktemp(format) / name for _ in SIZES]
        for path, size in zip(paths, SIZES, strict=True):
            path.write_text(around % "".join(lines[:size]))
        return paths

    return write


def write_tables(folder, table, format):
    paths = [folder / f"{size}.{format}" for size in TABLE_SIZES]
    for path, size in zip(paths, TABLE_SIZES, strict=True):
        if format == "parquet":
            parquet.write_table(table.slice(0, size), path)
        else:
            with pa.ipc.new_file(path, table.schema) as writer:
                writer.write_table(table.slice(0, size))
    return paths


@pytest.fixture(scope="module", params=["parquet", *sweep("arrow")])
def table_files(request, tmp_path_factory):
    columns = COLUMNS | LISTS | {"tags": ("text", lambda n: [f"t{n}", None])}
    table = pa.Table.from_pylist([record(n, columns) for n in range(TABLE_SIZES[1])])
    return write_tables(tmp_path_factory.mktemp("tables"), table, request.param)


needs_pcre2 = pytest.mark.skipif(not pcre2_version(), reason="every pattern is left to re")


@needs_pcre2
@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("format", [*EACH_PARSER, *sweep(*sorted({*FORMATS} - {*EACH_PARSER}))])
def test_formats_of_text(text_files, format, step):
    *_, columns, options = FORMATS[format]
    for job in jobs(step, columns):
        assert calls_per_record(text_files(format), SIZES, job | options) < 0.9, job


@needs_pcre2
@pytest.mark.parametrize("step", STEPS)
def test_tables(table_files, step, monkeypatch):
    # A batch of so many columns takes thousands of calls, so both sizes get as many batches.
    monkeypatch.setattr("fastwc.inputs.records.arrow.tables._BATCH_BYTES", 1 << 25)
    monkeypatch.setattr("fastwc.inputs.records.arrow.tables._MOST_ROWS", 1 << 16)
    for job in jobs(step, NESTED):
        assert calls_per_record(table_files, TABLE_SIZES, job) < 0.9, job


def stored(numbers, kind):
    return pa.array(numbers, f"int{kind.bit_width}").view(kind)


def of_bytes(numbers, kind):
    words = np.zeros((len(numbers), kind.bit_width // 64), np.int64)
    words[:, 0] = numbers
    return pa.Array.from_buffers(kind, len(numbers), [None, pa.py_buffer(words)])


def as_strings(numbers):
    return pa.array(numbers).cast(pa.string())


def union(n):
    members = [pa.array(n), as_strings(n), pa.array(n / 2), pa.array(n % 2 == 0)]
    return pa.UnionArray.from_sparse(pa.array(n % 4, pa.int8()), members)


# Each of Arrow's types has its kind, and makes an array of some numbers.
TYPES = {
    "null": ("text", lambda n: pa.nulls(len(n))),
    "bool": ("text", lambda n: pa.array(n % 2 == 0)),
    "bool8": ("text", lambda n: pa.bool8().wrap_array(pa.array(n % 2, pa.int8()))),
    "int8": ("number", lambda n: pa.array(n % 100, pa.int8())),
    "uint64": ("number", lambda n: pa.array(n, pa.uint64())),
    "float16": ("number", lambda n: pa.array((n / 8).astype(np.float16))),
    "float32": ("number", lambda n: pa.array(n / 7, pa.float32())),
    "decimal": ("number", lambda n: of_bytes(n, pa.decimal128(12, 2))),
    "small decimal": ("number", lambda n: of_bytes(n, pa.decimal256(40, 15))),
    "round decimal": ("number", lambda n: of_bytes(n, pa.decimal128(9, -3))),
    "large string": ("text", lambda n: as_strings(n).cast(pa.large_string())),
    "string view": ("text", lambda n: as_strings(n).cast(pa.string_view())),
    "binary": ("text", lambda n: as_strings(n).cast(pa.binary())),
    "fixed binary": ("text", lambda n: as_strings(n + 10**6).cast(pa.binary(7))),
    "uuid": ("text", lambda n: pa.uuid().wrap_array(of_bytes(n, pa.binary(16)))),
    "dictionary": ("text", lambda n: as_strings(n).dictionary_encode()),
    "runs": ("number", lambda n: pa.RunEndEncodedArray.from_arrays(n + 1, n)),
    "date32": ("time", lambda n: stored(n, pa.date32())),
    "date64": ("time", lambda n: stored(n * 86_400_000, pa.date64())),
    "timestamp": ("time", lambda n: stored(n * 1001, pa.timestamp("ns"))),
    "far timestamp": ("text", lambda n: stored(n + 10**12, pa.timestamp("s"))),
    "zoned": ("time", lambda n: stored(n + 1_743_270_000, pa.timestamp("s", "Europe/Paris"))),
    "time": ("text", lambda n: stored(n * 1001, pa.time64("us"))),
    "duration": ("duration", lambda n: stored(n - 9, pa.duration("ms"))),
    "interval": ("text", lambda n: of_bytes(n, pa.month_day_nano_interval())),
    "union": ("text", union),
    "list": ("number", lambda n: pa.ListArray.from_arrays(np.arange(len(n) + 1), n / 3)),
    "fixed list": ("text", lambda n: pa.FixedSizeListArray.from_arrays(as_strings(n), 1)),
}


@needs_pcre2
@pytest.mark.parametrize("name", TYPES)
def test_types_of_arrow(tmp_path, name):
    kind, make = TYPES[name]
    numbers = np.arange(TABLE_SIZES[1])
    table = pa.table({"key": as_strings(numbers % 5), "c": make(numbers)})
    paths = write_tables(tmp_path, table, "arrow")
    for step in ("values", "order", "match", "sum", "buckets"):
        columns = {"text": ["key", "c"]} if kind == "text" else {"text": ["key"], kind: ["c"]}
        for job in jobs(step, columns):
            assert calls_per_record(paths, TABLE_SIZES, job) < 0.9, job


def test_a_pattern_that_is_left_to_re_is_seen_to_grow(text_files, table_files):
    job = {"field": "word", "where": r"word ~ (\w)\1"}
    assert calls_per_record(table_files, TABLE_SIZES, job) > 1
    assert calls_per_record(text_files("csv"), SIZES, job) > 1
