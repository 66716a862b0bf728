"""The examples in the manual and in `--help` run, in the order in which they stand.

    sh        each command that calls fastwc gives a result, and no warning; others are left out
    console   each command prints what follows it, or if nothing does, is checked as in `sh`
    python    it runs
    pycon     it is a doctest
    a table   a row's command and its Python give the same answer

An example that names a server is only parsed.
"""

import doctest
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from matplotlib import pyplot
from matplotlib.axes import Axes

import fastwc
from fastwc.cli import command_line

ROOT = Path(__file__).parents[2]

EXAMPLE = re.compile(
    r"^```(?P<language>\w+)\n(?P<block>(?s:.*?))^```$"
    r"|^\|.*\| `(?P<command>fastwc .*)` \| `(?P<call>fastwc\..*)` \|$",
    re.MULTILINE,
)
CALLS_FASTWC = re.compile(r"(^|\| )(\S*/bin/)?fastwc ")
COUNTS_ALONE = re.compile(r"fastwc (top\d*|count|stats|phrases) [^|>]*")


def shell(command):
    """Run a command on little text, and return how it ended."""
    command = CALLS_FASTWC.sub(r"\1fastwc ", command.partition(" # ")[0].strip())
    command = re.sub(r"^fastwc bench$", "fastwc bench big.txt", command)
    command = re.sub(r"--vocab-size \d+", "--vocab-size 280", command)
    if made := re.match(r"fastwc generate (\S+)", command):
        Path(made[1]).unlink(missing_ok=True)
        command += " --size 200KB"
    return subprocess.run(["bash", "-c", command], input="", capture_output=True, encoding="utf-8")


def files_here():
    return {(path, path.stat().st_mtime_ns) for path in Path().rglob("*") if path.is_file()}


def check_result(command):
    """A command succeeds with no warning, and prints or writes what the python kernel does."""
    before, ended = files_here(), shell(command)
    told = ended.stderr.replace("warning: no pair was left to merge", "")  # The text is tiny.
    assert ended.returncode == 0 and "warning:" not in told, f"{command}\n{ended.stderr}"
    written = [path for path, _ in files_here() - before if path.stat().st_size]
    assert ended.stdout or written, f"{command} gives no result"
    if ended.stdout and COUNTS_ALONE.fullmatch(command) and "--kernel" not in command:
        plain = shell(f"{command.partition(' # ')[0]} --kernel python")
        assert plain.stdout == ended.stdout, command


def run_commands(block, _names=None):
    for command in filter(CALLS_FASTWC.search, re.split(r"\n| && ", block.replace("\\\n", ""))):
        if "://" in command:
            command_line.parse(shlex.split(command, comments=True)[1:])
        else:
            check_result(command)


def run_console(block, _names):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        if shown:
            ended = shell(command)
            assert ended.stdout + ended.stderr == shown, command
        elif CALLS_FASTWC.search(command):
            check_result(command)
        else:
            assert shell(command).returncode == 0, command


def run_python(block, names):
    code = compile(block, "<example>", "exec")
    if "://" not in block:
        exec(code, names)


def run_doctest(block, names):
    test = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
    assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
    names.update(test.globs)


def run_row(command, call, names):
    ended = shell(command)
    assert (ended.returncode, ended.stderr) == (0, ""), command
    written = re.search(r" (?:--plot|-o) (\S+)$", command)
    by_command = Path(written[1]).read_bytes() if written else ended.stdout
    assert by_command, f"{command} finds nothing"
    if written:
        Path(written[1]).unlink()

    result = eval(call, names)
    if isinstance(result, Axes):
        assert result.has_data()
    elif written:
        assert Path(written[1]).read_bytes() == by_command, command
    else:
        records = result.items() if hasattr(result, "items") else result
        is_sorted_alone = getattr(result, "columns", ()) == ("token", "count")
        if isinstance(result, fastwc.Counts | fastwc.Ranking) or is_sorted_alone:
            records = map(reversed, records)
        assert "".join("\t".join(map(str, r)) + "\n" for r in records) == by_command, command


RUNNERS = {
    "sh": run_commands,
    "bash": run_commands,
    "console": run_console,
    "python": run_python,
    "pycon": run_doctest,
}


PAGES = ["README.md", "docs/guide.md", "docs/reliability.md"] + [
    str(page.relative_to(ROOT))
    for page in sorted(ROOT.glob("docs/reference/*.md"))
    if EXAMPLE.search(page.read_text("utf-8"))
]


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_examples_run(page, samples):
    pyplot.switch_backend("agg")
    examples, names = list(EXAMPLE.finditer((ROOT / page).read_text("utf-8"))), {}
    assert examples
    for example in examples:
        if example["command"]:
            run_row(example["command"], example["call"], names)
        elif example["language"] != "text":
            RUNNERS[example["language"]](example["block"], names)
    pyplot.close("all")


@pytest.mark.parametrize("command", ["", *command_line.COMMANDS])
def test_help_fits_80_columns_and_its_examples_run(command, samples):
    text = shell(f"fastwc {command} --help").stdout
    assert all(len(line) <= 80 and line == line.rstrip() for line in text.splitlines())
    examples = re.findall(r"^  (fastwc .*)", text.partition("\nexamples:\n")[2], re.MULTILINE)
    assert examples
    for example in examples:
        if command == "bench":  # It is slow by nature, and the guide runs it.
            command_line.parse(shlex.split(example)[1:])
        else:
            run_commands(example)
