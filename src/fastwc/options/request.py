"""The keyword options of a count, checked and sorted into what is asked and how it runs."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from fastwc.base.checks import check_names, refuse_tables, whole_number
from fastwc.base.tuples import NamedTuple
from fastwc.counting.backend import choose_kernel
from fastwc.counting.query import Query
from fastwc.errors import UsageError
from fastwc.inputs.selection import SelectOptions, make_selection
from fastwc.runtime.settings import RunOptions, Settings, make_settings
from fastwc.tokens import patterns, selectors
from fastwc.tokens.rule import RuleOptions, make_rule

if TYPE_CHECKING:
    from fastwc.counting.measures.breakdown import Breakdown


class CountOptions(SelectOptions, RuleOptions, RunOptions, total=False):
    """Each has the meaning of the command's option of that name; see docs/reference/."""

    kernel: Literal["auto", "avx512", "avx2", "neon", "portable", "python"] | None


class Options(CountOptions, total=False):
    min_count: int | None
    only: str | os.PathLike[str] | Iterable[str] | None


class BreakdownOptions(TypedDict, total=False):
    by: int | str | Sequence[int | str] | None
    by_file: bool
    per: str | None
    sum: int | str | Sequence[int | str] | None
    stats: int | str | Sequence[int | str] | None
    distinct: int | str | Sequence[int | str] | None
    sort: str | None


class SummaryOptions(Options, BreakdownOptions, total=False):
    """The options of the functions that can give a `Summary`."""


class Request(NamedTuple):
    query: Query
    settings: Settings
    names_rule: bool  # whether the user chose any step of the rule that saved counts must have


def parse(options: Mapping[str, Any], may_summarise: bool = False) -> Request:
    check_names(options, ["k", *(SummaryOptions if may_summarise else Options).__annotations__])
    refuse_tables(only=options.get("only"), stop_words=options.get("stop_words"))
    k, min_count = options.get("k"), options.get("min_count")
    steps = _among(options, RuleOptions)
    selection = make_selection(**_among(options, SelectOptions))
    field, fields = steps.get("field"), []
    if may_summarise and (fields := selectors.parse_several(field)):
        steps["field"] = fields[0].text
    if (per := options.get("per")) is not None:
        from fastwc.inputs.records.time.periods import with_span

        selection = with_span(selection, per)
    if breakdown := _breakdown(options):
        selection = selection._replace(beside=breakdown.beside, by_file=breakdown.by_file)
    splitting = {name: steps.get(name) for name in ("delimiter", "quoted")}
    if field is None:  # `delimiter` and `quoted` then apply only to records.
        steps = {name: value for name, value in steps.items() if name not in splitting}
    rule, settings = make_rule(**steps), make_settings(**_among(options, RunOptions))
    patterns.refuse_slips_in_rule(rule.pattern, rule.replace, rule.cut == "field")
    if (only := options.get("only")) is not None:
        from fastwc.options import shortlist

        only, saved = shortlist.parse(only, settings)
        rule = shortlist.completed(rule, saved, steps) if saved else rule
    if rule.is_of_model and options.get("strip_ansi"):
        raise UsageError("`--strip-ansi` conflicts with a model's tokens, which keep the escapes")
    if rule.delimiter or rule.quoted:  # The rule keeps these, but has no place for `--no-quoted`.
        splitting = {"delimiter": None, "quoted": None if rule.quoted else splitting["quoted"]}
    query = Query(
        rule,
        selection.split_by(**splitting),
        choose_kernel(options.get("kernel")),
        None if k is None else whole_number("k", k, 0),
        1 if min_count is None else min(max(whole_number("min_count", min_count, 0), 1), 1 << 62),
        breakdown=breakdown,
        only=only,
        has_default_scope=steps.get("ngram_within") is None,
    )
    query = query.with_spans().with_default_scope()
    if fields:
        query = query.with_fields(fields)
    elif may_summarise and isinstance(field, str) and "," in (rule.field_selector.name or ""):
        query = query._replace(has_commas=True)
    return Request(query, settings, names_rule(steps))


def parse_top(options: Mapping[str, Any], k: Any, examples: Any, last: Any) -> Request:
    request = parse({**options, "k": whole_number("k", k, 0)}, may_summarise=True)
    query = request.query
    if examples is not None:
        query = query._replace(examples=whole_number("examples", examples, 0))
    return request._replace(query=query if last is None else _with_last(query, last))


def _with_last(query: Query, last: Any) -> Query:
    from fastwc.inputs.records.time import buckets, periods

    if not (seconds := buckets.parse(last, "last").seconds):
        raise UsageError(f"`--last` takes a span of one length, such as 30d, not {last!r}")
    if query.examples or query.rule.doc_freq:
        other = "`--examples`" if query.examples else "`--doc-freq`"
        raise UsageError(f"`--last` and {other} conflict; give `--since` instead")
    if query.rule.is_of_model and query.rule.document != "line":
        raise UsageError("`--last` with a model's tokens needs `--document line`")
    selection = query.selection._replace(period=query.selection.period or periods.Period())
    return query._replace(selection=selection, last=seconds)


def names_rule(options: Mapping[str, Any]) -> bool:
    steps = _among(options, RuleOptions)
    given = {name for name, value in steps.items() if value is not None and value is not False}
    return bool(given - {"stop_words", "min_length", "transform", "document"})


def _breakdown(options: Mapping[str, Any]) -> "Breakdown | None":
    if not (asked := _among(options, BreakdownOptions)):
        return None
    from fastwc.counting.measures.breakdown import Breakdown, make_breakdown

    has_spans, breakdown = asked.pop("per", None) is not None, make_breakdown(**asked)
    if not has_spans:
        return None if breakdown == Breakdown() else breakdown
    of_tokens = {*RuleOptions.__annotations__, "column", "only"} - {"delimiter", "quoted"}
    given = (options.get(name) for name in of_tokens)
    return breakdown._replace(has_tokens=any(v is not None and v is not False for v in given))


def parse_for_str(options: Mapping[str, Any], may_summarise: bool = False) -> Request:
    """Parse the options of a count of `str`, and refuse those that apply only to files."""
    request = parse(options, may_summarise)
    query = request.query
    if query.selection.by_file:
        raise UsageError("by_file applies to files, not to text that is already str")
    for name, value in query.selection.files._asdict().items():
        if value:
            raise UsageError(f"{name} applies to files, not to text that is already str")
    if query.selection.encoding:
        raise UsageError("encoding applies to files, not to text that is already str")
    selection = query.selection._replace(encoding="utf-8")
    return request._replace(query=query._replace(selection=selection))


def _among(options: Mapping[str, Any], group: type) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in group.__annotations__}
