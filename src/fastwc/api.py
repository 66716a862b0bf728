"""The functions that count. This is also where saved counts are told from text."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, Unpack

from fastwc.counting import dispatch
from fastwc.counting.corpus import Files, Parts, Texts
from fastwc.counting.query import Answer, Counted, Query
from fastwc.errors import FastwcWarning, InputError, UsageError, whole_number
from fastwc.inputs.names import Inputs, Name, resolve
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source
from fastwc.options import Options, names_rule, parse
from fastwc.results.counts import Counts
from fastwc.results.facts import Facts, combine
from fastwc.results.ranking import Ranking
from fastwc.runtime.settings import Settings

if TYPE_CHECKING:
    from fastwc.results.saved import SavedFile
    from fastwc.runtime.job import Job
    from fastwc.runtime.task import Part


def top(inputs: Inputs, k: int = 10, **options: Unpack[Options]) -> Ranking:
    """Return the `k` most frequent tokens of some files, folders, globs or URLs.

    This is often much quicker than `count`, and just as exact.
    """
    return count(inputs, k=whole_number("k", k, 0), **options).top(k)


def count(inputs: Inputs, *, k: int | None = None, **options: Unpack[Options]) -> Counts:
    """Count every token of some files, folders, globs or URLs. Saved counts are added in."""
    given = {**options, "k": k}
    query, settings = parse(given)
    return count_sources(*split_saved(resolve(inputs)), query, settings, names_rule(given))


def count_texts(
    texts: Iterable[Any], *, k: int | None = None, **options: Unpack[Options]
) -> Counts:
    """Count the tokens of any iterable of `str`, a pandas or Polars Series, or an Arrow array.

    >>> count_texts(["elm oak", None, "elm"]).most_common()
    [('elm', 2), ('oak', 1)]
    """
    from fastwc.inputs.formats.objects import pieces_of

    query, settings = _parse_for_text({**options, "k": k})
    corpus = Texts(*pieces_of(texts, query.reading.scanner), query.reading)
    return _as_counts(query, dispatch.answer(query, settings, corpus, Counted()))


def load(path: Name) -> Counts:
    """Open saved counts. An Arrow file is memory-mapped."""
    texts, saved = split_saved(resolve([path]))
    if texts or len(saved) != 1:
        raise not_saved(texts[0].name if texts and not saved else str(path))
    return Counts(saved[0].ranked(), saved[0].facts)


def count_sources(
    texts: list[Source], saved: list[SavedFile], query: Query, settings: Settings, rule_given: bool
) -> Counts:
    if not saved:
        corpus = Files(texts, query.reading)
        return _as_counts(query, dispatch.answer(query, settings, corpus, Counted()))

    name, facts = saved[0].source.name, saved[0].facts
    if rule_given and (different := query.rule.differences(facts.rule)):
        raise UsageError(f"{name}: was counted with another token rule: {', '.join(different)}")
    if not texts and query.selection != Selection():
        raise UsageError(f"{name}: holds counts, so no column or lines can be picked from it")
    if not texts and len(saved) == 1:
        if facts.k and query.k and query.k > facts.k:
            warnings.warn(f"{name}: holds only the top {facts.k}", FastwcWarning, stacklevel=2)
        return Counts(saved[0].ranked(), facts).filter(query.min_count, query.k)

    named = [(file.source.name, file.facts) for file in saved]
    before = combine(named + [("the text", Facts(facts.rule, 0, 0, 0))] * bool(texts))
    query, files = query._replace(rule=before.rule), [file.source for file in saved]
    batches = chain.from_iterable(file.batches() for file in saved)
    counted = Counted(batches, sum(file.size for file in saved), files)
    ranked, tokens, tally = dispatch.answer(query, settings, Files(texts, query.reading), counted)
    tally.bytes += before.bytes
    tally.lines += before.lines
    return _as_counts(query, Answer(ranked, tokens, tally), "" if texts else before.unicode)


def count_sides(
    a: Sequence[Source], b: Sequence[Source], query: Query, settings: Settings, rule_given: bool
) -> list[Counts]:
    """Count two sides that are to be compared. Text takes the rule of saved counts on either."""
    sides = [split_saved(a), split_saved(b)]
    if named := [(file.source.name, file.facts) for _, saved in sides for file in saved]:
        rule = combine(named, "compared").rule
        query = query if rule_given else query._replace(rule=rule)
    # The selection is for the text. Where there is none, it stays, and is refused.
    for_saved = query._replace(selection=Selection()) if any(t for t, _ in sides) else query
    return [
        count_sources(
            texts, saved, query if texts else for_saved, _side(settings, name), rule_given
        )
        for name, (texts, saved) in zip("ab", sides, strict=True)
    ]


def _side(settings: Settings, name: str) -> Settings:
    return settings._replace(checkpoint=settings.checkpoint and f"{settings.checkpoint}/{name}")


def count_text_parts(
    job: Job, parts: Sequence[tuple[Part, int]], options: Mapping[str, Any]
) -> Counts:
    """Count the lines that a job's tasks have written, given as `(part, size)`."""
    from fastwc.counting.pipeline import Pipeline

    query, settings = _parse_for_text(options)
    return _as_counts(query, Pipeline(job, settings, query, Parts(parts), Counted()).run())


def split_saved(sources: Sequence[Source]) -> tuple[list[Source], list[SavedFile]]:
    texts, saved = [], []
    for source in sources:
        if source.kind in ("arrow", "parquet"):
            from fastwc.results.saved import open_saved

            if file := open_saved(source):
                saved.append(file)
                continue
        texts.append(source)
    return texts, saved


def not_saved(name: str) -> InputError:
    return InputError(f"{name}: not saved counts; those are made by count -o FILE.arrow")


def _parse_for_text(options: Mapping[str, Any]) -> tuple[Query, Settings]:
    query, settings = parse(options)
    if query.selection.encoding:
        raise UsageError("encoding applies to files, not to text that is already str")
    return query._replace(selection=query.selection._replace(encoding="utf-8")), settings


def _as_counts(query: Query, answer: Answer, unicode: str = "") -> Counts:
    ranked, tokens, tally = answer
    tally.conclude(query.selection.column)
    pruning = (query.k, query.min_count)
    return Counts(ranked, Facts(query.rule, tally.bytes, tally.lines, tokens, *pruning, unicode))
