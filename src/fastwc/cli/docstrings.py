"""The functions of `api`, with the command's options added to their docstrings.

This is what `help(fastwc.count)` and a notebook's `fastwc.count?` show.
"""

from argparse import ArgumentParser, HelpFormatter
from collections.abc import Callable, Container, Iterable
from functools import partial

from fastwc.api.count import count, count_texts, phrases, top
from fastwc.api.matrix import matrix, matrix_texts
from fastwc.cli import catalog, flags
from fastwc.inputs.discover.file_filter import FileChoice
from fastwc.options.request import Options, SummaryOptions

__all__ = ["count", "count_texts", "matrix", "matrix_texts", "phrases", "top"]


def _options(known: Container[str]) -> list[str]:
    formatter = partial(HelpFormatter, width=79)  # Asking the terminal would import `shutil`.
    parser = ArgumentParser("fastwc", add_help=False, formatter_class=formatter)
    flags.add_pruning(parser, "keep only the first N")
    flags.add_text(parser)
    flags.add_summary(parser)
    flags.add_running(parser)
    lines = []
    for title, options in catalog.groups_of(parser).items():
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


def _describe(functions: Iterable[Callable[..., object]], known: Container[str]) -> None:
    options = _options(known)
    for function in functions:
        lines = map(str.strip, (function.__doc__ or "").strip().splitlines())
        function.__doc__ = "\n".join([*lines, *options])


_FOR_FILES = {*FileChoice._fields, "encoding", "by_file", "checkpoint"}
_OF_COUNT = {"k", *SummaryOptions.__annotations__}
_OF_MATRIX = Options.__annotations__.keys() - {"doc_freq"}

_describe([count, top], _OF_COUNT)
_describe([count_texts], _OF_COUNT - _FOR_FILES)
_describe([matrix], _OF_MATRIX)
_describe([matrix_texts], _OF_MATRIX - _FOR_FILES)
