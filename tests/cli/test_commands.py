import gzip
import json
import os
import pty
import re
import select
import subprocess
import sysconfig
from contextlib import suppress
from pathlib import Path

import pytest
from wordcount import COMMAND

import fastwc
from fastwc.cli import arguments as arguments_of
from fastwc.cli import command_line
from fastwc.options.request import SummaryOptions

TWELVE = " ".join(f"w{n} " * n for n in range(1, 13))


def rows(first, last):
    return b"".join(b"%d\tw%d\n" % (n, n) for n in range(first, last - 1, -1))


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("top10", rows(12, 3)),
        ("top", rows(12, 3)),
        ("top2", rows(12, 11)),
        ("top0", b""),
        ("top -k 3", rows(12, 10)),
        ("top100 --min-count 11", rows(12, 11)),
        ("count", rows(12, 1)),
        ("count - -k 4 --min-count 5 -o -", rows(12, 9)),
        ("stats", b"bytes\t278\nlines\t1\ntokens\t78\ndistinct\t12\nhapaxes\t1\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_commands_read_standard_input_and_print_tsv(run, arguments, expected):
    assert run(*arguments.split(), stdin=TWELVE).output() == expected


def test_the_installed_command_is_the_same_program(run):
    script = Path(sysconfig.get_path("scripts"), "fastwc")
    assert run("top1", stdin=TWELVE, command=[script]).output() == rows(12, 12)


def test_empty_input_gives_nothing_and_succeeds(run, write):
    assert run("top10", write("")).output() == run("count").output() == b""


def test_options_may_stand_among_inputs_and_a_name_may_start_with_a_dash(run, write):
    write("Elm", "a"), write("elm", "c"), write("ELM", "-b")
    assert run("count", "a", "--lower", "c", "--", "-b").output() == b"3\telm\n"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--grep", '" 404 ', "--field", "1"], b"2\t10.0.0.1\n"),
        (["--grep=GET", "--grep=404", "--exclude-lines=/b", "--field=-1"], b"1\t12\n"),
        (["--field", "-1", "-k1"], b"1\t12\n"),
        (
            ["--field=2-3", "--quoted", "--replace", r"\d+", "N", "--replace", " /.", ""],
            b"3\tGET N\n",
        ),
        (["--field=2", "--delimiter=.", "--encoding=ascii"], b"3\t0\n"),
        (["--pattern", r"(\w+) /(\w)", "--group=2,1", "--lower"], b"2\ta get\n1\tb get\n"),
        (
            ["--tokens=words", "--ngram=2", "--stop-words=english", "--min-length=3", "-k1"],
            b"2\t10.0.0.1 GET\n",
        ),
    ],
)
def test_flags_reach_the_count(run, arguments, expected):
    log = '10.0.0.1 "GET /a" 404 12\n10.0.0.2 "GET /a" 200 5\n10.0.0.1 "GET /b" 404 7\n'
    assert run("count", *arguments, stdin=log).output() == expected


def test_a_vocabulary_is_built_from_shards_in_one_command(run, write, tmp_path):
    shard = json.dumps({"text": "The elm, the oak."}).encode() + b"\n"
    write(shard * 2, "shards/0.jsonl"), write(gzip.compress(shard), "shards/1.jsonl.gz")
    flags = "--column text --tokens words --lower --min-count 5 -o vocab.parquet"
    assert run("count", "shards/", *flags.split()).output() == b""
    assert fastwc.load(tmp_path / "vocab.parquet") == {"the": 6}


def test_every_option_has_the_same_name_in_python():
    flags = {
        flag for action in arguments_of.build("count")._actions for flag in action.option_strings
    }
    only_here = {
        "--force",
        "-h",
        "--help",
        "-k",
        "-v",
        "-o",
        "--output",
        "--format",
        "--plot",
        "--no-header",
        "--no-quoted",
        "--no-strip-ansi",
        "--no-progress",
    }
    names = SummaryOptions.__annotations__
    assert flags - only_here == {f"--{name.replace('_', '-')}" for name in names}


def test_output_is_the_same_bytes_in_any_locale(run):
    environment = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    data = "山 山 é ".encode() + b"\xff"
    expected = "2\t山\n1\té\n".encode() + b"1\t\xff\n"
    for options in ([], ["--grep=山"]):
        ending = run("count", "--encoding=utf-8", *options, stdin=data, env=environment)
        assert ending.output() == expected


