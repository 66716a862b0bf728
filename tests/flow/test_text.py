"""`flow.text` and `mapreduce`, over files as people save them."""

import gzip
import os
import threading
from collections import Counter

import pytest

import fastwc
from fastwc import flow

LINES = ["élm oak", "", "ash\x0cfir\u2028yew", "  ", "last"]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ("\n".join(LINES).encode(), None),
        (("\r\n".join(LINES) + "\r\n").encode("utf-8-sig"), None),
        (("\r".join(LINES) + "\r").encode(), None),
        (gzip.compress("\n".join(LINES).encode(), mtime=0), None),
        ("\r\n".join(LINES).encode("utf-16"), "utf-16"),
    ],
    ids=["unended", "windows", "old mac", "gzip", "utf-16"],
)
def test_lines_are_the_same_however_the_file_is_saved_or_cut(tmp_path, content, encoding):
    (tmp_path / "file").write_bytes(content)
    lines = flow.text(tmp_path / "file", encoding=encoding)
    for chunk_size in (None, 1, 2, 7):
        assert lines.collect(chunk_size=chunk_size, workers=0) == LINES


def test_files_are_read_in_order(on, tmp_path):
    for name, content in {"a": b"el", "b": b"", "c": gzip.compress(b"m\n\xff\n")}.items():
        (tmp_path / name).write_bytes(content)
    lines = flow.text([tmp_path / "c", tmp_path]).filter(str.isascii)
    assert lines.collect(**on) == ["m", "el"]


@pytest.mark.parametrize("files", [1, 50])
def test_partitions_sets_the_number_of_tasks(tmp_path, files):
    for n in range(files):
        (tmp_path / str(n)).write_text("elm\n" * (300 // files))
    sizes = flow.text(tmp_path, 3).map_partitions(lambda lines: [len(list(lines))])
    found = sizes.collect(workers=0)
    assert (len(found), sum(found)) == (3, 300)


def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=["elm\noak"], daemon=True).start()
    lines = flow.text(tmp_path / "pipe")
    assert lines.union(lines).collect(workers=2) == ["elm", "oak", "elm", "oak"]
    with pytest.raises(fastwc.FastwcError, match="only once"):
        lines.collect(workers=2)


@pytest.fixture
def numbers(tmp_path):
    (tmp_path / "numbers").write_text("".join(f"{n}\n" for n in range(300)))
    return tmp_path / "numbers"


def by_last_digit(line):
    yield int(line[-1]), int(line)


def test_mapreduce_gives_keys_in_order_and_values_in_input_order(on, numbers):
    result = fastwc.mapreduce(numbers, by_last_digit, lambda key, values: values, 4, 3, **on)
    assert list(result) == [(digit, list(range(digit, 300, 10))) for digit in range(10)]


def test_the_combiner_runs_on_each_map_tasks_output(numbers):
    result = fastwc.mapreduce(
        numbers,
        by_last_digit,
        lambda key, values: (len(values), sum(values)),
        maps=4,
        combiner=lambda key, values: sum(values),
    )
    assert list(result) == [(digit, (4, sum(range(digit, 300, 10)))) for digit in range(10)]


def test_mapreduce_writes_sorted_parts_and_their_merge(numbers, tmp_path):
    out = tmp_path / "out"
    result = fastwc.mapreduce(
        numbers,
        lambda line: [(int(line) % 40, 1)],
        lambda _, ones: sum(ones),
        reduces=3,
        output=out,
    )
    expected = sorted(Counter(n % 40 for n in range(300)).items())
    files = {
        file.name: [tuple(map(int, line.split("\t"))) for line in file.read_text().splitlines()]
        for file in out.iterdir()
    }
    assert files.pop("merged") == list(result) == expected
    assert sorted(files) == ["part-00000", "part-00001", "part-00002"]
    assert all(rows and rows == sorted(rows) for rows in files.values())
    assert sorted(row for rows in files.values() for row in rows) == expected


def test_mapreduce_fails_at_the_call_and_writes_nothing(numbers, tmp_path):
    with pytest.raises(ZeroDivisionError, match=r"step reducer\(<lambda>\)"):
        fastwc.mapreduce(numbers, by_last_digit, lambda key, _: 1 / key, 2, output=tmp_path / "out")
    assert os.listdir(tmp_path) == ["numbers"]


def test_a_count_that_needs_characters_refuses_the_stray_bytes_of_a_file(write):
    path = write("CAFÉ elm\n".encode("cp1252"))
    with pytest.raises(fastwc.FastwcError, match=r"not UTF-8 at b'CAF.xc9', and lower="):
        flow.text(path).filter(bool).count_tokens(lower=True)
    assert "café" in flow.text(path, encoding="cp1252").count_tokens(lower=True)
    assert "caf\udcc9" in flow.text(path, encoding="utf-8").count_tokens(lower=True)
