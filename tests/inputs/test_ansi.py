"""`--strip-ansi`: coloured input counts as the same input without its colours."""

import json
import warnings
from random import Random

import pyarrow as pa
import pyarrow.parquet
import pytest
from routes import both_paths

import fastwc
from fastwc._ext.formats import ansi as native
from fastwc.inputs import ansi

RED, RESET = "\x1b[1;31m", "\x1b(B\x1b[m"
LINK = "\x1b]8;;file:///a b\x1b\\"
TEXT = f"{RED}ERR{RESET}OR a\x1b]0;a title\x07\r\x1b[2K\nERROR {LINK}b\x1b[2 q\nx\x1b\n\x1b]y\n\x07"
PLAIN = "ERROR a\r\r\nERROR b\nx\ny\n\x07"


@both_paths
@pytest.mark.parametrize(
    "options", [{}, {"field": 1}, {"grep": "^ERROR", "ngram": 2}, {"where": "1=ERROR"}], ids=str
)
def test_at_every_chunk_size(count_small, write, kernel, options):
    expected, path = fastwc.count(write(PLAIN.encode()), **options), write(TEXT.encode())
    assert expected
    for size in range(1, len(TEXT), 3):
        counts = count_small(path, strip_ansi=True, chunk_size=size, kernel=kernel, **options)
        assert counts == expected and counts.stats()["lines"] == 6


@both_paths
def test_texts(kernel):
    counts = fastwc.count_texts([TEXT], strip_ansi=True, kernel=kernel)
    assert counts == fastwc.count_texts([PLAIN])


def test_both_paths_agree_on_broken_sequences():
    random = Random(1)
    pieces = [b"\x1b"] * 6 + [bytes([byte]) for byte in b"[[]P_\\\x07\r\n 1;m(a\x7f\xff"]
    for _ in range(5000):
        text = b"".join(random.choices(pieces, k=random.randint(0, 12)))
        assert native.strip_lines(text) == ansi.strip_lines(text), text


@both_paths
@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.jsonl", json.dumps({"level": [f"{RED}error{RESET}"], "n": 1}), {}),
        ("a.json", json.dumps([{"level": f"{RED}error", "n": 1}], indent=1), {}),
        ("from-jq", f'{RED}{{{RED}"level"{RESET}:"error","n":{RED}1}}{RESET}', {}),
        ("a.log", f"{RED}level{RESET}=error n=1", {"records": "logfmt"}),
        ("a.csv", f'level,n\n"{RED}error\x1b",1', {}),
        ("a.log", f"{RED}error{RESET} 1", {"parse": r"^(?P<level>\w+) (?P<n>\d)"}),
    ],
)
def test_records(write, kernel, name, content, options):
    path, where = write(content.encode(), name), ["level=error", "n=1"]
    found = fastwc.count(
        path, field="level[:3]", by="level", where=where, strip_ansi=True, kernel=kernel, **options
    )
    assert found == [("error", "err", 1)]


@both_paths
def test_tables(tmp_path, kernel):
    pyarrow.parquet.write_table(pa.table({"t": [f"{RED}a b", None, "a"]}), tmp_path / "a.parquet")
    counts = fastwc.count(tmp_path / "a.parquet", column="t", strip_ansi=True, kernel=kernel)
    assert counts == {"a": 2, "b": 1}


@pytest.mark.parametrize(
    ("content", "field"),
    [(f"{RED}ERROR{RESET} a\nERROR b\n", 1), ('{"t":"\\u001b[1mERROR"}\n{"t":"ERROR"}\n', "t")],
)
def test_without_it_a_warning_names_it(write, content, field):
    path = write(content.encode())
    with pytest.warns(fastwc.FastwcWarning, match="strip_ansi"):
        assert len(fastwc.count(path, field=field)) == 2
    with warnings.catch_warnings(action="error"):
        assert fastwc.count(path, field=field, strip_ansi=True) == {"ERROR": 2}
