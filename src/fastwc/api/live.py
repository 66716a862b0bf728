"""`--every`: the ranking of a pipe so far, again and again.

Each ranking is an ordinary count of all the text so far, so it is exact under every option.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

from fastwc.api import evaluation
from fastwc.errors import InputError, UsageError, as_written, warn
from fastwc.inputs.sources import Source
from fastwc.inputs.storage.snapshots import snapshots
from fastwc.options.request import Request
from fastwc.results.counts import Counts
from fastwc.runtime.report import in_notebook
from fastwc.runtime.scratch import temporary_path

if TYPE_CHECKING:
    from fastwc.results.summary import Summary

T = TypeVar("T")


def results(sources: Sequence[Source], every: Any, request: Request) -> Iterator[Counts | Summary]:
    """Yield the count of the pipe so far at each interval in which it grew, and at its end."""
    query, settings, _ = request
    if isinstance(every, bool) or not isinstance(every, Real) or not 0 < float(every) < math.inf:
        raise UsageError(f"every must be a number of seconds above 0, not {every!r}")
    if [source.kind for source in sources] != ["pipe"]:
        raise UsageError(
            "`--every` needs one pipe as its input, as in: tail -f FILE | fastwc top10"
        )
    if settings.checkpoint or settings.cluster is not None:
        other = "`--checkpoint`" if settings.checkpoint else "`--cluster`"
        raise UsageError(f"`--every` and {other} conflict")
    if query.examples:
        raise UsageError("`--every` and `--examples` conflict: the text is not kept")
    complaint = ""
    with temporary_path(settings.temp_dir) as path:
        for source, is_last in snapshots(sources[0], float(every), path):
            try:
                so_far = request._replace(query=query._replace(is_interim=not is_last))
                yield evaluation.result_of(evaluation.SortedSources([source], []), so_far)
            except InputError as error:
                # The text may stop inside a record, or before the first that has some column.
                if is_last or as_written(error) == complaint:
                    raise
                complaint = as_written(error)
                warn(f"so far, {complaint}")


def framing(is_terminal: bool) -> tuple[str, str]:
    """What goes before and after each result: on a terminal it replaces the last one."""
    return ("\x1b[H\x1b[2J", "") if is_terminal else ("", "\n")


def show_each(found: Iterator[T]) -> T:
    """In Python: show each result, in a notebook or on standard output, and return the last."""
    handle = None
    for result in found:
        if not in_notebook():
            before, after = framing(sys.stdout.isatty())
            print(f"{before}{result}\n{after}", end="", flush=True)
        elif handle:
            handle.update(result)
        else:
            from IPython.display import display

            handle = display(result, display_id=True)
    return result
