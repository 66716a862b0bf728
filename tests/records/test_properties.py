"""Records are what DuckDB and Python say, wherever the text is cut."""

import csv
import gzip
import io
import json
import operator
from collections import Counter
from decimal import Decimal
from itertools import chain
from random import Random

import duckdb
import oracle
import pytest
from routes import KERNELS, ignoring_warnings, sweep, swept_kernels

import fastwc
from fastwc.inputs.records.csv.grammar import CsvGrammar
from fastwc.inputs.records.csv.row_ends import Dialect, RowCuts, has_odd_run
from fastwc.inputs.records.rejections import InvalidRecord, RecordTooLong

pytestmark = ignoring_warnings

PIECES = ["elm", "é", " ", ",", ";", "\t", "§", "©", '"', '""', "\\", "\n", "\r\n", "\r", "7"]
DIALECTS = [Dialect(b",", 2), Dialect(b",", 1), Dialect(b" ", 2), Dialect("§".encode())]
DIALECTS += [Dialect(b",", 2, has_comments=True)]
DIALECTS += [Dialect(b",", 2, "backslash"), Dialect(b"\t", 2), Dialect(b"\t", 2, "none")]
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def any_text(random):
    """It has no outer spaces, which few writers of CSV put in quotes."""
    return "".join(random.choices(PIECES, k=random.randint(0, 4))).strip(" ")


def any_number(random):
    def digits():
        return "".join(random.choices("00159", k=random.choice([1, 1, 2, 19, 25])))

    fraction = random.choice(["", f".{digits()}"])
    exponent = random.choice(["", "", f"e{random.randint(-25, 25)}"])
    return random.choice(["", "", "-", "+"]) + digits() + fraction + exponent


def csv_of(random, rows):
    text, delimiter = io.StringIO(), random.choice(",;\t§")
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([["a", "b", "c"], *rows])
    return text.getvalue(), delimiter


@pytest.mark.parametrize("seed", range(8))
def test_csv_is_what_python_wrote_at_every_chunk_size(count_small, write, seed):
    random = Random(seed)
    rows = [[any_text(random) for _ in "abc"] for _ in range(4)]
    (text, delimiter), column = csv_of(random, rows), random.randrange(3)
    expected = Counter(row[column] for row in rows if "".join(row).strip(" "))
    paths = [write(text, "a.csv"), write(gzip.compress(text.encode()), "a.csv.gz")]
    for size in range(1, len(text.encode()) + 1):
        run = {"chunk_size": size, "kernel": KERNELS[(size + seed) % len(KERNELS)]}
        counts = count_small(paths, field="abc"[column], delimiter=delimiter, **run)
        assert counts == expected + expected, (text, run)


@swept_kernels
def test_larger_csv_is_what_python_wrote(count_small, write, kernel):
    for random in map(Random, range(12)):
        rows = [[any_text(random) for _ in "abc"] for _ in range(1500)]
        text, delimiter = csv_of(random, rows)
        run = {"chunk_size": random.randint(5000, 40_000), "kernel": kernel, "quoted": True}
        counts = count_small(write(text, "a.csv"), field="b", delimiter=delimiter, **run)
        assert counts == Counter(row[1] for row in rows if "".join(row).strip(" "))


def rows_in(grammar, blocks):
    """Return the text of the rows, up to one after which the next cannot be found."""
    rows = []
    for block in blocks:
        for start, end in grammar.spans(block):
            try:
                grammar.rows(block[start:end])
            except RecordTooLong:
                return [*rows, None]
            except InvalidRecord:
                pass
            rows.append(block[start:end])
    return rows


@pytest.mark.parametrize("limit", [12, *sweep(1000)])
@pytest.mark.parametrize("dialect", DIALECTS, ids=str)
def test_cuts_change_no_row_even_in_text_that_is_no_valid_csv(monkeypatch, dialect, limit):
    for name, size in [("LONGEST_ROW", limit), ("REACH", 5), ("_FIRST_STEP", 1)]:
        monkeypatch.setattr(f"fastwc.inputs.records.csv.row_ends.{name}", size)
    monkeypatch.setattr("fastwc.inputs.records.csv.row_ends._LARGEST_STEP", 4)
    monkeypatch.setattr("fastwc.inputs.records.csv.grammar.LONGEST_ROW", limit)
    grammar, cuts = CsvGrammar(dialect), RowCuts(dialect, has_odd_run)
    pieces = [*[b'"', b"\n", dialect.delimiter] * 3, b" ", b"\\", b"#", b"\r\n", "\ufeff".encode()]
    for random in map(Random, range(300)):
        data = b"".join(random.choices(pieces, k=24)) + b"\n"
        lines = data.splitlines(keepends=True)
        if max(map(len, lines)) > limit - 5:
            continue
        expected = rows_in(grammar, [data])
        assert rows_in(grammar, cuts.whole_rows(lines)) == expected, data
        edges = [cuts.edge(lambda a, b, d=data: d[a:b], at, len(data)) for at in range(len(data))]
        assert edges == sorted(edges), data
        for edge in set(edges):
            parts = [cuts.whole_rows(part.splitlines(True)) for part in (data[:edge], data[edge:])]
            assert rows_in(grammar, chain(*parts)) == expected, (data, edge)


