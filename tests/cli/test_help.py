"""Help, docstrings, the man page and completions all show the options that the parser has."""

import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest
from servers import need

import fastwc
from fastwc.cli import arguments, completions
from fastwc.cli.commands import COMMANDS
from fastwc.options.request import SummaryOptions

# What is typed, and what it is after a Tab, in a folder with `trees.txt` and `shelf/`.
COMPLETED = {
    "gen": "generate",
    "top10 --stop": "top10 --stop-words",
    "top25 tr": "top25 trees.txt",
    "count --workers=2 tr": "count --workers=2 trees.txt",
    "count --replace a b tr": "count --replace a b trees.txt",
    "count --tokens gr": "count --tokens graphemes",
    "count --tokens=gr": "count --tokens=graphemes",
    "count --lower tr": "count --lower trees.txt",
    "count trees.txt -o tr": "count trees.txt -o trees.txt",
    "count --temp-dir sh": "count --temp-dir shelf",
    "count --workers tr": "count --workers tr",
    "generate --low": "generate --low",
    "completions z": "completions zsh",
}
SHELLS = {
    "bash": ("--norc", "source ./script"),
    "zsh": ("-f", "autoload compinit; compinit -D -u; source ./script"),
    "fish": ("--no-config", "set fish_autosuggestion_enabled 0; source ./script"),
}


def test_help_opens_with_examples_and_the_most_used_options(run):
    for command in ([], ["top"]):
        screen = "\n".join(run(*command, "--help").output().decode().splitlines()[:26])
        assert "\n  fastwc top10 big.txt\n" in screen
        assert "--tokens KIND" in screen and "--workers" not in screen


def test_the_help_of_phrases_offers_no_option_that_it_refuses():
    text = arguments.build("phrases").format_help()
    assert "--lower" in text and "--field" not in text and "--doc-freq" not in text


@pytest.mark.parametrize("function", ["count", "top"])
def test_a_docstring_gives_every_keyword_a_meaning(function):
    text = inspect.getdoc(getattr(fastwc, function))
    listed = re.findall(r"^    (\w+)=.+: \w", text, re.MULTILINE)
    assert sorted(listed) == sorted(["k", *SummaryOptions.__annotations__])
    assert "\n    replace=[(RE, TEXT), ...]: rewrite each token" in text


@pytest.mark.parametrize("function", ["count_texts", "matrix_texts"])
def test_a_docstring_offers_no_option_of_files_for_texts(function):
    listed = {*re.findall(r"^    (\w+)=", inspect.getdoc(getattr(fastwc, function)), re.MULTILINE)}
    assert listed >= {"tokens", "where", "workers"}
    assert not listed & {"include", "encoding", "by_file", "checkpoint"}


def test_the_man_page_needs_no_dependency_and_has_every_option():
    need(shutil.which("mandoc"), "mandoc")
    command = [sys.executable, "-S", "-m", "fastwc.cli.manual"]
    page = subprocess.check_output(command, cwd=Path(fastwc.__file__).parents[1])
    lint = subprocess.run(["mandoc", "-Tlint", "-Wwarning"], input=page, capture_output=True)
    assert [line for line in lint.stdout.splitlines() if b"missing date" not in line] == []
    shown = subprocess.check_output(["mandoc", "-Tascii", "-Owidth=200"], input=page)
    shown = re.sub(".\b", "", shown.decode())
    flags = {flag for name in COMMANDS for flag in arguments.flags_of(name)}
    assert flags - set(re.findall(r"-[\w-]+", shown)) == {"-h", "--help"}
    assert "fastwc top10 auth.log --pattern 'for (\\w+)' --group 1\n" in shown


@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key_in_a_real_shell(shell, write, tmp_path):
    need(shutil.which(shell), shell)
    write(completions.SHELLS[shell](arguments.all_commands()), "script")
    write("", "trees.txt")
    write("", "shelf/book")
    write('#!/bin/sh\necho "<$*>"', "bin/fastwc").chmod(0o755)
    path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
    env = {"PATH": path, "HOME": str(tmp_path), "TERM": "dumb", "LC_ALL": "C"}
    flag, start = SHELLS[shell]
    with pexpect.spawn(shell, [flag], cwd=tmp_path, env=env, encoding="utf-8") as terminal:
        terminal.sendline(f"{start}; fastwc ready")
        terminal.expect("<ready>")
        for typed, completed in COMPLETED.items():
            terminal.sendline(f"fastwc {typed}\t")
            terminal.expect("<([^<>]*)>\r\n")
            assert terminal.match[1].rstrip("/") == completed


def test_an_unknown_shell_is_refused(run):
    assert run("completions", "ksh").failure(2).startswith("unknown shell 'ksh'")
