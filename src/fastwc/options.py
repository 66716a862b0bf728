"""The keyword options of a count, checked and sorted into what is asked and how it runs."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

from fastwc.counting.backend import choose_kernel
from fastwc.counting.query import Query
from fastwc.errors import UsageError, check_names, whole_number
from fastwc.inputs.selection import SelectOptions, make_selection
from fastwc.runtime.settings import RunOptions, Settings, make_settings
from fastwc.tokens.rule import RuleOptions, make_rule

F = TypeVar("F", bound=Callable[..., Any])


class Options(SelectOptions, RuleOptions, RunOptions, total=False):
    """Each has the meaning of the command's option of that name; see docs/reference.md."""

    kernel: Literal["auto", "avx2", "neon", "portable", "python"] | None
    min_count: int | None


class Request(NamedTuple):
    query: Query
    settings: Settings
    names_rule: bool  # whether the user chose any step of the token rule


def parse(options: Mapping[str, Any]) -> Request:
    check_names(options, ["k", *Options.__annotations__])
    k, min_count = options.get("k"), options.get("min_count")
    steps = _among(options, RuleOptions)
    selection = make_selection(**_among(options, SelectOptions))
    splitting = {name: steps.get(name) for name in ("delimiter", "quoted")}
    if steps.get("field") is None and (selection.names_records or selection.where):
        steps = {name: value for name, value in steps.items() if name not in splitting}
    rule = make_rule(**steps)
    query = Query(
        rule,
        selection if rule.delimiter or rule.quoted else selection.split_by(**splitting),
        choose_kernel(options.get("kernel")),
        None if k is None else whole_number("k", k, 0),
        1 if min_count is None else min(max(whole_number("min_count", min_count, 0), 1), 1 << 62),
    )
    names_rule = any(value is not None and value is not False for value in steps.values())
    return Request(query, make_settings(**_among(options, RunOptions)), names_rule)


def parse_for_str(options: Mapping[str, Any]) -> Request:
    """The same for text that a program holds, and that needs no decoding."""
    query, settings, names_rule = parse(options)
    if query.selection.encoding:
        raise UsageError("encoding applies to files, not to text that is already str")
    selection = query.selection._replace(encoding="utf-8")
    return Request(query._replace(selection=selection), settings, names_rule)


def listing_options(function: F) -> F:
    """Add the names of the options to a docstring, for `help` and a notebook's `?`."""
    groups = {
        "Which text": SelectOptions.__annotations__,
        "What a token is": RuleOptions.__annotations__,
        "Which tokens": ["min_count"],
        "How it runs": ["kernel", *RunOptions.__annotations__],
    }
    lines = ["Options, as on the command line (see `fastwc count --help`):"]
    lines += [f"    {title}: {', '.join(names)}" for title, names in groups.items()]
    function.__doc__ = "\n    ".join([(function.__doc__ or "").rstrip() + "\n", *lines])
    return function


def _among(options: Mapping[str, Any], group: type) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in group.__annotations__}
