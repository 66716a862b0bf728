"""The man page. The build runs this module, where none of fastwc's dependencies is installed.

argparse-manpage would repeat the shared options under each command, and escapes too little: roff
drops a line of help that begins with `.arrow`, and garbles `ß`.
"""

import sys
from collections.abc import Iterable, Iterator

from fastwc import __version__
from fastwc.cli import arguments
from fastwc.cli.commands import COMMANDS
from fastwc.options import catalog
from fastwc.options.catalog import Option

_PAGE = r""".TH FASTWC 1 "" "fastwc {version}" "User Commands"
.ad l
.nh
.SH NAME
fastwc \- fast, exact word counts for large text files
.SH SYNOPSIS
.B fastwc
.IR COMMAND " [" INPUT " ...] [" OPTION " ...]"
.SH DESCRIPTION
.B fastwc
counts the tokens of text, logs and tables on every CPU, and ranks them by count and then by their
bytes.
By default a token is whatever stands between white space.
Workers, memory and CPU never change the answer.
.PP
Options may stand before or after inputs, and cannot be abbreviated.
.SH COMMANDS
{commands}
.SH OPTIONS
{options}
.SH EXIT STATUS
0 on success, 1 on a failure, 2 on wrong usage, and 128 plus its number after a signal.
.SH SEE ALSO
.BR wc (1),
.BR uniq (1)
.PP
The full manual is the folder
.I docs
of the source.
"""


def page() -> str:
    commands: list[str] = []
    shared: dict[str, dict[Option, list[str]]] = {}  # under each heading, who has each option
    for name in COMMANDS:
        summary, examples = arguments.summary_and_examples(name)
        commands += [f".SS {_escape(arguments.usage_of(name))}", _escape(summary)]
        for title, options in catalog.groups_of(arguments.build(name)).items():
            if title in arguments.OWN_GROUPS:
                commands += _entries(o for o in options if o.keyword != "help")
            else:
                for option in options:
                    shared.setdefault(title, {}).setdefault(option, []).append(name)
        commands += [".PP", ".nf", *map(_escape, examples), ".fi"]
    lines = []
    for title, users in shared.items():
        lines.append(f".SS {_escape(title[0].upper() + title[1:])}")
        lines += _entries(
            option._replace(meaning=f"{option.meaning} [{', '.join(names)}]")
            for option, names in users.items()
        )
    return _PAGE.format(version=__version__, commands="\n".join(commands), options="\n".join(lines))


def _entries(options: Iterable[Option]) -> Iterator[str]:
    for option in options:
        yield from (".TP", rf"\fB{_escape(option.usage)}\fR", _escape(option.meaning))


def _escape(text: str) -> str:
    """Keep text from being read as a request, or typeset so that it cannot be pasted."""
    glyphs = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "~": r"\(ti", "^": r"\(ha"}
    escaped = "".join(glyphs.get(c, c) if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)
    return rf"\&{escaped}" if text.startswith(".") else escaped


if __name__ == "__main__":
    sys.stdout.write(page())
