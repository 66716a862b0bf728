"""What follows the name of a command. Only the parser of that command is built."""

import re
from argparse import (
    SUPPRESS,
    Action,
    ArgumentParser,
    BooleanOptionalAction,
    RawDescriptionHelpFormatter,
)
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NoReturn

from fastwc.cli.commands import COMMANDS
from fastwc.errors import UsageError
from fastwc.options import catalog, flags

_INPUTS_HELP = "files, folders, globs, URLs or saved counts; - or nothing for standard input"
_MOST_USED = ("k", "tokens", "lower", "stop_words", "field", "grep", "output")
OWN_GROUPS = ("positional arguments", "options")  # argparse's headings for what is in no group


def _counting(parser: ArgumentParser, k_help: str | None) -> None:
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=_INPUTS_HELP)
    if k_help:
        flags.add_pruning(parser, k_help)
    flags.add_output(parser, plots=bool(k_help), counts=bool(k_help))
    flags.add_text(parser)
    flags.add_summary(parser, has_figures=bool(k_help))
    flags.add_running(parser)


def _top(parser: ArgumentParser) -> None:
    _counting(parser, k_help="how many (default: 10)")
    every_help = "for a pipe, such as tail -f: show the ranking so far at this interval"
    parser.add_argument("--every", type=float, metavar="SECONDS", help=every_help)
    last_help = "count only the newest SPAN of the records' times, such as 5m"
    parser.add_argument("--last", metavar="SPAN", help=last_help)
    examples_help = "show the first N places of each row: FILE:LINE and the text around"
    parser.add_argument("--examples", type=int, metavar="N", help=examples_help)


def _merge(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="SAVED", help=".arrow or .parquet files")
    flags.add_pruning(parser, "keep only the first N")
    flags.add_output(parser)
    flags.add_running(parser)


def _compare(parser: ArgumentParser) -> None:
    inputs_help = "A and B: each a file, folder, glob, URL or saved counts"
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=inputs_help)
    split_help = "A is the records that pass TEST, a condition as for --where; B is the others"
    parser.add_argument("--split", metavar="TEST", help=split_help)
    flags.add_pruning(parser, "how many tokens (default: 20)", lists=False)
    flags.add_output(parser, counts=False)
    flags.add_text(parser)
    flags.add_running(parser)


def _phrases(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=_INPUTS_HELP)
    k_help = "how many pairs (default: 20, of those counted at least 5 times)"
    flags.add_pruning(parser, k_help, lists=False)
    flags.add_output(parser, counts=False)
    flags.add_text(parser)
    flags.add_running(parser)
    for action in parser._actions:
        # These options are parsed only so that their refusal can give a reason.
        if action.dest in ("field", "doc_freq"):
            action.help = SUPPRESS


def _columns(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help="files, folders, globs or URLs of records")
    add("--field", metavar="WHICH", help="only these columns, as in time,status")
    add("--delimiter", metavar="TEXT", help="between the cells of CSV")
    add("--quoted", action=BooleanOptionalAction, help='whether "..." is one cell')
    flags.add_output(parser, counts=False)
    flags.add_selection(parser, columns=False)
    flags.add_running(parser)


def _bpe(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help=_INPUTS_HELP)
    add("--vocab-size", type=int, metavar="N", help="with the 256 bytes and each --special")
    add("--tokens", metavar="KIND", help="the pre-tokens: gpt2 (the default), cl100k or o200k")
    add("--special", metavar="TEXT", action="append", help="a token of its own; repeats")
    add("--min-count", type=int, metavar="N", help="leave out pre-tokens that are rarer")
    add("--document", metavar="KIND", help="line, to cut each line by itself")
    add("-o", "--output", metavar="FILE", help="write to FILE (default: standard output)")
    add("--force", action="store_true", help="replace a file that is not fastwc's output")
    flags.add_selection(parser)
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


def _completions(parser: ArgumentParser) -> None:
    parser.add_argument("shell", metavar="SHELL", help="bash, zsh or fish")


