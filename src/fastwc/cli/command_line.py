"""Parses a command line into a command and its keywords."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from fastwc import __version__
from fastwc.base.checks import check_names
from fastwc.cli.commands import COMMANDS
from fastwc.counting.backend import choose_kernel
from fastwc.errors import UsageError
from fastwc.runtime.report import say

_HELP = """\
usage: fastwc COMMAND [INPUT ...] [OPTION ...]

Fast, exact word counts for large text files.

examples:
  fastwc top10 big.txt
  fastwc top10 access.log* --grep '" 404 ' --field 1
  fastwc count corpus/ --tokens words --lower --min-count 5 -o vocab.parquet

{options}
commands:
{commands}

See fastwc COMMAND --help for all options, and fastwc --version for the kernel."""

# argparse takes an eighth of a small count's time, so the commonest options are parsed without it.
_SWITCHES = {"--lower", "--fold"}
_SINGLE = {"-o", "--format", "--tokens", "--stop-words", "--ngram", "--ngram-within", "--field"}
_SINGLE |= {"--pattern", "--group", "--records", "--parse"}
_REPEATABLE = {"--column", "--grep", "--where", "--by", "--sum"}


def parse(words: Sequence[str]) -> tuple[Callable[..., None], dict[str, Any]]:
    if not words:
        raise UsageError("name a command, as in: fastwc top10 FILE; see fastwc --help")
    name, *rest = words
    if name == "help" and rest:
        return parse([rest[0], "--help"])
    if name in ("-h", "--help", "help"):
        return partial(print, _general_help()), {}
    if name == "--version":
        return partial(print, _version()), {}
    options: dict[str, Any] = {}
    if match := re.fullmatch(r"top([0-9]{1,18})", name):
        name, options["k"] = "top", int(match[1])
    if name not in COMMANDS and os.path.exists(name):
        raise UsageError(f"name a command first, as in: fastwc top10 {name}")
    check_names([name], COMMANDS, "command")

    takes_inputs = name in ("top", "count", "stats", "compare", "phrases", "columns", "bpe")
    if name not in ("top", "count") or (given := _parse_common(rest)) is None:
        from fastwc.cli import arguments

        given = arguments.parse(name, rest)
        if name == "completions":
            given["commands"] = arguments.all_commands()
    if options and given.get("k", options["k"]) != options["k"]:
        raise UsageError(f"{words[0]} and -k {given['k']} conflict")
    if takes_inputs and not given.get("inputs"):
        given["inputs"] = ["-"]
        if sys.stdin is not None and sys.stdin.isatty():
            say("reading from the keyboard; end with Ctrl-D")
    if given.get("only") == "-" and "-" in given["inputs"]:
        raise UsageError("standard input cannot be both the text and the list of --only")
    return COMMANDS[name], options | given


def _parse_common(words: Sequence[str]) -> dict[str, Any] | None:
    """Parse as `arguments.parse` would, or return None if any word is out of the ordinary."""
    given: dict[str, Any] = {}
    inputs, rest = [], iter(words)
    for word in rest:
        keyword = "output" if word == "-o" else word.lstrip("-").replace("-", "_")
        if not word.startswith("-"):
            inputs.append(word)
        elif keyword in given:
            return None
        elif word in _SWITCHES:
            given[keyword] = True
        elif word in _SINGLE | _REPEATABLE and not (value := next(rest, "-")).startswith("-"):
            given[keyword] = [value] if word in _REPEATABLE else value
        else:
            return None
    return given | {"inputs": inputs} if inputs else given


def _version() -> str:
    from fastwc.regex import pcre2_version

    pcre2 = pcre2_version()
    engine = f"PCRE2 {pcre2}" if pcre2 else "Python's re; fastwc was built without PCRE2"
    return f"fastwc {__version__} (kernel {choose_kernel('auto')})\nregular expressions: {engine}"


def _general_help() -> str:
    from textwrap import fill

    from fastwc.cli import arguments

    lines = (f"  {name:13}{arguments.summary_and_examples(name)[0]}" for name in COMMANDS)
    commands = (fill(line, 80, subsequent_indent=" " * 15) for line in lines)
    return _HELP.format(commands="\n".join(commands), options=arguments.most_used_help())
