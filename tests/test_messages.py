"""Messages speak of options as the reader does, give only right hints, and point at the caller."""

import ast
import gzip
import re
import warnings
from pathlib import Path

import pytest

import fastwc
from fastwc.cli.arguments import COMMANDS, build
from fastwc.cli.command_line import parse
from fastwc.errors import UsageError, as_written


@pytest.mark.parametrize(
    ("flag", "meant"),
    [
        ("-i", "--lower"),
        ("--vgrep", "--exclude-lines"),
        ("--stopwords", "--stop-words"),
        ("--min_count", "--min-count"),
        ("--feild", "--field"),
        ("--temp", "--temp-dir"),
        ("--Lower", "--lower"),
        ("--min-df", None),
        ("--max-count", None),
        ("--max-length", None),
        ("--no-lower", None),
        ("--min", None),
        ("-x", None),
    ],
)
def test_a_hint_for_a_flag_is_right_or_absent(flag, meant):
    with pytest.raises(UsageError) as caught:
        parse(["count", flag])
    hint = f"did you mean {meant}?" if meant else "see fastwc count --help"
    assert as_written(caught.value) == f"unknown option '{flag}'; {hint}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lowercase": True}, "unknown option 'lowercase'; did you mean lower?"),
        ({"max_length": 3}, "unknown option 'max_length'"),
        ({"group": 1}, "group= needs pattern="),
        ({"min_length": -1}, "min_length must be a whole number from 0 up, not -1"),
        ({"tokens": "a --lower b"}, "o200k, not 'a --lower b'"),
    ],
)
def test_python_is_told_of_keywords(options, message):
    with pytest.raises(UsageError) as caught:
        fastwc.count_texts([], **options)
    assert str(caught.value).endswith(message)


def test_every_flag_in_a_message_is_marked():
    package, unmarked = Path(fastwc.__file__).parent, []
    of_command = {*package.glob("cli/**/*.py"), package / "options/flags.py"}
    for path in set(package.rglob("*.py")) - of_command:
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in set(nodes) - docstrings:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                flags = re.findall(r"(?<![^\s(])(?:--[a-z][a-z-]*|-k\b|(?<= )--$)", node.value)
                unmarked += [f"{path.name}: {flag}" for flag in flags]
    assert unmarked == ["tars.py: --sparse"]  # That one is tar's own.


def test_python_is_told_the_value_of_every_switch():
    actions = [action for name in COMMANDS for action in build(name)._actions]
    for action in (each for each in actions if each.nargs == 0 and each.dest != "help"):
        for flag in (each for each in action.option_strings if each.startswith("--")):
            value = not flag.startswith("--no-")
            assert str(UsageError(f"give `{flag}`")) == f"give {action.dest}={value}"


def test_only_marked_text_is_respelt():
    error = UsageError("a: --lower b.txt: isn't `--records csv`, or `-k 3` with `--where` 'a'")
    assert str(error) == """a: --lower b.txt: isn't records="csv", or k=3 with where='a'"""


@pytest.mark.parametrize("name", ["notes --draft 2.gz", '5" --lower -k 3.gz'])
def test_a_file_keeps_a_name_that_holds_flags(write, name):
    path = write(gzip.compress(b"elm oak " * 100)[:-9], name)
    with pytest.raises(fastwc.FastwcError) as caught:
        fastwc.count(path)
    assert str(caught.value).startswith(f"{path}: ")


def test_a_file_that_is_named_like_a_flag_keeps_its_name():
    with pytest.raises(FileNotFoundError, match=r"^--lower: No such file"):
        fastwc.count(["--lower"])


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ({"pattern": "[[:digit:]]+"}, r"write \d"),
        ({"grep": "^[^[:digit:]]"}, r"write \d"),
        ({"replace": ("[:digit:]", "N")}, r"write \d"),
        ({"exclude_lines": r"\<elm"}, r"write \b"),
        ({"pattern": r"\p{L}+"}, r"write [^\W\d_]"),
        ({"pattern": "[a-z&&[^b]]"}, "write (?!b)[a-z]"),
        ({"replace": ("(e)lm", "$1")}, r"write \g<1>"),
        ({"replace": ("(?P<e>e)lm", "${e}")}, r"write \g<e>"),
        ({"pattern": r"(elm\n)+oak"}, "write $"),
        ({"grep": "elm\n"}, "write $"),
        ({"replace": (r"-\n", "")}, "write $"),
    ],
)
def test_a_pattern_in_another_tools_spelling_is_refused(options, cure):
    for _ in range(2):  # The second time, `re` has the pattern in its cache.
        with pytest.raises(UsageError, match=re.escape(cure)):
            fastwc.count_texts(["ad] 1", "a]"], **options)


def test_patterns_that_only_look_like_those_work():
    assert fastwc.count_texts(["a<\\<"], pattern=r"[^\n\<]\n?|\\<") == {"a": 1, "\\": 1}
    record = r'{"t": "a\nb"}'
    assert fastwc.count_texts([record], field="t", replace=(r"\n", r"\0441")) == {"a$1b": 1}


@pytest.mark.parametrize(
    ("name", "expected"), [("alpha", "aZ"), ("alnum", "aZ7"), ("punct", "_[~"), ("xdigit", "a7")]
)
def test_the_class_that_is_suggested_works(name, expected):
    with pytest.raises(UsageError) as caught:
        fastwc.count_texts([], pattern=f"[[:{name}:]]")
    suggested = str(caught.value).rpartition(" write ")[2]
    assert "".join(re.findall(suggested, "aZ7_[~ ")) == expected


def test_escaped_brackets_get_no_warning():
    with warnings.catch_warnings(action="error"):
        assert fastwc.count_texts(["[:digit:]"], pattern=r"\[:digit:]") == {"[:digit:]": 1}


def test_a_bracket_in_a_set_gets_no_warning_from_any_worker(run):
    ending = run("count", "--pattern=[[(]", "--workers=2", "--chunk-size=2", stdin="[\n[\n")
    assert ending.output() == b"2\t[\n"