# For each command: its usage, and what adds its arguments.
_ARGUMENTS: dict[str, tuple[str, Callable[[ArgumentParser], None]]] = {
    "top": ("[INPUT ...]", _top),
    "count": ("[INPUT ...]", partial(_counting, k_help="only the first N")),
    "stats": ("[INPUT ...]", partial(_counting, k_help=None)),
    "merge": ("SAVED ... -o FILE", _merge),
    "compare": ("A B | INPUT ... --split TEST", _compare),
    "phrases": ("[INPUT ...]", _phrases),
    "columns": ("[INPUT ...]", _columns),
    "bpe": ("[INPUT ...] --vocab-size N", _bpe),
    "bench": ("[FILE]", _bench),
    "generate": ("FILE", _generate),
    "completions": ("SHELL", _completions),
}


class _Parser(ArgumentParser):
    def format_help(self) -> str:
        """Open a long help with the options that most people need."""
        formatter = self._get_formatter()
        formatter.add_usage(self.usage, [], [])
        formatter.add_text(self.description)
        groups = [(group.title, group._group_actions) for group in self._action_groups]
        if len(most_used := _most_used(self)) > 3:
            groups.insert(0, ("most used options", most_used))
        for title, actions in groups:
            formatter.start_section(title)
            formatter.add_arguments(actions)
            formatter.end_section()
        return formatter.format_help()

    def error(self, message: str) -> NoReturn:
        if message.startswith("argument --replace: expected"):  # `=` gives only one value.
            message += "; write a dash at the start of either as \\055"
        elif match := re.match(r"argument (\S+): expected", message):
            message += f"; if it starts with a dash, write {match[1].split('/')[-1]}=VALUE"
        raise UsageError(message)


def parse(name: str, words: Sequence[str]) -> dict[str, Any]:
    given, unknown = build(name).parse_known_intermixed_args(words)
    for flag in (word.partition("=")[0] for word in unknown if word.startswith("-")):
        _refuse(flag, name)
    if unknown:
        raise UsageError(f"too many arguments: {' '.join(unknown)}")
    return vars(given)


def _refuse(flag: str, name: str) -> NoReturn:
    from fastwc.base.checks import meant_option

    if any(flag in flags_of(other) for other in COMMANDS):
        raise UsageError(f"{name} has no option {flag}; see fastwc {name} --help")
    meant = meant_option(flag, flags_of(name))
    hint = f"did you mean {meant}?" if meant else f"see fastwc {name} --help"
    raise UsageError(f"unknown option '{flag}'; {hint}")


def build(name: str) -> ArgumentParser:
    summary, examples = summary_and_examples(name)
    parser = _Parser(
        usage=usage_of(name),
        description="\n  ".join([f"{summary}\n\nexamples:", *examples]),
        formatter_class=partial(RawDescriptionHelpFormatter, width=79),
        argument_default=SUPPRESS,
        allow_abbrev=False,  # An abbreviation that works today could be ambiguous tomorrow.
    )
    _ARGUMENTS[name][1](parser)
    return parser


def flags_of(name: str) -> list[str]:
    return [flag for action in build(name)._actions for flag in action.option_strings]


def usage_of(name: str) -> str:
    return f"fastwc {name} {_ARGUMENTS[name][0]} [OPTION ...]"


def summary_and_examples(name: str) -> tuple[str, list[str]]:
    summary, _, examples = (COMMANDS[name].__doc__ or "").partition("\n\n")
    return summary.strip(), [line.strip() for line in examples.strip().splitlines()]


def all_commands() -> dict[str, catalog.Command]:
    return {
        name: catalog.Command(summary_and_examples(name)[0], catalog.options_of(build(name)))
        for name in COMMANDS
    }


def most_used_help() -> str:
    """Return the part of the general help that lists options."""
    parser = build("top")
    formatter = parser._get_formatter()
    formatter.start_section("most used options")
    formatter.add_arguments(_most_used(parser))
    formatter.end_section()
    return formatter.format_help()


def _most_used(parser: ArgumentParser) -> list[Action]:
    actions = {action.dest: action for action in parser._actions}
    return [actions[keyword] for keyword in _MOST_USED if keyword in actions]
