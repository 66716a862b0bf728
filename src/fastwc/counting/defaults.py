"""What only the input can decide of a query: its formats, columns, times and documents.

This is the one place where the heads of the inputs are read before a count.
"""

from fastwc.counting.backend import read_spec
from fastwc.counting.corpus import TEXTS, Corpus, Files, FlowText, Followed, Texts
from fastwc.counting.plan import reopens_standard_input
from fastwc.counting.query import Query
from fastwc.errors import UsageError
from fastwc.inputs.discover.classification import RECORDS, choose
from fastwc.inputs.discover.names import as_file
from fastwc.inputs.read.chunks import check_readable
from fastwc.inputs.sources import unbundled
from fastwc.runtime.settings import Settings
from fastwc.tokens.rule import Rule
from fastwc.tokens.selectors import Selector


def settled(query: Query, settings: Settings, corpus: Corpus) -> Query:
    """Return the whole query, and tell the corpus how it is to be read."""
    if isinstance(corpus, Files):
        if reopens_standard_input(settings) and not isinstance(corpus, Followed):
            corpus.sources = [*map(as_file, corpus.sources)]
        query = _with_formats(_with_columns(query, corpus) if query.profile else query, corpus)
    elif isinstance(corpus, Texts):
        corpus.open(read_spec(query))
    if query.has_commas:
        from fastwc.counting import field_names

        query = field_names.settled(query, corpus)
    if isinstance(corpus, Texts) and query.selection.lacks_time:
        from fastwc.inputs.records.time.columns import with_time

        query = query._replace(
            selection=with_time([TEXTS], read_spec(query), corpus.head(), query.counts_records)
        )
    query = query.with_spans()
    corpus.spec = read_spec(query)
    check_readable(corpus.sources, corpus.spec)
    if corpus.spec.lacks_zone:
        from fastwc.inputs.records.values import first_files

        corpus.spec = first_files.with_zone(corpus.spec, corpus.sources)
    query = _with_orders(query, corpus)
    if corpus.has_text or query.wants_matrix:
        query = _with_documents(query, corpus)
    if query.examples:
        _check_examples(query.rule, corpus)
    return query


def with_seconds(query: Query, corpus: Corpus) -> Query:
    """Make each record's second the last group of a settled query, and tell the corpus so."""
    from fastwc.counting.measures.breakdown import Breakdown

    breakdown = query.breakdown or Breakdown()
    breakdown = breakdown._replace(by=(*breakdown.by, query.selection.period.second))
    selection = query.selection._replace(
        beside=breakdown.beside, time_zone=corpus.spec.selection.time_zone
    )
    timed = query._replace(selection=selection, breakdown=breakdown)
    corpus.spec = read_spec(timed)
    if query.rule.document == "file" or (query.rule.has_boundaries and corpus.spec.gives_values):
        raise UsageError("`--last` takes one record at a time, so it conflicts with `--document`")
    # Shares are of all the span's tokens, so a plain count is shortlisted only once it is added up.
    return timed if query.selection.keeps_records_apart else timed._replace(only=None)


def _with_columns(query: Query, files: Files) -> Query:
    """Give a profile all the columns of the input, unless the user has picked some."""
    from fastwc.counting.profile.columns import columns_of

    assert query.profile
    if not (selectors := query.profile.selectors):
        spec = read_spec(query)
        spec = spec._replace(selection=spec.selection._replace(has_records=True, period=None))
        files.sources = choose(files.sources, spec, "lines")[0]
        selectors = columns_of(files.sources, spec)
    selection = query.selection._replace(beside=selectors, has_records=True)
    return query._replace(selection=selection, profile=query.profile._replace(selectors=selectors))


def _with_formats(query: Query, files: Files) -> Query:
    """Let the files say which of them are records."""
    files.sources, selection = choose(files.sources, read_spec(query), _cut_of(query))
    rule, plain = (
        query.rule,
        [source for source in files.sources if source.is_plain and source.size],
    )
    minds_documents = rule.doc_freq or rule.document or rule.has_paragraphs or query.wants_matrix
    is_mixed = plain and selection.has_records
    if is_mixed and (rule.is_of_model or (minds_documents and rule.document != "file")):
        cure = "and add up the saved counts" if rule.is_of_model else "or give `--document file`"
        raise UsageError(
            f"{next(unbundled(plain)).name}: is plain text, and other inputs are records, whose "
            f"documents differ; count them apart, {cure}"
        )
    return query._replace(selection=selection).with_default_scope()


