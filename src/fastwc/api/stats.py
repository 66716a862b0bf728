"""`stats`: the totals of an input, or of each of its groups."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack, overload

from fastwc.api import evaluation
from fastwc.api.evaluation import SortedSources
from fastwc.base.checks import check_names
from fastwc.errors import UsageError, warn
from fastwc.inputs.discover.names import Inputs
from fastwc.options.request import CountOptions, Request, parse
from fastwc.results.counts import Counts, Stats

if TYPE_CHECKING:
    from fastwc.results.summary import Summary


class StatsOptions(CountOptions, total=False):
    by: int | str | Sequence[int | str] | None
    by_file: bool
    per: str | None


_GROUPS = StatsOptions.__annotations__.keys() - CountOptions.__annotations__.keys()


@overload
def stats(inputs: Inputs, **options: Unpack[CountOptions]) -> Stats: ...
@overload
def stats(inputs: Inputs, **options: Unpack[StatsOptions]) -> Summary: ...
def stats(inputs: Inputs, **options: Any) -> Stats | Summary:
    """Return the totals of some inputs as a dict, or with groups, a row of totals for each.

    It takes `by`, `by_file` and `per`, and the options of `count` that pick text, make tokens and
    say how to run.
    """
    request = parse_options(options)
    return totals_of(evaluation.sources_of(inputs, request), request)


def parse_options(options: Mapping[str, Any]) -> Request:
    check_names(options, StatsOptions.__annotations__)
    has_groups = any(options.get(name) not in (None, False, [], ()) for name in _GROUPS)
    if not has_groups:
        return parse({name: value for name, value in options.items() if name not in _GROUPS})
    if all(options.get(cut) is None for cut in ("tokens", "field", "pattern", "tokenizer")):
        # Without a way to cut tokens, `--per` would count only records.
        options = {**options, "tokens": "space"}
    request = parse(options, may_summarise=True)
    query = request.query
    assert query.breakdown
    if query.breakdown.fields:
        raise UsageError("stats takes one name in `--field`; give the others to `--by`")
    totals = query._replace(breakdown=query.breakdown.of_totals(), has_commas=False)
    return request._replace(query=totals)


def totals_of(sources: SortedSources, request: Request) -> Stats | Summary:
    result = evaluation.result_of(sources, request)
    if not isinstance(result, Counts):
        return result
    if request.query.rule.document and result._provenance.documents is None:
        warn("the counts were saved without `--document`, so their documents are not known")
    return Stats(result.stats())
