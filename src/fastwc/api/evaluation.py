"""Sources to a result: text is counted, and saved counts among the sources are added in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from fastwc.base.tuples import NamedTuple
from fastwc.counting import diagnosis, pipeline
from fastwc.counting.backend import backend_for
from fastwc.counting.corpus import Corpus, Files, FlowText
from fastwc.counting.plan import is_ranked_already, reopens_standard_input
from fastwc.counting.query import Answer, Counted, PriorCounts, Query
from fastwc.errors import InputError, UsageError
from fastwc.inputs.discover.names import Inputs, as_file, resolve
from fastwc.inputs.sources import Source
from fastwc.inputs.storage.compression.inflation import Inflation
from fastwc.options.request import Request
from fastwc.results.counts import Counts
from fastwc.results.provenance import Provenance
from fastwc.runtime.job import Job
from fastwc.runtime.settings import Settings
from fastwc.runtime.task import Part

if TYPE_CHECKING:
    from fastwc.results.saved.files import SavedFile
    from fastwc.results.summary import Summary

_NO_PRIOR = PriorCounts()


class SortedSources(NamedTuple):
    texts: list[Source]
    saved: list[SavedFile]


def find(inputs: Inputs, request: Request) -> list[Source]:
    """Return the sources of a count, in which small files may be bundled."""

    def inflation() -> Inflation:
        from fastwc.counting.headroom import listing

        return listing(request.settings)

    query = request.query
    return resolve(inputs, query.selection, backend_for(query.kernel).scanner, inflation)


def sources_of(inputs: Inputs, request: Request) -> SortedSources:
    return sort_sources(find(inputs, request))


def texts_of(inputs: Inputs, request: Request, why_not_saved: str) -> list[Source]:
    """Return the sources of a count that saved counts cannot serve."""
    texts, saved = sources_of(inputs, request)
    if saved:
        raise UsageError(f"{saved[0].source.name}: holds counts, {why_not_saved}")
    return texts


def sort_sources(sources: Sequence[Source]) -> SortedSources:
    if any(source.table_format for source in sources):  # A half-written table must not be opened.
        from fastwc.inputs.discover.markers import data_files

        sources = data_files(sources)
    found = SortedSources([], [])
    for source in sources:
        if source.format in ("arrow", "parquet"):
            from fastwc.results.saved.files import open_saved

            if file := open_saved(source):
                found.saved.append(file)
                continue
        found.texts.append(source)
    return found


def not_saved(name: str) -> InputError:
    return InputError(f"{name}: not saved counts; those are made by count -o FILE.arrow")


def count(sources: SortedSources, request: Request) -> Counts:
    """Count for a request that has no breakdown, and so gives no summary."""
    counts = result_of(sources, request)
    assert isinstance(counts, Counts), "the query has no breakdown"
    return counts


def result_of(sources: SortedSources, request: Request) -> Counts | Summary:
    result = count_or_write(sources, request)
    assert result is not None, "the query has no output"
    return result


def count_or_write(sources: SortedSources, request: Request) -> Counts | Summary | None:
    """Return None if the workers have written the counts to the query's output."""
    (texts, saved), (query, settings, _) = sources, request
    prior, before = _NO_PRIOR, None
    if saved:
        from fastwc.api import saved_inputs

        saved_inputs.check_options(saved[0], request, bool(texts))
        drops_more = saved_inputs.narrow(saved, query)
        loses_tokens = drops_more and not saved[0].provenance.pruning
        if is_ranked_already(query, len(saved), bool(texts), loses_tokens):
            return saved_inputs.filtered(saved[0], query, settings)
        before = saved_inputs.provenance_of(saved, query, bool(texts))
        query = saved_inputs.under_their_rule(query, before, bool(texts))
        prior = saved_inputs.rows_of(saved, before, settings)
    if query.examples:
        return _with_examples(texts, query, settings)
    counted = count_corpus(Files(texts), query, settings, prior)
    return None if counted.answer.is_written else as_result(*counted, before)


