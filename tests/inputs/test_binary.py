"""A file that is not text is refused if it is named, and left out of a folder with one line."""

import gzip

import pytest
from routes import both_paths, on_routes

import fastwc
from fastwc.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::fastwc.FastwcWarning")

ELMS = b"elm\n" * 16_383  # It ends four bytes short of 64 KiB.
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1"


@on_routes("direct", "pool")
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("data", [PNG, "elm oak".encode("utf-16-le"), "elm".encode("utf-16-be")])
def test_a_named_one_is_refused(write, data, pack, route):
    path = write(pack(data), "odd")
    with pytest.raises(InputError, match=r"odd: has NUL bytes.*utf-16-le.*skip_binary"):
        fastwc.count(path, **route)
    assert fastwc.count([path, write("ash")], skip_binary=True, **route) == {"ash": 1}
    assert fastwc.count(path, encoding="utf-8", **route).stats()["bytes"] == len(data)


@pytest.mark.parametrize("chunk_size", [None, 9000])
def test_only_the_first_64_kib_are_judged(write, chunk_size):
    with pytest.raises(InputError, match="has NUL bytes"):
        fastwc.count(write(ELMS + b"oak\0"), chunk_size=chunk_size)
    assert fastwc.count(write(ELMS + b"oaks\0"), chunk_size=chunk_size)["oaks\0"] == 1


def test_a_pipe_is_judged_too(run):
    assert run("count", stdin=PNG).failure().startswith("standard input: has NUL bytes")
    assert "pdftotext" in run("count", stdin=b"%PDF-1.4\n1 0 obj").failure()
    assert run("count", "--skip-binary", stdin=PNG).output() == b""


@both_paths
@pytest.mark.parametrize("texts", [1, 40], ids=["few", "bundled"])
@pytest.mark.parametrize("run", [{}, {"chunk_size": 9000}], ids=str)
def test_a_folder_loses_them_with_one_line(write, tmp_path, kernel, texts, run):
    for number in range(texts):
        write("elm", f"in/{number}.txt")
    odd = {"a.png": PNG, "b.pdf": b"%PDF-1.7 obj", "c.gz": gzip.compress(PNG), "d": ELMS + b"x\0"}
    for name, data in odd.items():
        write(data, f"in/{name}")
    with pytest.warns(fastwc.FastwcWarning, match=r"a\.png and 3 more: not text") as told:
        counts = fastwc.count(tmp_path / "in", tokens="words", doc_freq=True, kernel=kernel, **run)
    assert len(told) == 1
    assert counts == {"elm": texts}
    assert (counts.stats()["documents"], counts.stats()["bytes"]) == (texts, 3 * texts)


def test_flows_and_records_leave_them_out_too(write, tmp_path):
    write('{"t": "elm"}', "in/a.jsonl"), write(PNG * 100_000, "in/b.png")
    with pytest.warns(fastwc.FastwcWarning, match=r"b\.png: not text"):
        assert fastwc.count(tmp_path / "in", field="t") == {"elm": 1}
    with pytest.warns(fastwc.FastwcWarning, match=r"b\.png: not text"):
        assert fastwc.flow.text(tmp_path / "in").collect() == ['{"t": "elm"}']
