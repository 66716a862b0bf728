"""`phrases`: the options and the inputs that make a count of pairs, and its summary."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from fastwc import combining
from fastwc.combining import SortedSources
from fastwc.counting import phrases
from fastwc.counting.pairs import SCORED
from fastwc.errors import InputError, MergeError, UsageError
from fastwc.option_names import flag_of
from fastwc.options import Request, names_rule, parse
from fastwc.results.summary import Summary
from fastwc.tokens.text import as_text, encode

_NOT_ALL_PAIRS = ("ngram", "field", "only", "doc_freq")


def parse_options(options: Mapping[str, Any]) -> Request:
    for name in _NOT_ALL_PAIRS:
        if options.get(name) not in (None, False) and (name, options[name]) != ("ngram", 2):
            raise UsageError(f"phrases takes no {flag_of(name)}: it needs every pair of tokens")
    if options.get("tokens") == "lines":
        raise UsageError("phrases takes no --tokens lines: that gives one token a line")
    return parse({**options, "ngram": 2})._replace(names_rule=names_rule(options))


def summary_of(sources: SortedSources, request: Request) -> Summary:
    for file in sources.saved:
        name, saved = file.source.name, file.provenance
        if saved.rule.ngram != 2:
            raise UsageError(f"{name}: phrases need counts that were saved with --ngram 2")
        if saved.pruning:
            raise MergeError(
                f"{name}: phrases need every pair, not pruned counts ({saved.pruning})"
            )
    query, rule = request.query, request.query.rule
    whole = query._replace(rule=rule, k=None, min_count=1)
    pairs = combining.count(sources, request._replace(query=whole))
    try:
        ranked = phrases.best(pairs._ranked, pairs.total(), encode(" "), query, request.settings)
    except LookupError as error:
        raise InputError(_why_unclear(error.args[0], sources)) from error
    return Summary(ranked, SCORED)


def _why_unclear(pair: bytes, sources: SortedSources) -> str:
    shown = repr(as_text(pair[:80]))
    if not sources.saved:
        return f"phrases cannot take tokens that hold a line end, as in the pair {shown}"
    name = sources.saved[0].source.name
    return f"{name}: does not tell where the first token of {shown} ends; give phrases the text"
