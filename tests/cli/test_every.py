"""`--every`: the exact ranking of a pipe so far."""

import os
import pty
import signal
import subprocess
import threading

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
        started.append(subprocess.Popen([*COMMAND, *arguments], bufsize=0, **pipes))
        return started[-1]

    yield follow
    for process in started:
        with process:
            process.kill()


def after(process, text):
    """Write some text, and return the next block of the output."""
    process.stdin.write(text)
    return b"".join(iter(process.stdout.readline, b"\n"))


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
