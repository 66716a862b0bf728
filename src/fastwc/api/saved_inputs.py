"""Saved counts among a count's inputs: whether they fit its options, and what they add to it."""

from collections.abc import Sequence
from itertools import chain

from fastwc.counting import diagnosis
from fastwc.counting.backend import backend_for
from fastwc.counting.query import PriorCounts, Query
from fastwc.errors import UsageError, marked, warn
from fastwc.options.request import Request
from fastwc.results.counts import Counts
from fastwc.results.provenance import Provenance, combine
from fastwc.results.saved import filters
from fastwc.results.saved.files import SavedFile
from fastwc.runtime.settings import Settings
from fastwc.tokens.rule import PRETOKENS


def check_options(file: SavedFile, request: Request, has_text: bool) -> None:
    name, query = file.source.name, request.query
    if query.breakdown and (options := query.breakdown.record_options):
        raise UsageError(f"{name}: holds counts, which have no records or files for {options[0]}")
    if query.examples or query.last:
        lacking = "text for `--examples`" if query.examples else "times for `--last`"
        raise UsageError(f"{name}: holds counts, which have no {lacking}")
    saved = file.provenance.rule
    if saved.cut in PRETOKENS and query.rule.stop_words:
        raise UsageError(f"{name}: holds pre-tokens, whose spaces `--stop-words` cannot match")
    if different := filters.unmet(saved, query.rule_beside(saved), request.names_rule):
        flags = ", ".join(map(marked, different))
        raise UsageError(f"{name}: was counted with another token rule: {flags}")
    # An option that only asks for the text as it is, such as `--no-quoted`, picks nothing.
    selection = query.selection._replace(
        quoted=query.selection.quoted or None,
        encoding=None if query.selection.is_utf8 else query.selection.encoding,
        strip_ansi=True,
    )
    if not has_text and selection.picks_text:
        raise UsageError(f"{name}: holds counts, so no column or lines can be picked from it")


def narrow(saved: Sequence[SavedFile], query: Query) -> bool:
    """Make the files drop what the query drops. Return whether any now drops more than it did."""
    drops_more, rules = False, {file.provenance.rule for file in saved}
    for file in saved:
        rule = filters.narrowed(filters.matched(file.provenance.rule, rules), query.rule)
        if rule != file.provenance.rule:
            file.narrow(rule, backend_for(query.kernel).dropper(rule))
            drops_more = True
    return drops_more


def filtered(file: SavedFile, query: Query, settings: Settings) -> Counts:
    """One saved file is in rank order already, and needs no count."""
    if (held := file.provenance.k) and query.k and query.k > held:
        warn(f"{file.source.name}: holds only the top {held}")
    pruning = query.k, query.min_count
    counts = Counts(file.ranked(settings, *pruning), file.provenance.pruned(*pruning))
    if not counts and file.provenance.tokens and query.k != 0:
        diagnosis.warn_of_saved(query, file.provenance.tokens)
    return counts


def provenance_of(saved: Sequence[SavedFile], query: Query, has_text: bool) -> Provenance:
    """Add up the files' totals. Refuse files that cannot be added to each other, or to text."""
    named = [(file.source.name, file.provenance) for file in saved]
    if not has_text:
        return combine(named)
    saved[0].check_rule()
    text = Provenance(
        saved[0].provenance.rule, 0, 0, 0, documents=0, code=query.rule.transform_code
    )
    return combine([*named, ("the text", text)])._replace(unicode="")


def under_their_rule(query: Query, before: Provenance, has_text: bool) -> Query:
    rule = filters.for_text(before.rule, query.rule)
    if not has_text and before.documents is not None:
        # Only a count that has a kind of document passes on their number.
        rule = rule._replace(document=rule.document or "file")
    return query._replace(rule=rule, has_default_scope=False, has_commas=False)


def rows_of(saved: Sequence[SavedFile], totals: Provenance, settings: Settings) -> PriorCounts:
    batches = chain.from_iterable(file.batches(settings) for file in saved)
    size, sources = sum(file.size for file in saved), [file.source for file in saved]
    return PriorCounts(batches, size, sources, totals.bytes, totals.lines)
