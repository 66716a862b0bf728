"""`--every`: the ranking of a pipe so far, again and again.

The text of each interval is counted by itself, and added to the totals so far. Only while the
pipe's head is still coming, which may change how it is read, is all of it counted each time.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeVar

from fastwc.api import evaluation
from fastwc.api.running import Running
from fastwc.counting import diagnosis
from fastwc.counting.corpus import Files, Followed
from fastwc.counting.query import Query
from fastwc.errors import InputError, UsageError, as_written, warn
from fastwc.inputs.context import ReadSpec
from fastwc.inputs.sources import Source
from fastwc.inputs.storage.snapshots import Follower
from fastwc.options.request import Request
from fastwc.results.counts import Counts
from fastwc.runtime.report import in_notebook
from fastwc.runtime.scratch import temporary_path
from fastwc.runtime.settings import Settings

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
    if query.rule.doc_freq and query.rule.document == "file":
        raise UsageError("a pipe is one document, so `--every` needs `--document line` or another")
    query = evaluation.with_shortlist(query)
    follower = Follower(sources[0], query.selection, float(every))
    corpus, running = Followed(follower), list[Running]()

    def settle() -> tuple[ReadSpec, bool]:
        running.append(Running(query, settings, corpus))
        rule = running[0].query.rule
        spec = corpus.spec._replace(needs_lines=True, is_followed=True)
        return spec, rule.doc_freq and rule.document == "paragraph"

    with temporary_path(settings.temp_dir) as path:
        yield from _of_starts(follower.starts(settle, path), query, settings)
    while not follower.has_ended:
        follower.wait_for_text()
        whole, answer = running[0].count()
        diagnosis.emit_warnings(whole._replace(is_interim=not follower.has_ended), answer)
        yield evaluation.as_result(whole, answer)


def _of_starts(
    starts: Iterator[Source], query: Query, settings: Settings
) -> Iterator[Counts | Summary]:
    complaint, query = "", query._replace(is_interim=True)
    for source in starts:
        try:
            yield evaluation.as_result(*evaluation.count_corpus(Files([source]), query, settings))
        except InputError as error:
            # The text may stop inside a record, or before the first that has some column.
            if as_written(error) == complaint:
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