def _cut_of(query: Query) -> str:
    return RECORDS if query.counts_records and query.selection.lacks_time else query.rule.cut


def _with_documents(query: Query, corpus: Corpus) -> Query:
    """Refuse a rule that this input cannot serve, and choose the kind of document."""
    rule, selection = query.rule, query.selection
    has_fields = rule.cut == "field" or corpus.spec.reads_batches
    if (selection.delimiter or selection.quoted) and not has_fields:
        raise UsageError(f"`--{'quoted' if selection.quoted else 'delimiter'}` needs `--field`")
    if rule.transform and not hasattr(rule.transform, "function"):
        raise UsageError(
            f"the saved counts were made with `--transform` {rule.transform!r}, which is never "
            "imported from a file; to count text with them, give it again"
        )
    if rule.is_of_model:
        _check_model(query, corpus)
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


def _check_model(query: Query, corpus: Corpus) -> None:
    rule, selection = query.rule, query.selection
    if rule.tokenizer and not hasattr(rule.tokenizer, "content"):
        raise UsageError(
            "the saved counts were made with a tokenizer, which they do not hold; "
            "to count text with them, give `--tokenizer` again"
        )
    if isinstance(corpus, FlowText) and not corpus.spec.selectors and rule.document != "line":
        raise UsageError(
            "a flow's text is lines, but a model's tokens are cut from whole documents; "
            "give `--document line`, or give the texts to count_texts"
        )
    picks_lines = selection.text_tests if corpus.spec.selectors else selection.line_tests
    if picks_lines and rule.document != "line":
        option = "`--grep`" if selection.grep else "`--exclude-lines`"
        raise UsageError(
            f"{option} picks lines, but a model's tokens are cut from whole documents; "
            "give `--document line`, or pick records with `--where`"
        )


def _check_examples(rule: Rule, corpus: Corpus) -> None:
    """The search takes one line or record at a time."""
    if rule.is_of_model:
        raise UsageError("`--examples` and a model's tokens conflict; use `--tokens words`")
    is_of_file = rule.ngram_within == "document" and rule.document == "file"
    crosses_lines = rule.ngram > 1 and rule.ngram_within != "line" and rule.document != "line"
    if crosses_lines and (is_of_file or not corpus.spec.reads_records):
        raise UsageError(
            "`--examples` needs n-grams that stay in a line or a record; give `--ngram-within line`"
        )


def _refuse_one_file(corpus: Corpus) -> None:
    if isinstance(corpus, Files) and len(corpus.sources) == 1 and not corpus.sources[0].bundle:
        raise UsageError(
            f"{corpus.sources[0].name}: is one document, so each count would be 1; "
            "give `--document line` or `--document paragraph`"
        )


def _with_orders(query: Query, corpus: Corpus) -> Query:
    """Groups, and the tokens of `--sort token`, go by value, in the first input's spelling."""
    if not (query.breakdown or query.profile):
        return query
    from fastwc.inputs.records.values import first_files

    if profile := query.profile:
        orders = first_files.orders(profile.selectors, corpus.spec, corpus.first_steps)
        return query._replace(profile=profile._replace(orders=orders))
    breakdown = query.breakdown
    assert breakdown
    spec, rule = corpus.spec, query.rule
    columns: list[Selector | None] = [*[None] * breakdown.by_file, *breakdown.by]
    if breakdown.by_time:  # Its text is ISO 8601, whatever the input has.
        columns[breakdown.by_file] = None
    by_token = breakdown.sort == "token" and breakdown.has_tokens
    if by_token and spec.gives_values:
        columns += breakdown.fields or [rule.field_selector]
    elif by_token:  # A plain line may well be one value.
        columns.append(None if spec.reads_records or rule.selector else rule.field_selector)
    orders = first_files.orders(columns, spec, corpus.first_steps)
    takes_records = spec.gives_values or spec.gives_records
    if (
        breakdown.count_name == "lines"
        and takes_records
        and (spec.reads_records or spec.selection.has_records)
    ):
        breakdown = breakdown._replace(count_name="records")
    return query._replace(breakdown=breakdown._replace(orders=orders))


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
