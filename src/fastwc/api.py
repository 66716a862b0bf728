"""The public functions that count."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Unpack

from fastwc import combining
from fastwc.counting import pipeline
from fastwc.counting.backend import read_spec
from fastwc.counting.corpus import Texts
from fastwc.errors import whole_number
from fastwc.inputs.names import Inputs, Name, resolve
from fastwc.inputs.sources import Source
from fastwc.options import Options, listing_options, parse, parse_for_str
from fastwc.results.counts import Counts
from fastwc.results.ranking import Ranking


@listing_options
def top(
    inputs: Inputs, k: int = 10, *, every: float | None = None, **options: Unpack[Options]
) -> Ranking:
    """Return the `k` most frequent tokens of some files, folders, globs or URLs.

    This is often much quicker than `count`, and just as exact. With `every`, the input is a pipe,
    and the ranking so far is shown every so many seconds.
    """
    request = parse({**options, "k": whole_number("k", k, 0)})

    def top_of(*sources: Source) -> Ranking:
        return combining.count(combining.sort_sources(sources, request.query), request).top(k)

    if every is None:
        return top_of(*resolve(inputs))
    from fastwc import watching

    return watching.show_each(watching.results(resolve(inputs), every, request.settings, top_of))


@listing_options
def count(inputs: Inputs, *, k: int | None = None, **options: Unpack[Options]) -> Counts:
    """Count every token of some files, folders, globs or URLs. Saved counts are added in."""
    request = parse({**options, "k": k})
    return combining.count(combining.sort_sources(resolve(inputs), request.query), request)


@listing_options
def count_texts(
    texts: Iterable[Any], *, k: int | None = None, **options: Unpack[Options]
) -> Counts:
    """Count the tokens of any iterable of `str`, a pandas or Polars Series, or an Arrow array.

    >>> count_texts(["elm oak", None, "elm"]).most_common()
    [('elm', 2), ('oak', 1)]
    """
    from fastwc.inputs.formats.objects import pieces_of

    query, settings, _ = parse_for_str({**options, "k": k})
    spec = read_spec(query)
    answer = pipeline.count(query, settings, Texts(*pieces_of(texts, spec.scanner), spec))
    return combining.as_counts(query, answer)


def load(path: Name) -> Counts:
    """Open saved counts. An Arrow file is memory-mapped."""
    texts, saved = combining.sort_sources(resolve([path]))
    if texts or len(saved) != 1:
        raise combining.not_saved(texts[0].name if texts and not saved else str(path))
    return Counts(saved[0].ranked(), saved[0].provenance)