def test_format_beats_the_extension(run, tmp_path):
    run("count", "-o", "a.csv", "--format", "vocab", stdin="elm").output()
    assert (tmp_path / "a.csv").read_bytes() == b"elm 1\n"


def test_stats_have_the_formats_too(run):
    assert run("stats", "--format=csv", stdin="elm").output().startswith(b"name,value\nbytes,3\n")
    records = run("stats", "--format=jsonl", stdin="elm").output().splitlines()
    assert json.loads(records[-1]) == {"name": "hapaxes", "value": 1}


def on_terminal(run, stream, *arguments):
    """Return how a command ended, and what it wrote to one stream, which is a terminal."""
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen:
        with open(theirs, "wb") as terminal:
            ending = run(*arguments, stdin="elm oak elm \x1b[2J", **{stream: terminal})
        shown = b""
        with suppress(OSError):  # This is how a terminal with no writer ends.
            while piece := screen.read(4096):
                shown += piece
    return ending, shown.decode()


def test_a_command_that_would_wait_for_the_keyboard_says_so(monkeypatch, capfd):
    ours, theirs = pty.openpty()
    with open(ours, "rb"), open(theirs) as keyboard:
        monkeypatch.setattr("sys.stdin", keyboard)
        command_line.parse(["top10", "a.txt"])
        assert capfd.readouterr().err == ""
        command_line.parse(["top10"])
    assert capfd.readouterr().err == "fastwc: reading from the keyboard; end with Ctrl-D\n"


def test_a_terminal_gets_a_table(run):
    ending, shown = on_terminal(run, "stdout", "top10", "--no-strip-ansi")
    assert ending.status == 0 and "\x1b" not in shown
    assert [line.split()[:4] for line in shown.splitlines()[:3]] == [
        ["rank", "token", "count", "share"],
        ["1", "elm", "2", "50.00%"],
        ["2", r"\x1b[2J", "1", "25.00%"],
    ]


def test_the_bar_goes_to_standard_error_and_is_wiped():
    """Input that comes slowly keeps the job going until the bar has been drawn."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "count", "--progress", "--workers=1"], **pipes) as process:
        process.stdin.write(b"elm\n" * 270_000)  # A job starts once the first MiB has come.
        process.stdin.flush()
        assert select.select([process.stderr], [], [], 60)[0]
        out, shown = process.communicate(b"elm")
    assert out == b"270001\telm\n"
    assert re.fullmatch(rb"(?=\rmap )((\r(map|reduce|sort) [^\r]+)+\r +\r)+", shown)


def test_no_progress_keeps_a_terminal_clear(run):
    ending, shown = on_terminal(
        run, "stderr", "top1", "--no-progress", "--reduces=2", "--strip-ansi"
    )
    assert (ending.out, shown) == (b"2\telm\n", "")


def test_verbose_tells_kernel_tasks_and_times(run, write):
    flags = "-v --kernel portable --workers 2 --chunk-size 4 --reduces 3 --memory 1.5g --temp-dir ."
    status, out, err = run("count", write("elm oak elm "), *flags.split())
    assert (status, out) == (0, b"2\telm\n1\toak\n")
    assert re.search(
        r"(?s)kernel portable, 2 workers.*map: 3 tasks, [\d.]+ s.*reduce: 3 tasks", err
    )


def test_a_closed_pipe_ends_quietly(run, write):
    path = write(" ".join(map(str, range(10**6))))
    piped = ["bash", "-o", "pipefail", "-c", '"$@" | head -1', "bash", *COMMAND]
    assert run("count", path, command=piped).output() == b"1\t0\n"


def test_help_lists_every_command(run):
    listed = re.findall(r"^  (\w+)  +[A-Z]", run("--help").output().decode(), re.MULTILINE)
    assert listed == list(command_line.COMMANDS)
    assert run("top10", "--help").output().startswith(b"usage: fastwc top")


@pytest.mark.parametrize("name", command_line.COMMANDS)
def test_the_help_of_each_command_has_an_example(name):
    assert re.search(rf"examples:\n  fastwc {name}", arguments_of.build(name).format_help())


def test_version_names_the_kernel(run):
    version = re.escape(fastwc.__version__)
    expected = rf"fastwc {version} \(kernel \w+\)\nregular expressions: .*PCRE2.*\n"
    assert re.fullmatch(expected, run("--version").output().decode())