@contextmanager
def readable_again(texts: list[Source], settings: Settings, option: str) -> Iterator[list[Source]]:
    """Copy each pipe to a temporary file, for an option that reads the input more than once."""
    from fastwc.inputs.storage.snapshots import copied
    from fastwc.runtime.scratch import temporary_path

    with ExitStack() as stack:
        texts = [*map(as_file, texts)] if reopens_standard_input(settings) else [*texts]
        for number, source in enumerate(texts):
            if source.kind == "pipe":
                if settings.cluster is not None:
                    raise UsageError(
                        f"{source.name}: {option} on a cluster needs files, not a pipe"
                    )
                path = stack.enter_context(temporary_path(settings.temp_dir))
                texts[number] = copied(source, path)
        yield texts


def _with_examples(texts: list[Source], query: Query, settings: Settings) -> Counts | Summary:
    with readable_again(texts, settings, "`--examples`") as texts:
        query, answer = count_corpus(Files(texts), query, settings)
    result, found = as_result(query, answer), answer.examples or {}
    result.examples = {key[0] if len(key) == 1 else key: places for key, places in found.items()}
    return result


def count_corpus(
    corpus: Corpus, query: Query, settings: Settings, prior: PriorCounts = _NO_PRIOR
) -> Counted:
    if query.last:
        from fastwc.api.running import Running

        counted = Running(with_shortlist(query), settings, corpus).count()
    else:
        counted = pipeline.count(with_shortlist(query), settings, corpus, prior)
    diagnosis.emit_warnings(*counted)
    return counted


def count_flow_text(job: Job, parts: Sequence[tuple[Part, int]], request: Request) -> Counts:
    """Count the lines that a flow has written, on its job. Each part comes with its size."""
    query, settings, _ = request
    counted = pipeline.count_in(job, with_shortlist(query), settings, FlowText(parts))
    diagnosis.emit_warnings(*counted)
    return as_counts(*counted)


def with_shortlist(query: Query) -> Query:
    """Read the entries of `--only`. They are folded by the rule, so that must be final."""
    if not query.only or not query.only.entries:
        return query
    return query._replace(only=pipeline.shortlist(query.only.entries(query.rule), query.kernel))


def as_result(query: Query, answer: Answer, before: Provenance | None = None) -> Counts | Summary:
    if not query.breakdown:
        return as_counts(query, answer, before)
    from fastwc.results.summary import Summary

    is_plain = not query.breakdown.record_options
    heading = "" if query.breakdown.fields else query.rule.selector
    provenance = _provenance(query, answer, before) if is_plain else None
    ranked = answer.ranked
    if query.breakdown.by_time:
        from fastwc.results import series

        span = query.selection.period.per._replace(zone=query.selection.time_zone)
        ranked = series.completed(ranked, query.breakdown, span, query.min_count > 1)
    return Summary(ranked, query.breakdown.layout.headed(heading), provenance)


def as_counts(query: Query, answer: Answer, before: Provenance | None = None) -> Counts:
    return Counts(answer.ranked, _provenance(query, answer, before))


def _provenance(query: Query, answer: Answer, before: Provenance | None) -> Provenance:
    """`before` is the provenance of any saved counts that were added."""
    rule, index, documents = query.rule, answer.documents, None
    if index:
        rule = rule._replace(document=rule.document or index.kind)
        earlier = before.documents if before else 0
        documents = None if earlier is None else earlier + index.count
    return Provenance(
        rule.defining._replace(transform=str(rule.transform), tokenizer=str(rule.tokenizer)),
        answer.stats.bytes,
        answer.stats.lines,
        answer.tokens,
        query.k,
        query.min_count,
        before.unicode if before else "",
        documents,
        only=bool(query.only),
        code=rule.transform_code or (before.code if before else ""),
    )
