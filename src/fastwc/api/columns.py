"""`columns`: the options that make a profile of some records, and its summary."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from fastwc.api import evaluation
from fastwc.api.evaluation import SortedSources
from fastwc.base.checks import as_list, check_names
from fastwc.counting import diagnosis, pipeline
from fastwc.counting.corpus import Files
from fastwc.counting.profile.tallies import LAYOUT, Profile
from fastwc.errors import InputError, UsageError, some, warn
from fastwc.inputs.discover.names import Inputs
from fastwc.inputs.records.stats import MOST_KEYS
from fastwc.inputs.selection import SelectOptions
from fastwc.inputs.sources import STDIN
from fastwc.options.request import Request, parse
from fastwc.results.summary import Summary
from fastwc.runtime.settings import RunOptions
from fastwc.tokens import selectors
from fastwc.tokens.selectors import Selector


class ColumnsOptions(SelectOptions, RunOptions, total=False):
    field: int | str | Sequence[int | str] | None
    delimiter: str | None
    quoted: bool
    kernel: str | None


def columns(inputs: Inputs, **options: Unpack[ColumnsOptions]) -> Summary:
    """Return a row for each column of some records: its kind, and what values it has.

    It takes the options of `count` that pick records and say how to run. `field` picks columns.
    """
    request = parse_options(options)
    return summary_of(evaluation.sources_of(inputs, request), request)


def parse_options(options: Mapping[str, Any]) -> Request:
    check_names(options, [name for name in ColumnsOptions.__annotations__ if name != "column"])
    if options.get("records") == "text":
        raise UsageError("`--records text` has no columns")
    field = options.get("field")
    picked = isinstance(field, str) and selectors.split(field)
    profile = Profile(
        tuple(picked or map(selectors.parse, as_list(field))), is_of_all=field is None
    )
    request = parse({**options, "field": None, "tokens": "lines"})
    return request._replace(query=request.query._replace(profile=profile))


def summary_of(sources: SortedSources, request: Request) -> Summary:
    """Saved counts are a table like any other. Keys that no head shows take a second pass."""
    inputs, (query, settings, _) = [*sources.texts, *(f.source for f in sources.saved)], request
    counted = pipeline.count(query, settings, Files(inputs))
    if late := counted.answer.stats.records.other_keys:
        assert counted.query.profile
        wanted = (*counted.query.profile.selectors, *(Selector(key, key) for key in late))
        if any(source.kind == "pipe" or source.path == STDIN for source in inputs):
            warn(
                f"left out {some(late)}, which the first MiB lacks, since a pipe is read only "
                "once; save it to a file, or name the columns with `--field`"
            )
        elif len(wanted) > MOST_KEYS:
            raise InputError(f"the input has over {MOST_KEYS:,} columns; pick some with `--field`")
        else:
            counted = pipeline.count(
                query._replace(profile=Profile(wanted)), settings, Files(inputs)
            )
    diagnosis.emit_warnings(*counted)
    return Summary(counted.answer.ranked, LAYOUT)