def any_value(random):
    scalar = random.choice([any_text(random), any_text(random), None, True, -12, 2.5, 1e30])
    return random.choice([scalar, scalar, [scalar, [any_text(random)]], []])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("shape", ["lines", "array", "indented"])
def test_json_is_what_python_wrote_at_every_chunk_size(count_small, write, seed, shape):
    random = Random(seed)
    inner = [{"b": any_value(random), any_text(random): {}} for _ in range(3)]
    records = [{"a": inner[0]}, {"a": inner[1:]}, {"a.b": any_value(random), "a": inner[0]}]
    style = {"ensure_ascii": seed % 2 == 0, "indent": None if shape == "lines" else 1}
    listed = [records] if shape == "array" else records
    text = "\n".join(json.dumps(record, **style) for record in listed).encode()
    parsed = oracle.parse_record(json.dumps(records))
    expected = Counter(oracle.values(parsed, "a.b"))
    path = write(text if shape == "lines" else gzip.compress(text))
    for size in range(1 + seed, len(text) + 1, 6):  # The seeds share the sizes.
        run = {"chunk_size": size, "kernel": random.choice(KERNELS)}
        assert count_small(path, field="a.b", **run) == expected, (text, run)


@swept_kernels
@pytest.mark.parametrize("symbol", COMPARISONS)
def test_numbers_compare_as_decimals_do(write, kernel, symbol):
    random = Random(symbol)
    numbers = [any_number(random) for _ in range(400)]
    path = write("\n".join([*numbers, "1,5", "NaN", "-", "1e", "0x10", "1_0", "٣"]))
    for bound in random.sample(numbers, 15):
        expected = [n for n in numbers if COMPARISONS[symbol](Decimal(n), Decimal(bound))]
        counts = fastwc.count(path, field=1, where=f"1 {symbol} {bound}", kernel=kernel)
        assert counts == Counter(expected), bound


@pytest.fixture(scope="module")
def events():
    random, connection = Random(1), duckdb.connect()
    connection.sql("CREATE TABLE events (path TEXT, status INT, ms DECIMAL(9, 2), note TEXT)")
    rows = [
        (f"/{any_text(random)}", random.choice([200, 404, 500, None]), n % 97 / 4, any_text(random))
        for n in range(300)
    ]
    connection.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)
    return connection


@swept_kernels
@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("a.csv", "FORMAT csv"),
        ("a.tsv", "FORMAT csv, DELIMITER '\t'"),
        ("a.jsonl", "FORMAT json"),
        ("a.json", "FORMAT json, ARRAY true"),
        ("a.parquet", "FORMAT parquet"),
    ],
)
def test_filters_give_what_duckdb_gives(count_small, events, tmp_path, kernel, name, how):
    events.sql(f"COPY events TO '{tmp_path / name}' ({how})")
    queries = [
        ("path", ["status >= 400"], "path", "status >= 400"),
        ("path[1:3]", ["status != 200"], "substr(path, 2, 2)", "status IS DISTINCT FROM 200"),
        ("path", ["ms < 7.25", "note ~ elm|7"], "path", "ms < 7.25 AND note ~ '(?s).*(elm|7).*'"),
        ("note", ["path > /e", "status = 404"], "note", "path > '/e' AND status = 404"),
    ]
    for size, (field, where, key, condition) in zip([700, 1500, 4000, 10**6], queries, strict=True):
        query = f"SELECT {key}, count(*) FROM events WHERE {condition} GROUP BY ALL"
        run = {"kernel": kernel, "chunk_size": size}
        counts = count_small(tmp_path / name, field=field, where=where, **run)
        assert counts == dict(events.sql(query).fetchall()) != {}, where
