"""Sources to a result: text is counted, and saved counts among the sources are added in."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple

from fastwc.counting import doubts, pipeline
from fastwc.counting.backend import backend_for, read_spec
from fastwc.counting.corpus import Files, SeparateTexts, Texts
from fastwc.counting.query import Answer, PriorCounts, Query, TextFile
from fastwc.errors import InputError, UsageError, warn
from fastwc.inputs.names import Inputs, as_file, resolve
from fastwc.inputs.records import folders
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source
from fastwc.option_names import flag_of
from fastwc.options import Request
from fastwc.results import narrowing
from fastwc.results.counts import Counts
from fastwc.results.provenance import Provenance, combine
from fastwc.runtime.settings import Settings

if TYPE_CHECKING:
    from fastwc.results.saved import SavedFile
    from fastwc.results.summary import Summary


class SortedSources(NamedTuple):
    texts: list[Source]
    saved: list["SavedFile"]


def find(inputs: Inputs, query: Query) -> list[Source]:
    """Return the sources of a count, in which small files may be bundled."""
    return resolve(inputs, query.selection, backend_for(query.kernel).scanner)


def sort_sources(sources: Sequence[Source], query: Query | None = None) -> SortedSources:
    """If the query reads records, a folder's files that only describe them are left out."""
    if query and read_spec(query).reads_records:
        sources = folders.data_files(sources)
    found = SortedSources([], [])
    for source in sources:
        if source.kind in ("arrow", "parquet"):
            from fastwc.results.saved import open_saved

            if file := open_saved(source):
                found.saved.append(file)
                continue
        found.texts.append(source)
    return found


def not_saved(name: str) -> InputError:
    return InputError(f"{name}: not saved counts; those are made by count -o FILE.arrow")


def count(sources: SortedSources, request: Request) -> Counts:
    """For a request that cannot give a summary."""
    counts = result_of(sources, request)
    assert isinstance(counts, Counts), "the query has no breakdown"
    return counts


def result_of(sources: SortedSources, request: Request) -> "Counts | Summary":
    result = count_or_write(sources, request)
    assert result is not None, "the query has no output"
    return result


def count_or_write(sources: SortedSources, request: Request) -> "Counts | Summary | None":
    """Return None if the workers have written the counts to the query's output."""
    (texts, saved), (query, settings, _) = sources, request
    prior, before = PriorCounts(), Provenance(query.rule, 0, 0, 0, documents=0)
    if saved:
        _check_options(sources, request)
        narrowed = [file for file in saved if _narrow(file, query)]
        needs_total = (narrowed and not saved[0].provenance.pruning) or query.only
        if not texts and len(saved) == 1 and not query.breakdown and not needs_total:
            return _filtered(saved[0], query, settings)
        named = [(file.source.name, file.provenance) for file in saved]
        if texts:
            saved[0].check_rule()
            named.append(("the text", Provenance(saved[0].provenance.rule, 0, 0, 0, documents=0)))
        before = combine(named)
        query = query._replace(rule=narrowing.for_text(before.rule, query.rule))
        if not texts and before.documents is not None:  # Their number is then to be kept.
            query = query._replace(rule=query.rule._replace(document=query.rule.document or "file"))
        texts = sort_sources(texts, query).texts  # The saved rule may be what names a column.
        batches = chain.from_iterable(file.batches(settings) for file in saved)
        prior = PriorCounts(batches, sum(f.size for f in saved), [f.source for f in saved])
    texts = _as_files(texts, settings)
    pipes = None
    if query.has_commas and not saved:
        from fastwc import field_names

        query, pipes = field_names.settle_for_files(query, texts)
    # Only the caller's writer warns of tokens that hold the format's separator.
    if query.breakdown or (
        query.output and query.output.format.blanks and query.rule.allows_blanks
    ):
        query = query._replace(output=None)
    elif query.output and query.rule.allows_line_ends:
        path, format = query.output
        query = query._replace(output=TextFile(path, format.escaping_line_ends()))
    answer = pipeline.count(query, settings, Files(texts, read_spec(query), pipes), prior)
    answer.stats.bytes += before.bytes
    answer.stats.lines += before.lines
    if query.rule.doc_freq and not query.rule.document and len(texts) == 1:
        _warn_of_one_file(answer, texts[0])
    doubts.emit_warnings(query, read_spec(query), answer, has_files=bool(texts))
    before = before._replace(unicode="") if texts else before
    return None if answer.is_written else as_result(query, answer, before)


def _warn_of_one_file(answer: Answer, source: Source) -> None:
    if answer.documents and answer.documents.kind == "file" and not source.bundle:
        warn(f"{source.name}: is one document, so each count is 1; see --document")


def count_files(texts: list[Source], query: Query, settings: Settings) -> Answer:
    answer = pipeline.count(query, settings, Files(_as_files(texts, settings), read_spec(query)))
    doubts.emit_warnings(query, read_spec(query), answer, has_files=True)
    return answer


