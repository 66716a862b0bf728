"""`--every`: the exact ranking of a pipe so far."""

import json
import os
import pty
import random
import signal
import subprocess
import threading
from itertools import takewhile

import pytest
from wordcount import COMMAND

import fastwc


@pytest.fixture
def follow(tmp_path):
    """Start `top3 --every` on a pipe that the test writes to."""
    started = []

    def follow(*options, stdout=subprocess.PIPE):
        arguments = ["top3", "--every", "0.05", "--temp-dir", tmp_path, *options]
        pipes = {"stdin": subprocess.PIPE, "stdout": stdout, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([*COMMAND, *arguments], bufsize=0, cwd=tmp_path, **pipes))
        return started[-1]

    yield follow
    for process in started:
        with process:
            process.kill()


def after(process, text):
    """Write some text, and return the next block of the output."""
    process.stdin.write(text)
    block = b"".join(takewhile(bytes.strip, iter(process.stdout.readline, b"")))
    assert block or process.poll() is None, process.stderr.read()
    return block


def test_each_block_is_the_ranking_of_the_whole_lines_so_far(follow, tmp_path):
    process = follow()
    assert after(process, b"elm oak elm\nas") == b"2\telm\n1\toak\n"
    assert after(process, b"h oak oak\nyew") == b"3\toak\n2\telm\n1\tash\n"
    assert process.communicate(b" yew yew yew") == (b"4\tyew\n3\toak\n2\telm\n\n", b"")
    assert (process.returncode, os.listdir(tmp_path)) == (0, [])


def test_ctrl_c_leaves_the_last_block(follow, tmp_path):
    process = follow()
    assert after(process, b"elm\n") == b"1\telm\n"
    process.send_signal(signal.SIGINT)
    assert (process.wait(), process.stdout.read(), process.stderr.read()) == (130, b"", b"")
    assert os.listdir(tmp_path) == []


def test_a_record_that_is_not_yet_whole_is_waited_for(follow):
    process = follow("--records", "csv", "--field", "tree")
    assert after(process, b"tree,note\nelm,low\n") == b"1\telm\n"
    process.stdin.write(b'oak,"tall\n')
    assert b"so far, standard input: line 3" in process.stderr.readline()
    assert after(process, b'old"\n') == b"1\telm\n1\toak\n"


def test_a_record_that_stays_invalid_ends_it(follow):
    process = follow("--records", "jsonl", "--field", "tree")
    process.stdin.write(b'{"tree": "elm"}\nstarting\n')
    assert b"so far" in process.stderr.readline()
    process.stdin.write(b'{"tree": "oak"}\n')
    assert process.wait() == 1 and b"line 2" in process.stderr.read()


def lines_of(kind, rng, count):
    for _ in range(count):
        tree, n = rng.choice(["elm", "Oak", "ash", "yéw", "the"]), rng.randrange(50)
        yield {
            "text": f"{tree} {n % 7} {'-' * 200}\n" if n > 9 else "\n",
            "csv": f'{tree},{n},"{n % 3}\n{"-" * 200}"\n',
            "json": json.dumps({"tree": tree, "n": n, "note": "-" * 200}, indent=1) + "\n",
        }[kind]


@pytest.mark.parametrize("kernel", ["auto", pytest.param("python", marks=pytest.mark.sweep)])
@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("text", "--tokens words --lower --stop-words english --workers 2"),
        ("text", "--only listed.txt --format table --transform builtins:str.lower"),
        ("text", "--ngram 3 --ngram-within document --document file --min-count 2"),
        ("text", "--doc-freq --document paragraph --ngram 1-2 --format table"),
        ("csv", "--field tree --by note[:1] --sum n --stats n --distinct n --memory 200MB"),
        ("json", "--records json --field tree --where n>9 --sort rare"),
    ],
)
@pytest.mark.sweep
def test_a_long_pipe_ends_as_its_file_would(follow, run, write, kernel, kind, options):
    write("elm\noak\n", "listed.txt")
    rng, options = random.Random(1), [*options.split(), "--kernel", kernel]
    text = ("tree,n,note\n" * (kind == "csv") + "".join(lines_of(kind, rng, 7500))).encode()
    process = follow(*options)
    process.stdin.write(text[: (start := len(text) - 60_000)])
    for end in range(start + 10_000, len(text) + 1, 10_000):  # These end in the midst of records.
        after(process, text[end - 10_000 : end])
    out, err = process.communicate()
    expected = run("top3", write(text, "whole"), *options).out
    assert (b"\n\n" + out).endswith(b"\n\n" + expected + b"\n") and process.returncode == 0, err


