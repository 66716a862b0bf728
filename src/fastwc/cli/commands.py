"""What each command does. A docstring here is a command's help: one line, then examples."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from fastwc.api import evaluation
from fastwc.api.evaluation import SortedSources
from fastwc.base.checks import check_names
from fastwc.cli.output import Output
from fastwc.errors import UsageError
from fastwc.inputs.discover.names import resolve
from fastwc.inputs.sources import STDIN, unbundled
from fastwc.options.request import Request, parse, parse_top
from fastwc.results.write import formats

if TYPE_CHECKING:
    from fastwc.cli.completions import Commands
    from fastwc.counting.query import Query
    from fastwc.results.saved.files import SavedFile


def top(
    inputs: list[str],
    k: int = 10,
    every: float | None = None,
    examples: int | None = None,
    last: str | None = None,
    **options: Any,
) -> None:
    r"""The most frequent tokens. Say how many as top25 or top -k 25.

    fastwc top10 big.txt
    fastwc top20 books/ --tokens words --lower --stop-words english
    fastwc top10 auth.log --field 6- --mask
    fastwc top10 auth.log --pattern 'for (\w+)' --group 1
    fastwc top10 --field 7 --every 2
    fastwc top10 events.jsonl --field client --where 'req.status >= 400'
    fastwc top10 access.log --field client --examples 2
    fastwc top3 access.log --field path --by status
    """
    for name, flag in (("output", "-o"), ("plot", "--plot")):
        if every is not None and options.get(name, "-") != "-":
            raise UsageError(f"--every and {flag} conflict: each ranking goes to standard output")
    output, request = Output(options), parse_top(options, k, examples, last)
    output.check_holds(request.query)
    if every is None:
        _write_counts(_find(inputs, request, output), request, output)
        return
    from fastwc.api import live

    before, after = map(str.encode, live.framing(os.isatty(1)))

    for counts in live.results(resolve(inputs), every, request):
        output.write([before])
        output.write_result(counts)
        output.write([after])


def count(inputs: list[str], **options: Any) -> None:
    """The whole vocabulary, ranked.

    fastwc count big.txt -o counts.tsv
    fastwc count shards/ --min-count 5 -o vocab.parquet
    fastwc count access.log --per 5m --by 'status[:1]'
    """
    output, request = Output(options), parse(options, may_summarise=True)
    output.check_holds(request.query)
    _write_counts(_find(inputs, request, output), request, output)


def stats(inputs: list[str], **options: Any) -> None:
    """The totals of the input, or of each group: lines, tokens and more.

    fastwc stats big.txt
    fastwc stats shards/ --by source
    """
    from fastwc.api.stats import parse_options, totals_of

    output = Output(options, can_save=any(map(options.get, ("by", "by_file", "per"))))
    request = parse_options(options)
    output.check_holds(request.query)
    output.write_result(totals_of(_find(inputs, request, output), request))


def merge(inputs: list[str], **options: Any) -> None:
    """Add up saved counts. The output may be one of them.

    fastwc merge total.arrow today.arrow -o total.arrow
    """
    output, request = Output(options), parse(options)
    _write_counts(_find(inputs, request, output, only_saved=True), request, output)


def compare(
    inputs: list[str], split: str | None = None, k: int = 20, min_count: int = 1, **options: Any
) -> None:
    """The tokens most typical of A against B.

    fastwc compare today.log yesterday.log
    fastwc compare novels/ news.arrow -k 50 --min-count 10
    fastwc compare access.log --split 'status >= 400' --field client,path
    """
    from fastwc.api.compare import of_sides, parse_options

    if split is None and len(inputs) != 2:
        raise UsageError(
            "compare takes two inputs, A and B, or any number with `--split`; put a glob in quotes"
        )
    if split is None and inputs == [STDIN, STDIN]:
        raise UsageError("standard input can be only one side of a comparison")
    output = Output(options, can_save=False)
    request = parse_options(options, k, min_count)
    named = [[side] for side in inputs] if split is None else [inputs]
    sides = [output.left_out_of(evaluation.find(side, request), side) for side in named]
    output.spare([source for side in sides for source in side])
    output.write_result(of_sides(sides, split, request))


def phrases(inputs: list[str], k: int = 20, min_count: int = 5, **options: Any) -> None:
    """The pairs of tokens that occur together more than by chance.

    fastwc phrases books/ --tokens words --lower --stop-words english
    fastwc phrases pairs.arrow -k 1000 --min-count 20 -o phrases.csv
    """
    from fastwc.api.phrases import parse_options, summary_of

    output = Output(options)
    request = parse_options(options | {"k": k, "min_count": min_count})
    formats.check_holds(output.format, ["phrases"])
    output.write_result(summary_of(_find(inputs, request, output), request))


def columns(inputs: list[str], **options: Any) -> None:
    """Each column of some records: its kind, and what values it has.

    fastwc columns events.jsonl
    fastwc columns events.jsonl --where 'req.status >= 400' --format csv
    """
    from fastwc.api.columns import parse_options, summary_of

    output = Output(options)
    request = parse_options(options)
    formats.check_holds(output.format, ["columns"])
    output.write_result(summary_of(_find(inputs, request, output), request))


def bpe(inputs: list[str], vocab_size: int | None = None, **options: Any) -> None:
    """Train a byte-level BPE, and write its tokenizer.json.

    fastwc bpe shards/ --tokens cl100k --vocab-size 32000 -o tokenizer.json
    fastwc bpe pretokens.arrow --vocab-size 50000 --min-count 2 -o tokenizer.json
    """
    from fastwc.api.bpe import parse_options, train

    if vocab_size is None:
        raise UsageError("bpe needs `--vocab-size`, such as 32000")
    output = Output(options, fixed_format="tokenizer.json")
    request = parse_options(vocab_size, options)
    sources = output.left_out_of(evaluation.find(inputs, request), inputs)
    output.spare(sources)
    vocabulary = train(evaluation.sort_sources(sources), vocab_size, options)
    output.write([vocabulary.to_str().encode()])


def bench(file: str | None = None, **options: Any) -> None:
    """Time the native path against pure Python; both must agree.

    fastwc bench
    fastwc bench big.txt --tokens words --format csv
    """
    from fastwc.api.bench.timings import bench

    output = Output(options, can_save=False)
    output.spare(resolve(file or []))
    output.write_result(bench(file, **options))


def generate(file: str, **options: Any) -> None:
    """Make seeded text, with words as unevenly used as in a language.

    fastwc generate big.txt --size 1GB
    """
    from fastwc.api.bench.generate import generate

    generate(file, **options)


def completions(shell: str, commands: Commands) -> None:
    """A script that makes the Tab key complete commands and options.

    fastwc completions bash > fastwc.bash
    fastwc completions zsh > _fastwc
    fastwc completions fish > fastwc.fish
    """
    from fastwc.cli.completions import SHELLS

    check_names([shell], SHELLS, "shell")
    print(SHELLS[shell](commands), end="")


COMMANDS: dict[str, Callable[..., None]] = {
    command.__name__: command
    for command in (
        top,
        count,
        stats,
        merge,
        compare,
        phrases,
        columns,
        bpe,
        bench,
        generate,
        completions,
    )
}


def _write_counts(sources: SortedSources, request: Request, output: Output) -> None:
    query = request.query._replace(output=output.text_file())
    if (result := evaluation.count_or_write(sources, request._replace(query=query))) is not None:
        output.write_result(result)


def _find(
    inputs: list[str], request: Request, output: Output, only_saved: bool = False
) -> SortedSources:
    sources = output.left_out_of(evaluation.find(inputs, request), inputs)
    texts, saved = found = evaluation.sort_sources(sources)
    if only_saved and texts:
        from fastwc.results.write import signatures

        signatures.refuse_counts_as_text(texts)
        raise evaluation.not_saved(next(unbundled(texts)).name)
    output.spare(sources, [file.source.name for file in saved if _keeps_all(request.query, file)])
    return found


def _keeps_all(query: Query, file: SavedFile) -> bool:
    """Whether the result will be saved counts that have every row of a file."""
    from fastwc.results.saved import filters

    rule = file.provenance.rule
    is_pruned = query.k is not None or query.min_count > 1 or query.only
    return not (is_pruned or query.breakdown) and filters.narrowed(rule, query.rule) == rule
