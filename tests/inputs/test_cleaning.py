"""Escape sequences, and padding before a line, count as a person sees them: not at all."""

import gzip
import json
from random import Random

import pyarrow as pa
import pyarrow.parquet
import pytest
from routes import both_paths, on_routes

import fastwc
from _fastwc.formats import cleaning as native
from fastwc.inputs.read import cleaning

RED, RESET = "\x1b[1;31m", "\x1b(B\x1b[m"
LINK = "\x1b]8;;file:///a b\x1b\\"
TEXT = f"{RED}ERR{RESET}OR a\x1b]0;a title\x07\r\x1b[2K\nERROR {LINK}b\x1b[2 q\nx\x1b\n\x1b]y\n\x07"
PLAIN = "ERROR a\r\r\nERROR b\nx\ny\n\x07"


@both_paths
@pytest.mark.parametrize(
    "options", [{}, {"field": 1}, {"grep": "^ERROR", "ngram": 2}, {"where": "1=ERROR"}], ids=str
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_at_every_chunk_size(count_small, write, kernel, options, pack):
    expected, path = fastwc.count(write(PLAIN.encode()), **options), write(pack(TEXT.encode()))
    assert expected
    for size in range(1, len(TEXT), 3):
        counts = count_small(path, chunk_size=size, kernel=kernel, **options)
        assert counts == expected and counts.stats()["lines"] == 6


@both_paths
def test_texts(kernel):
    counts = fastwc.count_texts([TEXT], kernel=kernel)
    assert counts == fastwc.count_texts([PLAIN])


def test_both_paths_agree_on_broken_sequences():
    random = Random(1)
    pieces = [b"\x1b"] * 6 + [bytes([byte]) for byte in b"[[]P_\\\x07\r\n 1;m(a\x7f\xff\0"]
    pieces += [b"\xef\xbb\xbf", b"\xef\xbb", b"   ", b"1" * 1023, b" a" * 2047]
    for _ in range(5000):
        text = b"".join(random.choices(pieces, k=random.randint(0, 12)))
        assert native.strip_lines(text) == cleaning.strip_lines(text), text
        for starts in (False, True):
            assert native.drop_padding(text, starts) == cleaning.drop_padding(text, starts), text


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
    found = fastwc.count(path, field="level[:3]", by="level", where=where, kernel=kernel, **options)
    assert found == [("error", "err", 1)]


@both_paths
def test_tables(tmp_path, kernel):
    pyarrow.parquet.write_table(pa.table({"t": [f"{RED}a b", None, "a"]}), tmp_path / "a.parquet")
    counts = fastwc.count(tmp_path / "a.parquet", column="t", kernel=kernel)
    assert counts == {"a": 2, "b": 1}


@pytest.mark.parametrize(
    ("content", "field"),
    [(f"{RED}ERROR{RESET} a\nERROR b\n", 1), ('{"t":"\\u001b[1mERROR"}\n{"t":"ERROR"}\n', "t")],
)
def test_they_can_be_kept(write, content, field):
    path = write(content.encode())
    assert len(fastwc.count(path, field=field, strip_ansi=False)) == 2
    assert fastwc.count(path, field=field) == {"ERROR": 2}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("run", [{}, {"chunk_size": 70_001}, {"workers": 2}], ids=str)
def test_a_title_is_never_cut_in_a_line_of_any_length(write, pack, run):
    title = "\x1b]0;" + "no words " * 400 + "\x07"
    path = write(pack((f"elm {title}oak " * 600).encode()))
    assert fastwc.count(path, **run) == {"elm": 600, "oak": 600}


def test_colours_may_begin_anywhere(write):
    path = write("elm\n" * 100_000 + "\x1b[32mthe\x1b[0m")
    assert fastwc.count(path, tokens="words") == {"elm": 100_000, "the": 1}


@both_paths
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("start", ["", "\0" * 9, "\ufeff\ufeff", "\ufeff\0"], ids=repr)
def test_padding_goes_only_at_the_start_of_a_line(count_small, write, kernel, pack, start):
    path = write(pack(f"{start}elm \ufeffa\n\ufeffelm\r\0\n\0\0\ufeffelm".encode()))
    for size in (None, 1, 2, 3, 5, 8):
        counts = count_small(path, chunk_size=size, kernel=kernel)
        assert counts == {"elm": 3, "\ufeffa": 1} and counts.stats()["lines"] == 4


def test_a_truncated_log_may_start_with_more_nuls_than_a_token_can_hold(tmp_path):
    with open(tmp_path / "a.log", "wb") as log:
        log.seek(80 << 20)
        log.write(b"INFO a\nINFO b\n")
    assert fastwc.count(tmp_path / "a.log", field=1) == {"INFO": 2}


@on_routes("direct", "inline")
def test_tables_that_were_joined_by_cat(write, route):
    path = write("\ufefftree,n\nelm,1\n" * 20, "all.csv")
    assert fastwc.count(path, field="tree", **route) == {"elm": 20}


def test_utf_8_by_name_keeps_marks_and_nuls(write):
    path = write("\ufeffelm\n\ufeffelm\n\0elm")
    assert fastwc.count(path, encoding="utf-8") == {"elm": 1, "\ufeffelm": 1, "\0elm": 1}
