"""Regular expressions in whole counts."""

import re
import signal
import subprocess
import sys
from collections import Counter

import pytest
from routes import ignoring_warnings
from servers import need
from wordcount import COMMAND

import fastwc
from fastwc.regex import pcre2_version

LOG = "".join(
    f"Mar {n} gate[{n}]: {'Failed' if n % 3 else 'ok'} é{n % 7}x  {n}\n" for n in range(900)
)
ENDLESS_LINE = "a" * 80 + "!\n"


@pytest.mark.parametrize("how", [{}, {"workers": 2, "chunk_size": 4000}])
@pytest.mark.parametrize(
    "options",
    [
        {"grep": [r"\d\]", "(?i)FAILED|none"], "exclude_lines": r"(\d)\1"},
        {"pattern": r"(\w+)\[(\d)", "group": "2,1"},
        {"pattern": r"\w\w+", "group": "0,0", "lower": True},
        {"pattern": r"[a-z]+", "ngram": 2},
        {"pattern": r"\w+", "replace": (r"\d+", "")},
        {"field": "4-", "replace": [(r"\d+", "N"), (r"(?P<a>é)N", r"\g<a>\1")], "lower": True},
        {"tokens": "lines", "replace": (r"^Mar \d+|\d+$", ""), "min_length": 22},
        {"tokens": "words", "replace": (r"\d+", "N-N"), "lower": True, "stop_words": ["ok"]},
        {"tokens": "graphemes", "replace": (r"\d", "")},
        {"replace": (r"\d+", "N"), "ngram": 2},
        {"replace": (r"\d*", "N")},
    ],
    ids=str,
)
def test_native_patterns_count_as_re_does(write, options, how):
    path = write(LOG)
    expected = fastwc.count(path, kernel="python", **options)
    assert fastwc.count(path, **options, **how).most_common() == expected.most_common() != []


def test_a_group_may_be_named_twice(write):
    assert fastwc.top(write("elm"), pattern="e.", group="0,0") == [("el el", 1)]


def test_verbose_names_the_route_of_each_pattern(write, told):
    fastwc.count(write(LOG), grep="ok|Failed", exclude_lines=r"(\d)\1x", pattern=r"\d+")
    assert {
        "--grep 'ok|Failed': a search for 2 phrases",
        r"--exclude-lines '(\d)\1x': Python's re, because it has a back reference; "
        "lines are screened by a search for one phrase",
        r"--pattern '\d+': the kernel, as runs of one class",
    } <= set(told().splitlines())


@pytest.mark.parametrize(
    ("options", "first"),
    [
        ({"pattern": "[a-z]+"}, ("ar", 900)),
        ({"field": "3-4", "replace": (r"\d+", "N")}, ("gate[N]: Failed", 600)),
    ],
)
def test_the_sieve_serves_patterns_and_replaced_fields(write, told, options, first):
    assert fastwc.top(write(LOG), k=1, workers=2, **options) == [first]
    assert "proved exact" in told()


@ignoring_warnings
def test_more_text_is_counted_in_the_caller_when_patterns_are_native(write, told):
    path = write(LOG * 60)
    fastwc.count(path, pattern=r"\d+")
    assert "in this process" in told()
    fastwc.count(path, pattern=r"(x)\1")
    assert "in this process" not in told()


def test_a_plain_count_imports_none_of_this(write, run):
    script = "import fastwc, sys; fastwc.top(sys.argv[1]); print(*sys.modules)"
    modules = run(write(LOG), command=[sys.executable, "-c", script]).output()
    assert b"_fastwc.cut.scan" in modules and b"fastwc.regex" not in modules


@pytest.mark.parametrize("ending", [b"\n", b""])
def test_a_line_of_60_mib_stays_within_the_memory(write, run, ending):
    script = """if True:
        import resource, subprocess, sys
        subprocess.run(sys.argv[1:], check=True)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        print(peak if sys.platform == "darwin" else peak * 1024)"""
    path = write("élm oak, ".encode() * (6 << 20) + ending)
    command = [sys.executable, "-c", script, *COMMAND]
    ended = run("count", path, "--pattern", r"\w+", "--memory", "200MB", command=command)
    *rows, peak = ended.output().decode().splitlines()
    assert rows == ["6291456\toak", "6291456\télm"]
    assert int(peak) < 200_000_000


def test_the_version_says_if_pcre2_is_missing(run):
    script = (
        "import sys; sys.modules['_fastwc.regex.pcre2'] = None; "
        "from fastwc.cli import main; main(['--version'])"
    )
    told = run(command=[sys.executable, "-c", script]).output()
    assert told.endswith(b"regular expressions: Python's re; fastwc was built without PCRE2\n")


@pytest.mark.parametrize("how", [[], ["--workers", "2"]])
@pytest.mark.parametrize("pattern", ["(a|aa)+$", "(a*)*[bc]"])
def test_endless_backtracking_is_named_and_can_be_interrupted(write, pattern, how):
    need(pcre2_version(), "PCRE2")
    command = [*COMMAND, "top", write(ENDLESS_LINE), "--pattern", pattern, *how]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr.readline().startswith(f"fastwc: warning: the pattern '{pattern}'")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
            assert process.stderr.read() == ""
        finally:
            process.kill()


def test_pcre2_is_interrupted_when_no_one_attempt_is_too_long(write, run):
    """Each place in this line costs PCRE2 under its limit, and all of them many minutes."""
    need(pcre2_version(), "PCRE2")
    script = """if True:
        import fastwc, signal, sys
        signal.signal(signal.SIGVTALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_VIRTUAL, 1)
        fastwc.count(sys.argv[1], pattern=r"(?:ab){1,2000}?\\d")"""
    ending = run(write("ab" * 6_000_000), command=[sys.executable, "-c", script])
    assert re.search(r"pcre2\.pyx.*\nKeyboardInterrupt\n$", ending.err)


def test_a_warning_from_workers_reaches_each_call_once(write):
    need(pcre2_version(), "PCRE2")
    path = write(("a" * 29 + "!7\n") * 2)
    for _ in range(2):
        with pytest.warns(fastwc.FastwcWarning, match="backtracks heavily") as caught:
            counts = fastwc.count(path, pattern=r"(?:a|aa)+$|\d+", workers=2, chunk_size=32)
        assert (counts, len(caught)) == (Counter({"7": 2}), 1)