def count_texts(texts: Iterable[Any], request: Request) -> tuple[Query, Answer]:
    """Count texts that a program holds. Also return the query, which they may have to settle."""
    from fastwc.inputs.formats import objects

    query, spec = request.query, read_spec(request.query)
    if spec.gives_passages and not spec.selectors:
        corpus: Texts = SeparateTexts(*objects.batches_of(texts), spec)
    else:
        pieces, held = objects.pieces_of(texts, spec.scanner)
        if query.has_commas:
            from fastwc import field_names

            query, pieces = field_names.settle_for_texts(query, pieces)
        corpus = Texts(pieces, held, read_spec(query))
    answer = pipeline.count(query, request.settings, corpus)
    doubts.emit_warnings(query, read_spec(query), answer, has_files=False)
    return query, answer


def _as_files(texts: list[Source], settings: Settings) -> list[Source]:
    """Neither a cluster nor a checkpoint could open standard input again."""
    return [*map(as_file, texts)] if settings.cluster is None and not settings.checkpoint else texts


def count_sides(a: Sequence[Source], b: Sequence[Source], request: Request) -> list[Counts]:
    """Count two sides that are to be compared. Text takes the rule of saved counts on either."""
    query, settings, names_rule = request
    sides = {"a": sort_sources(a, query), "b": sort_sources(b, query)}
    if saved := [file for side in sides.values() for file in side.saved]:
        rule = combine([(file.source.name, file.provenance) for file in saved], "compared").rule
        asked = query.rule if names_rule else narrowing.narrowed(rule, query.rule)
        # Either may be left out. One that is given stays, so that the saved side can refuse it.
        document = query.rule.document or rule.document
        transform = query.rule.transform or rule.transform
        query = query._replace(rule=asked._replace(document=document, transform=transform))
    has_text = any(side.texts for side in sides.values())
    if saved and has_text:
        saved[0].check_rule()
    counted = []
    for name, side in sides.items():
        # The selection is for the text. If neither side has any, it stays, and is refused.
        its_query = query._replace(selection=Selection()) if has_text and not side.texts else query
        checkpoint = f"{settings.checkpoint}/{name}" if settings.checkpoint else None
        its_settings = settings._replace(checkpoint=checkpoint)
        counted.append(count(side, Request(its_query, its_settings, names_rule)))
    return counted


def as_result(query: Query, answer: Answer, before: Provenance | None = None) -> "Counts | Summary":
    if not query.breakdown:
        return as_counts(query, answer, before)
    from fastwc.results.summary import Summary

    return Summary(answer.ranked, query.breakdown)


def as_counts(query: Query, answer: Answer, before: Provenance | None = None) -> Counts:
    """`before` is the provenance of any saved counts that were added."""
    rule, ledger, documents = query.rule, answer.documents, None
    if ledger:
        rule = rule._replace(document=rule.document or ledger.kind)
        earlier = before.documents if before else 0
        documents = None if earlier is None else earlier + ledger.count
    provenance = Provenance(
        rule.defining._replace(transform=str(rule.transform)),
        answer.stats.bytes,
        answer.stats.lines,
        answer.tokens,
        query.k,
        query.min_count,
        before.unicode if before else "",
        documents,
        only=bool(query.only),
    )
    return Counts(answer.ranked, provenance)


def _check_options(sources: SortedSources, request: Request) -> None:
    name, rule = sources.saved[0].source.name, sources.saved[0].provenance.rule
    if (breakdown := request.query.breakdown) and (options := breakdown.record_options):
        raise UsageError(f"{name}: holds counts, which have no records or files for {options[0]}")
    if different := narrowing.unmet(rule, request.query.rule, request.names_rule):
        flags = ", ".join(map(flag_of, different))
        raise UsageError(f"{name}: was counted with another token rule: {flags}")
    if not sources.texts and request.query.selection.picks_text:
        raise UsageError(f"{name}: holds counts, so no column or lines can be picked from it")


def _narrow(file: "SavedFile", query: Query) -> bool:
    """Make a file drop what the query drops. Return whether that is more than it has dropped."""
    rule = narrowing.narrowed(file.provenance.rule, query.rule)
    if is_narrower := rule != file.provenance.rule:
        file.narrow(rule, backend_for(query.kernel).dropper(rule))
    return is_narrower


def _filtered(file: "SavedFile", query: Query, settings: Settings) -> Counts:
    """One saved file is in rank order already, and needs no count."""
    if (held := file.provenance.k) and query.k and query.k > held:
        warn(f"{file.source.name}: holds only the top {held}")
    pruning = query.k, query.min_count
    counts = Counts(file.ranked(settings, *pruning), file.provenance.pruned(*pruning))
    if not counts and file.provenance.tokens and query.k != 0:
        doubts.warn_of_saved(query, file.provenance.tokens)
    return counts
