"""The keyword options of a count, checked and sorted into what is asked and how it runs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

from fastwc.counting.query import Query, choose_kernel
from fastwc.errors import check_names, whole_number
from fastwc.inputs.selection import SelectOptions, make_selection
from fastwc.runtime.settings import RunOptions, Settings, make_settings
from fastwc.tokens.rule import RuleOptions, make_rule


class Options(SelectOptions, RuleOptions, RunOptions, total=False):
    """Each has the meaning of the command's option of that name; see docs/reference.md."""

    kernel: Literal["auto", "avx2", "neon", "portable", "python"] | None
    min_count: int | None


def parse(options: Mapping[str, Any]) -> tuple[Query, Settings]:
    check_names(options, ["k", *Options.__annotations__])
    k, min_count = options.get("k"), options.get("min_count")
    query = Query(
        make_rule(**_among(options, RuleOptions)),
        make_selection(**_among(options, SelectOptions)),
        choose_kernel(options.get("kernel")),
        None if k is None else whole_number("k", k, 0),
        1 if min_count is None else min(max(whole_number("min_count", min_count, 0), 1), 1 << 62),
    )
    return query, make_settings(**_among(options, RunOptions))


def names_rule(options: Mapping[str, Any]) -> bool:
    """Whether the user chose any step of the token rule."""
    given = _among(options, RuleOptions).values()
    return any(value is not None and value is not False for value in given)


def _among(options: Mapping[str, Any], group: type) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in group.__annotations__}
