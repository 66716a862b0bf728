"""The options that several commands share. Each becomes the keyword of the same name."""

from __future__ import annotations

from argparse import Action, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Callable
from functools import partial


class _Once(Action):
    """Refuses a second value, which a user would expect to be added, as with --grep."""

    def __call__(
        self, parser: ArgumentParser, given: Namespace, value: object, flag: str | None = None
    ) -> None:
        if getattr(given, self.dest, value) != value:
            parser.error(f"{flag} can be given only once")
        setattr(given, self.dest, value)


def add_output(parser: ArgumentParser, plots: bool = True, counts: bool = True) -> None:
    add = parser.add_argument_group("output").add_argument
    saved = "; .arrow and .parquet are saved counts, which fastwc can read again" if counts else ""
    add(
        "-o",
        "--output",
        metavar="FILE",
        help=f"write to FILE, in the format of its extension: .tsv, .txt, .csv or .jsonl{saved}",
    )
    add(
        "--format",
        metavar="NAME",
        help="table (the default on a terminal), tsv (the default otherwise), csv, jsonl, "
        "excel, vocab, word2vec or token-tsv",
    )
    if plots:
        add("--plot", metavar="FILE", help="also draw the result, as FILE.png or FILE.svg")
    add("--force", action="store_true", help="replace a file that is not fastwc's output")


def add_pruning(parser: ArgumentParser, k_help: str, lists: bool = True) -> None:
    parser.add_argument("-k", type=int, metavar="N", help=k_help)
    parser.add_argument(
        "--min-count", type=int, metavar="N", help="leave out tokens counted fewer than N times"
    )
    if lists:
        only_help = "count only the tokens in FILE: one a line, or saved counts"
        parser.add_argument("--only", action=_Once, metavar="FILE", help=only_help)


def add_text(parser: ArgumentParser) -> None:
    add_selection(parser)
    _add_rule(parser)


def add_selection(parser: ArgumentParser, columns: bool = True) -> None:
    add = parser.add_argument_group("which files (GLOB is as in .gitignore)").add_argument
    each = partial(add, metavar="GLOB", action="append")
    each("--include", help="read only these files of folders and archives; repeats")
    each("--exclude", help="leave out these files of folders and archives; repeats")
    add("--gitignore", action="store_true", help="leave out what a folder's .gitignore files do")
    add(
        "--skip-binary",
        action="store_true",
        help="leave out named files that are not text",
    )

    add = parser.add_argument_group("which text").add_argument
    once = partial(add, action=_Once)
    add(
        "--encoding",
        metavar="NAME",
        help="any Python codec (default: UTF-8, or as its mark says)",
    )
    add("--strip-ansi", action=BooleanOptionalAction, help="remove terminal escapes (the default)")
    once(
        "--records",
        metavar="FORMAT",
        help="csv, jsonl, json, logfmt, access, syslog, parquet, arrow, or text for plain lines "
        "(default: what each file is)",
    )
    once("--parse", metavar="RE", help="make a record of each line; named groups are its columns")
    add("--header", action=BooleanOptionalAction, help="whether CSV's first row names its columns")
    add("--skip-invalid", action="store_true", help="leave out invalid records, with a warning")
    add(
        "--where",
        metavar="TEST",
        action="append",
        help="keep the records that pass, as in 'status >= 400': = != < <= > >= ~ !~ in, "
        "with a number, a duration, a time or text; 'and' joins two; repeats",
    )
    once("--decimal", metavar="MARK", help="the decimal mark, . or , (default: as the values show)")
    once("--time-format", metavar="CODES", help="how times are written, in the codes of strptime")
    once(
        "--time-zone",
        metavar="ZONE",
        help="of times with no offset: Europe/Paris or +01:00 (default: that of the first time)",
    )
    once("--time", metavar="WHICH", help="a record's time (default: its first column of times)")
    once("--since", metavar="TIME", help="keep the records from this time: '2025-03-01 14:30'")
    once("--until", metavar="TIME", help="keep the records before this time")
    if columns:
        add("--column", metavar="NAME", action="append", help="the text of this column; repeats")
    add("--grep", metavar="RE", action="append", help="keep the lines that match; repeats")
    add("--exclude-lines", metavar="RE", action="append", help="drop the lines that match; repeats")


