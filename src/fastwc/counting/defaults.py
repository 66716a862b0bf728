"""What only the input can decide of a query: the kind of document, and whether it has that."""

from fastwc.counting.corpus import Corpus, Files
from fastwc.counting.measures.breakdown import Breakdown
from fastwc.counting.query import Query
from fastwc.errors import UsageError
from fastwc.tokens.rule import Rule
from fastwc.tokens.selectors import Selector


def settled(query: Query, corpus: Corpus) -> Query:
    if corpus.spec.lacks_zone:
        from fastwc.inputs.records.values import first_files

        corpus.spec = first_files.with_zone(corpus.spec, corpus.sources)
    if query.breakdown:
        query = query._replace(breakdown=_with_orders(query.breakdown, query, corpus))
    rule = query.rule
    if isinstance(corpus, Files) and not corpus.sources and not query.wants_matrix:
        # With no text, there is nothing for the steps to do, and no function for a transform.
        idle = Rule(document="file" if rule.has_documents else "")
        return query._replace(rule=idle, only=query.only and query.only.under(rule))
    selection = query.selection
    has_fields = rule.cut == "field" or corpus.spec.reads_batches
    if (selection.delimiter or selection.quoted) and not has_fields:
        raise UsageError(f"`--{'quoted' if selection.quoted else 'delimiter'}` needs `--field`")
    if rule.transform and not hasattr(rule.transform, "function"):
        raise UsageError(
            f"the saved counts were made with `--transform` {rule.transform!r}, which is never "
            "imported from a file; to count text with them, give it again"
        )
    if not (rule.has_boundaries or query.wants_matrix):
        return query
    kinds = corpus.kinds_of_documents()
    if query.has_documents:
        rule = rule._replace(document=rule.document or kinds[0])
        if not rule.document or rule.document not in kinds:
            known = " or ".join(dict.fromkeys(filter(None, kinds)))
            raise UsageError(f"`--document` must be {known} for this input, with these options")
    if rule.has_paragraphs and "paragraph" not in kinds:
        raise UsageError(f"`--ngram-within {rule.ngram_within}` needs text with its blank lines")
    if rule.has_paragraphs and query.selection.grep:
        raise UsageError("`--grep` and paragraphs conflict: it drops the blank lines that end them")
    if query.selection.keeps_records_apart:
        _check_summary(query._replace(rule=rule), corpus)
    if rule.doc_freq and rule.document == "file" and not query.rule.document:
        _refuse_one_file(corpus)
    return query._replace(rule=rule)


def _refuse_one_file(corpus: Corpus) -> None:
    if isinstance(corpus, Files) and len(corpus.sources) == 1 and not corpus.sources[0].bundle:
        raise UsageError(
            f"{corpus.sources[0].name}: is one document, so each count would be 1; "
            "give `--document line` or `--document paragraph`"
        )


def _with_orders(breakdown: Breakdown, query: Query, corpus: Corpus) -> Breakdown:
    """Groups, and the tokens of `--sort token`, go by value, in the first input's spelling."""
    from fastwc.inputs.records.values import first_files

    spec, rule = corpus.spec, query.rule
    columns: list[Selector | None] = [*[None] * breakdown.by_file, *breakdown.by]
    if breakdown.sort == "token" and spec.gives_values:
        columns += breakdown.fields or [rule.field_selector]
    elif breakdown.sort == "token":  # A plain line may well be one value.
        columns.append(None if spec.reads_records or rule.selector else rule.field_selector)
    return breakdown._replace(orders=first_files.orders(columns, spec, corpus.first_steps))


def _check_summary(query: Query, corpus: Corpus) -> None:
    """A summary sees one record's text at a time."""
    assert query.breakdown
    rule, option = query.rule, query.breakdown.record_options[0]
    asked = "`--doc-freq`" if rule.doc_freq else "`--document`"
    asked = "`--ngram-within`" if rule.ngram_within != "line" else asked
    if corpus.spec.gives_values or not query.selection.beside:
        where = "where `--field` gives the tokens" if corpus.spec.gives_values else "without `--by`"
        raise UsageError(f"{asked} and {option} conflict {where}")
    if rule.document == "file":
        raise UsageError(f"{option} needs documents that lie within a record; see `--document`")
