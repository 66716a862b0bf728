"""Arguments to a command and its keywords. Only the parser of the command named is built."""

import os
import re
import sys
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, NoReturn

from fastwc import __version__
from fastwc.cli import commands, flags
from fastwc.counting.backend import choose_kernel
from fastwc.errors import UsageError, check_names

_INPUTS_HELP = "files, folders, globs, URLs or saved counts; - or nothing for standard input"


class Command(NamedTuple):
    run: Callable[..., None]  # Its docstring is the command's help: a summary, then examples.
    add_arguments: Callable[[ArgumentParser], None]
    usage: str


def _counting(parser: ArgumentParser, k_help: str | None) -> None:
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=_INPUTS_HELP)
    if k_help:
        flags.add_pruning(parser, k_help)
    flags.add_output(parser, plots=bool(k_help), counts=bool(k_help))
    flags.add_text(parser)
    flags.add_running(parser)


def _merge(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="SAVED", help=".arrow or .parquet files")
    flags.add_pruning(parser, "keep only the first N")
    flags.add_output(parser)
    flags.add_running(parser)


def _compare(parser: ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a file, folder, glob, URL or saved counts")
    parser.add_argument("b", metavar="B", help="what to hold it against")
    flags.add_pruning(parser, "how many tokens (default: 20)")
    flags.add_output(parser, counts=False)
    flags.add_text(parser)
    flags.add_running(parser)


def _bench(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="default: generated text")
    parser.add_argument("-k", type=int, metavar="N", help="time the top N (default: 10)")
    parser.add_argument("--workers", type=int, metavar="N", help="default: one for each CPU")
    flags.add_progress(parser.add_argument)
    flags.add_output(parser, counts=False)
    flags.add_text(parser)


def _generate(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the file to make, or - for standard output")
    parser.add_argument("--size", metavar="SIZE", help="such as 1GB (default: 100MB)")
    parser.add_argument(
        "--seed", type=int, metavar="N", help="the same seed gives the same text (default: 0)"
    )


COMMANDS = {
    "top": Command(
        commands.top, partial(_counting, k_help="how many (default: 10)"), "[INPUT ...]"
    ),
    "count": Command(commands.count, partial(_counting, k_help="only the first N"), "[INPUT ...]"),
    "stats": Command(commands.stats, partial(_counting, k_help=None), "[INPUT ...]"),
    "merge": Command(commands.merge, _merge, "SAVED ... -o FILE"),
    "compare": Command(commands.compare, _compare, "A B"),
    "bench": Command(commands.bench, _bench, "[FILE]"),
    "generate": Command(commands.generate, _generate, "FILE"),
}

_HELP = """\
usage: fastwc COMMAND [INPUT ...] [OPTION ...]

Fast, exact word counts for large text files.

commands:
{commands}

examples:
  fastwc top10 big.txt
  fastwc top10 access.log* --grep '" 404 ' --field 1
  fastwc count corpus/ --tokens words --lower --min-count 5 -o vocab.parquet

See fastwc COMMAND --help for the options, and fastwc --version for the kernel."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("argument --replace: expected"):  # `=` gives only one value.
            message += "; write a dash at the start of either as \\055"
        elif match := re.match(r"argument (\S+): expected", message):
            message += f"; if it starts with a dash, write {match[1].split('/')[-1]}=VALUE"
        raise UsageError(message)


def parse(arguments: Sequence[str]) -> tuple[Callable[..., None], dict[str, Any]]:
    if not arguments:
        raise UsageError("name a command, as in: fastwc top10 FILE; see fastwc --help")
    name, *rest = arguments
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

    parser = build(name)
    given, unknown = parser.parse_known_intermixed_args(rest)
    for flag in (word.partition("=")[0] for word in unknown if word.startswith("-")):
        if any(flag in flags_of(other) for other in COMMANDS):
            raise UsageError(f"{name} has no option {flag}; see fastwc {name} --help")
        check_names([flag], flags_of(name))
    if unknown:
        raise UsageError(f"too many arguments: {' '.join(unknown)}")
    if options and vars(given).get("k", options["k"]) != options["k"]:
        raise UsageError(f"{arguments[0]} and -k {given.k} conflict")
    if name in ("top", "count", "stats") and not vars(given).get("inputs"):
        options["inputs"] = given.inputs = ["-"]
        if sys.stdin is not None and sys.stdin.isatty():
            print("fastwc: reading from the keyboard; end with Ctrl-D", file=sys.stderr)
    return COMMANDS[name].run, options | vars(given)


def build(name: str) -> ArgumentParser:
    command = COMMANDS[name]
    summary, _, examples = (command.run.__doc__ or "").partition("\n\n")
    parser = _Parser(
        usage=f"fastwc {name} {command.usage} [OPTION ...]",
        description=summary,
        epilog="\n  ".join(["examples:", *map(str.strip, examples.strip().splitlines())]),
        formatter_class=partial(RawDescriptionHelpFormatter, width=79),
        argument_default=SUPPRESS,
        allow_abbrev=False,  # An abbreviation that works today could be ambiguous tomorrow.
    )
    command.add_arguments(parser)
    return parser


def flags_of(name: str) -> list[str]:
    return [flag for action in build(name)._actions for flag in action.option_strings]


def _version() -> str:
    from fastwc.regex import pcre2_version

    pcre2 = pcre2_version()
    engine = f"PCRE2 {pcre2}" if pcre2 else "Python's re; fastwc was built without PCRE2"
    return f"fastwc {__version__} (kernel {choose_kernel('auto')})\nregular expressions: {engine}"


def _general_help() -> str:
    summaries = {name: (c.run.__doc__ or "").partition("\n")[0] for name, c in COMMANDS.items()}
    return _HELP.format(commands="\n".join(f"  {n:10}{text}" for n, text in summaries.items()))
