"""`phrases`: the options and the inputs that make a count of pairs, and its summary."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from fastwc.api import evaluation
from fastwc.api.evaluation import SortedSources
from fastwc.counting.measures import phrases
from fastwc.counting.measures.association import SCORED
from fastwc.errors import InputError, MergeError, UsageError, marked, warn
from fastwc.options.request import BreakdownOptions, Request, names_rule, parse
from fastwc.results.summary import Summary
from fastwc.tokens.rule import PRETOKENS
from fastwc.tokens.text import as_text, encode

_EVERY_PAIR = "phrases needs the count of every pair of tokens"


def parse_options(options: Mapping[str, Any]) -> Request:
    for name in ("field", "only", "doc_freq", *BreakdownOptions.__annotations__):
        if options.get(name) is not None and options[name] is not False:
            raise UsageError(f"{marked(name)} is refused: {_EVERY_PAIR}")
    if options.get("tokens") == "lines":
        raise UsageError(f"`--tokens lines` is refused: {_EVERY_PAIR}")
    if options.get("tokens") in PRETOKENS:
        raise UsageError("phrases cannot join pre-tokens, which hold spaces; use `--tokens words`")
    if options.get("ngram") not in (None, 2, "2", (2, 2)):
        raise UsageError(f"`--ngram` can only be 2: {_EVERY_PAIR}")
    request = parse({**options, "ngram": 2})
    # `ngram` was added above, so it does not count as a rule that the user named.
    return request._replace(names_rule=names_rule(options))


def summary_of(sources: SortedSources, request: Request) -> Summary:
    for file in sources.saved:
        name, saved = file.source.name, file.provenance
        if [*saved.rule.ngram_lengths] != [2] or saved.rule.doc_freq:
            raise UsageError(
                f"{name}: phrases needs counts that were saved with `--ngram 2`, "
                "and no `--doc-freq`"
            )
        if saved.pruning:
            raise MergeError(f"{name}: holds pruned counts ({saved.pruning}); {_EVERY_PAIR}")
    # A token may hold a space, so a line end is the clearer joint. Saved pairs have the space.
    query, joint = request.query, " " if sources.saved else "\n"
    whole = query._replace(rule=query.rule._replace(joint=joint), k=None, min_count=1)
    pairs = evaluation.count(sources, request._replace(query=whole))
    try:
        ranked = phrases.best(pairs._ranked, pairs.total(), encode(joint), query, request.settings)
    except LookupError as error:
        raise InputError(_why_unclear(error.args[0], sources)) from error
    if pairs and query.k != 0 and not len(ranked):
        passed = f"passed `--min-count {query.min_count}` and were above chance"
        warn(f"0 of {len(pairs):,} distinct pairs {passed}")
    return Summary(ranked, SCORED)


def _why_unclear(pair: bytes, sources: SortedSources) -> str:
    shown = repr(as_text(pair[:80]))
    if not sources.saved:
        return f"phrases cannot take tokens that hold a line end, as in the pair {shown}"
    name = sources.saved[0].source.name
    return f"{name}: does not tell where the first token of {shown} ends; give phrases the text"
