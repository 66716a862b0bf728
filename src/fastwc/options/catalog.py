"""A parser's options as plain records, for completions, the man page and docstrings."""

from argparse import SUPPRESS, Action, ArgumentParser, _AppendAction
from typing import NamedTuple


class Option(NamedTuple):
    flags: tuple[str, ...]  # none for an argument that is known by its place
    values: tuple[str, ...]  # the names of the words that it takes, such as FILE
    keyword: str
    meaning: str
    repeats: bool

    @property
    def usage(self) -> str:
        """Return how it is typed, as in `-o, --output FILE`."""
        return " ".join([", ".join(self.flags), *self.values]).strip()


class Command(NamedTuple):
    summary: str
    options: list[Option]


def groups_of(parser: ArgumentParser) -> dict[str, list[Option]]:
    """Return the options under each heading of the help. argparse has no public way to ask."""
    groups = {
        str(group.title): [_option(a) for a in group._group_actions if a.help != SUPPRESS]
        for group in parser._action_groups
    }
    return {title: options for title, options in groups.items() if options}


def options_of(parser: ArgumentParser) -> list[Option]:
    return [option for group in groups_of(parser).values() for option in group if option.flags]


def _option(action: Action) -> Option:
    names = action.metavar or action.dest.upper()
    values = names if isinstance(names, tuple) else (names,)
    return Option(
        flags=tuple(action.option_strings),
        values=() if action.nargs == 0 else values,
        keyword=action.dest,
        meaning=(action.help or "").replace("%%", "%"),
        repeats=isinstance(action, _AppendAction),
    )
