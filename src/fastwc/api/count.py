"""The public functions that count."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack, overload

from fastwc.api import evaluation
from fastwc.api.docstrings import FOR_FILES, with_options
from fastwc.counting.corpus import Texts
from fastwc.inputs.discover.names import Inputs, Name, resolve
from fastwc.options.request import (
    CountOptions,
    Options,
    SummaryOptions,
    parse,
    parse_for_str,
    parse_top,
)
from fastwc.results.counts import Counts
from fastwc.results.ranking import Ranking
from fastwc.runtime.settings import Settings

if TYPE_CHECKING:
    from fastwc.results.summary import Summary

_KEYWORDS = {"k", *SummaryOptions.__annotations__}


@overload
def top(
    inputs: Inputs,
    k: int = 10,
    *,
    every: float | None = None,
    examples: int | None = None,
    last: str | None = None,
    **options: Unpack[Options],
) -> Ranking: ...
@overload
def top(
    inputs: Inputs,
    k: int = 10,
    *,
    every: float | None = None,
    examples: int | None = None,
    last: str | None = None,
    **options: Unpack[SummaryOptions],
) -> Summary: ...
@with_options(_KEYWORDS)
def top(
    inputs: Inputs,
    k: int = 10,
    *,
    every: float | None = None,
    examples: int | None = None,
    last: str | None = None,
    **options: Any,
) -> Ranking | Summary:
    """Return the `k` most frequent tokens of some files, folders, globs or URLs.

    This is often much quicker than `count`, and just as exact. With `every`, the input is a pipe,
    and the ranking so far is shown every so many seconds. With `examples`, the result's `examples`
    has so many places for each row, as `(file, line, text)`. With `last`, such as "5m", only the
    newest span of the records' times is counted.
    """
    request = parse_top(options, k, examples, last)

    def top_of(result: Counts | Summary) -> Ranking | Summary:
        return result.top(k) if isinstance(result, Counts) else result

    if every is None:
        return top_of(evaluation.result_of(evaluation.sources_of(inputs, request), request))
    from fastwc.api import live

    return live.show_each(map(top_of, live.results(resolve(inputs), every, request)))


@overload
def count(inputs: Inputs, k: int | None = None, **options: Unpack[Options]) -> Counts: ...
@overload
def count(inputs: Inputs, k: int | None = None, **options: Unpack[SummaryOptions]) -> Summary: ...
@with_options(_KEYWORDS)
def count(inputs: Inputs, k: int | None = None, **options: Any) -> Counts | Summary:
    """Count every token of some files, folders, globs or URLs. Saved counts are added in."""
    request = parse({**options, "k": k}, may_summarise=True)
    return evaluation.result_of(evaluation.sources_of(inputs, request), request)


@overload
def count_texts(
    texts: Iterable[Any], k: int | None = None, **options: Unpack[Options]
) -> Counts: ...
@overload
def count_texts(
    texts: Iterable[Any], k: int | None = None, **options: Unpack[SummaryOptions]
) -> Summary: ...
@with_options(_KEYWORDS - FOR_FILES)
def count_texts(texts: Iterable[Any], k: int | None = None, **options: Any) -> Counts | Summary:
    """Count the tokens of any iterable of `str`, a pandas or Polars Series, or an Arrow array.

    >>> count_texts(["elm oak", None, "elm"]).most_common()
    [('elm', 2), ('oak', 1)]
    """
    request = parse_for_str({**options, "k": k}, may_summarise=True)
    return evaluation.as_result(
        *evaluation.count_corpus(Texts(texts), request.query, request.settings)
    )


def phrases(
    inputs: Inputs, k: int | None = 20, min_count: int = 5, **options: Unpack[CountOptions]
) -> Summary:
    """Return the adjacent pairs of tokens that are furthest above chance: token, count and g2.

    It takes the options of `count` that pick text, make tokens and say how to run.
    """
    from fastwc.api.phrases import parse_options, summary_of

    request = parse_options({**options, "k": k, "min_count": min_count})
    return summary_of(evaluation.sources_of(inputs, request), request)


def load(path: Name) -> Counts:
    """Open saved counts. A large Arrow file is memory-mapped."""
    texts, saved = evaluation.sort_sources(resolve([path]))
    if texts or len(saved) != 1:
        raise evaluation.not_saved(texts[0].name if texts and not saved else str(path))
    return Counts(saved[0].ranked(Settings()), saved[0].provenance)