def test_once_the_head_has_come_no_text_is_kept(follow, tmp_path):
    process, block = follow(), b""
    process.stdin.write(b"elm oak elm\n" * 200_000)
    while not block.startswith(b"400000"):
        block = after(process, b"")
    assert after(process, b"ash\noa") == b"400000\telm\n200000\toak\n1\tash\n"
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_a_rare_token_of_a_large_vocabulary_rises_with_all_its_count(follow):
    process = follow("--format", "table", "--stop-words", "english")

    def rows_after(text, last):
        rows = after(process, text)
        while last not in rows:  # A long text may be shown in parts.
            rows = after(process, b"")
        return [line.split()[1:4] for line in rows.decode().splitlines()[1:]]

    rare = b"".join(b"w%05d w%05d\n" % (n, n) for n in range(49_940))
    rows_after(rare + b"elm " * 50 + b"oak " * 40 + b"the " * 9 + b"ash " * 29 + b"\n", b"ash")
    assert rows_after(b"the ash\n", b"30")[2] == ["ash", "30", "0.03%"]
    assert rows_after(b"w49000 " * 29 + b"\n", b"w49000")[2] == ["w49000", "31", "0.03%"]
    assert rows_after(b"elm " * 99_971 + b"\n", b"100,021")[0] == ["elm", "100,021", "50.01%"]


def test_a_late_fault_has_its_line_in_the_whole_pipe(follow):
    process = follow("--field", "tree")
    process.stdin.write(b'{"tree": "elm"}\n' * 100_000)
    while after(process, b"") != b"100000\telm\n":
        pass
    assert b"line 100001" in process.communicate(b"starting\n")[1] and process.returncode == 1


def timed(second, tree, n=1):
    time = f"2026-03-01T02:{second // 60:02}:{second % 60:02}Z"
    return json.dumps({"time": time, "tree": tree, "n": n}) + "\n"


@pytest.mark.parametrize("head", [1, 20_000])
def test_last_forgets_what_is_older_than_its_span(follow, head):
    process = follow("--field", "tree", "--last", "1m", "--where", "n = 1")
    process.stdin.write((timed(0, "elm") * head).encode())
    while after(process, b"") != b"%d\telm\n" % head:
        pass
    assert after(process, timed(59, "oak").encode()) == b"%d\telm\n1\toak\n" % head
    assert after(process, (timed(60, "oak") + timed(0, "ash")).encode()) == b"2\toak\n"
    assert after(process, timed(119, "yew", n=2).encode()) == b"1\toak\n"


@pytest.mark.parametrize("kernel", ["auto", "python"])
@pytest.mark.parametrize(
    "options",
    [
        {"field": "tree", "only": ["elm", "oak"]},
        {"column": "tree", "lower": True, "stop_words": ["ash"], "sort": "token"},
        {"field": "tree", "by_file": True, "sum": "n", "stats": "n", "distinct": "n"},
        {"per": "1m", "by": "tree", "time": "time"},
    ],
)
def test_last_is_since_the_start_of_the_span(write, kernel, options):
    rng = random.Random(1)
    seconds = [599, *rng.choices(range(600), k=500)]
    lines = (timed(n, rng.choice(["elm", "Elm", "oak", "ash"]), n % 9) for n in seconds)
    path, options = write("".join(lines), "trees.jsonl"), options | {"kernel": kernel}
    found = fastwc.top(path, last="150s", chunk_size=9000, **options)
    expected = fastwc.top(path, since="2026-03-01 02:07:30", **options)
    assert found == expected != fastwc.top(path, **options) and repr(found) == repr(expected)


def test_a_terminal_is_redrawn(follow):
    reading, writing = pty.openpty()
    with open(reading, "rb", buffering=0) as screen, open(writing, "wb"):
        follow(stdout=writing).communicate(b"elm")
        assert screen.read(1000).startswith(b"\x1b[H\x1b[2Jrank")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--every", "0"], "above 0"),
        (["--every", "nan"], "above 0"),
        (["--every", "1", "-o", "top.tsv"], "--every and -o conflict"),
        (["--every", "1", "--checkpoint", "kept"], "--every and --checkpoint conflict"),
        (["--every", "1", "trees.txt"], "needs one pipe"),
        (["--last", "1mo"], "such as 30d"),
        (["--last", "5m", "--examples", "1"], "give --since instead"),
    ],
)
def test_what_cannot_be_followed_is_refused(run, write, options, message):
    write("elm", "trees.txt")
    assert message in run("top3", *options).failure(2)


def test_in_python_each_ranking_is_shown_and_the_last_returned(tmp_path, capsys):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["elm oak elm"], daemon=True).start()
    assert fastwc.top(pipe, 1, every=60) == [("elm", 2)]
    assert "elm" in capsys.readouterr().out
