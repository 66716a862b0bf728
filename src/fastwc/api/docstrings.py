"""Adds the command's options to the docstrings of the public functions.

This is what `help(fastwc.count)` and a notebook's `fastwc.count?` show.
"""

from argparse import ArgumentParser, HelpFormatter
from collections.abc import Callable, Container
from functools import cache, partial
from typing import TypeVar

from fastwc.inputs.discover.file_filter import FileChoice
from fastwc.options import catalog, flags

F = TypeVar("F", bound=Callable[..., object])

FOR_FILES = {*FileChoice._fields, "encoding", "by_file", "checkpoint"}


def with_options(keywords: Container[str]) -> Callable[[F], F]:
    def describe(function: F) -> F:
        lines = map(str.strip, (function.__doc__ or "").strip().splitlines())
        function.__doc__ = "\n".join([*lines, *_options(keywords)])
        return function

    return describe


@cache
def _groups() -> dict[str, list[catalog.Option]]:
    # Asking the terminal for its width would import `shutil`.
    formatter = partial(HelpFormatter, width=79)
    parser = ArgumentParser("fastwc", add_help=False, formatter_class=formatter)
    flags.add_pruning(parser, "keep only the first N")
    flags.add_text(parser)
    flags.add_summary(parser)
    flags.add_running(parser)
    return catalog.groups_of(parser)


def _options(known: Container[str]) -> list[str]:
    lines = []
    for title, options in _groups().items():
        if options := [option for option in options if option.keyword in known]:
            lines += ["", f"{title[0].upper()}{title[1:]}:"]
        for option in options:
            meaning = option.meaning.removesuffix("; repeats")
            lines.append(f"    {option.keyword}={_value(option)}: {meaning}")
    return lines


def _value(option: catalog.Option) -> str:
    value = ", ".join(option.values) or "True"
    if len(option.values) > 1:
        value = f"({value})"
    return f"[{value}, ...]" if option.repeats else value
