"""The functions of `api`, with the command's options added to their docstrings.

This is what `help(fastwc.count)` and a notebook's `fastwc.count?` show.
"""

from argparse import ArgumentParser, HelpFormatter
from functools import partial

from fastwc.api import count, count_texts, top
from fastwc.cli import catalog, flags
from fastwc.options import SummaryOptions

__all__ = ["count", "count_texts", "top"]


def _options() -> list[str]:
    formatter = partial(HelpFormatter, width=79)  # Asking the terminal would import `shutil`.
    parser = ArgumentParser("fastwc", add_help=False, formatter_class=formatter)
    flags.add_pruning(parser, "keep only the first N")
    flags.add_text(parser)
    flags.add_summary(parser)
    flags.add_running(parser)
    lines = []
    for title, options in catalog.groups_of(parser).items():
        lines += ["", f"{title[0].upper()}{title[1:]}:"]
        for option in options:
            if option.keyword == "k" or option.keyword in SummaryOptions.__annotations__:
                meaning = option.meaning.removesuffix("; repeats")
                lines.append(f"    {option.keyword}={_value(option)}: {meaning}")
    return lines


def _value(option: catalog.Option) -> str:
    value = ", ".join(option.values) or "True"
    if len(option.values) > 1:
        value = f"({value})"
    return f"[{value}, ...]" if option.repeats else value


_OPTIONS = _options()
for _function in (count, count_texts, top):
    _lines = map(str.strip, (_function.__doc__ or "").strip().splitlines())
    _function.__doc__ = "\n".join([*_lines, *_OPTIONS])