def _add_rule(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("what a token is").add_argument
    once = partial(add, action=_Once)
    add(
        "--tokens",
        metavar="KIND",
        help="space (the default), words, lines or graphemes; "
        "or the pre-tokens of gpt2, cl100k or o200k",
    )
    add("--special", metavar="TEXT", action="append", help="a pre-token of its own; repeats")
    once("--tokenizer", metavar="FILE", help="the tokens of a tokenizer.json, or a Hub name")
    once(
        "--field",
        metavar="WHICH",
        help="columns by name, or fields of each line: 7 or 3,1 or 2-4 or 6- or -1 (last); "
        "either may end in a slice, as in time[:13]",
    )
    once("--delimiter", metavar="TEXT", help="between fields (default: runs of spaces and tabs)")
    add("--quoted", action=BooleanOptionalAction, help='whether "..." is one field, or one cell')
    once("--pattern", metavar="RE", help="each match of a regular expression")
    once("--group", metavar="N[,M]", help="these groups of each match, instead of all of it")
    add(
        "--replace",
        metavar=("RE", "TEXT"),
        nargs=2,
        action="append",
        help="rewrite each token, as re.sub does; repeats",
    )
    add("--mask", action="store_true", help="write * for numbers and ids, and drop URLs' queries")
    add("--lower", action="store_true", help="fold each token to lower case")
    add("--fold", action="store_true", help="also fold ß, ligatures, soft hyphens (NFKC_Casefold)")
    once("--transform", metavar="MODULE:NAME", help="your function of each distinct token")
    once("--stop-words", metavar="FILE", help="drop the tokens in FILE, or of a language: english")
    add("--min-length", type=int, metavar="N", help="drop tokens of fewer than N characters")
    once("--ngram", metavar="N[-M]", help="count N tokens in a row, or each length from N to M")
    once(
        "--ngram-within",
        metavar="SCOPE",
        help="what an n-gram may not leave: line, clause, paragraph or document "
        "(default: document for the text of records, and else line)",
    )

    add = parser.add_argument_group("documents").add_argument
    once = partial(add, action=_Once)
    once(
        "--document",
        metavar="KIND",
        help="line, paragraph, record or file (default: a record, if there are any; else a file)",
    )
    add("--doc-freq", action="store_true", help="count the documents that hold each token")


def add_summary(parser: ArgumentParser, has_figures: bool = True) -> None:
    add = parser.add_argument_group("a summary (WHICH is as for --field)").add_argument
    once = partial(add, action=_Once)
    once("--per", metavar="SPAN", help="count apart for each 30s, 5m, 1h, 1d, 1w or 1mo of time")
    add("--by", metavar="WHICH", action="append", help="count apart for each value; repeats")
    add("--by-file", action="store_true", help="count apart for each file")
    if not has_figures:
        return
    repeat = partial(add, metavar="WHICH", action="append")
    repeat("--sum", help="add up this number exactly, and rank by that; repeats")
    repeat("--stats", help="its min, mean, exact p50, p95 and p99, and max; repeats")
    repeat("--distinct", help="rank by how many different values this has; repeats")
    once("--sort", metavar="ORDER", help="a figure such as count or p95; rare; or token, by value")


def add_progress(add: Callable[..., object]) -> None:
    add("--progress", action=BooleanOptionalAction, help="show a bar (default: on a terminal)")


def add_running(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("how it runs (the answer is the same)").add_argument
    add("--workers", type=int, metavar="N", help="processes (default: one for each CPU)")
    add(
        "--kernel",
        metavar="NAME",
        help="auto (the default), avx512, avx2, neon, portable or python",
    )
    add("--memory", metavar="SIZE", help="for all processes (default: half of what is available)")
    add("--temp-dir", metavar="DIR", help="for temporary files (default: $TMPDIR, or /tmp)")
    add("--checkpoint", metavar="DIR", help="keep finished tasks, to go on after a crash")
    add("--cluster", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")
    add("--chunk-size", metavar="SIZE", help="bytes for each map task")
    add("--reduces", type=int, metavar="N", help="tasks that add up the counts")
    add_progress(add)
    add("-v", "--verbose", action="store_true", help="tell the kernel, tasks, retries and times")
