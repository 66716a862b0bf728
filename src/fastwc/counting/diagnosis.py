"""What a count says beside its answer: what was left out, and why the answer is empty."""

from __future__ import annotations

from collections.abc import Mapping

from fastwc.counting.query import Answer, Query
from fastwc.errors import warn
from fastwc.inputs.selection import Selection
from fastwc.inputs.stats import InputStats


def emit_warnings(query: Query, answer: Answer) -> None:
    answer.stats.emit_warnings()
    is_empty = not len(answer.ranked) and not answer.written_rows
    if is_empty and query.k != 0 and not query.is_interim and (cause := _why_empty(query, answer)):
        warn(cause)


def warn_of_saved(query: Query, tokens: int) -> None:
    """Say which filters have left nothing of some saved counts."""
    rule = query.rule
    steps = {"`--stop-words`": rule.stop_words, "`--min-length`": rule.min_length > 1}
    steps["`--min-count`"] = query.min_count > 1
    if any(steps.values()):
        warn(_none_of(tokens, "token", "passed", steps))


def _why_empty(query: Query, answer: Answer) -> str | None:
    """Name the step that dropped everything. Those of the token rule keep no tally of their own."""
    stats = answer.stats
    pruning = {"`--only`": query.only, "`--min-count`": query.min_count > 1}
    if answer.tokens and not query.breakdown:
        return None if query.wants_matrix else _none_of(answer.tokens, "token", "passed", pruning)
    if cause := _why_no_text(query, stats):
        return cause
    if not stats.lines or stats.bytes <= stats.lines or stats.records.skipped > stats.records.kept:
        return None
    rule = query.rule
    steps = {
        **(_line_tests(query) if query.record_line_tests else {}),
        "`--column`": query.selection.columns and query.selection.beside,
        f"`--{rule.cut}`": rule.cut in ("field", "pattern"),
        "`--tokens words`": rule.cut == "words",
        "`--replace`": rule.replace,
        "`--mask`": rule.mask,
        "`--transform`": rule.transform,
        "`--stop-words`": rule.stop_words,
        "`--min-length`": rule.min_length > 1,
        "`--ngram`": rule.ngram_lengths[0] > 1,
        **(pruning if query.breakdown else {}),
    }
    count, unit = stats.lines, "line"
    if stats.records.kept and (query.selection.beside or not query.selection.columns):
        count, unit = stats.records.kept, "record"
    if any(steps.values()):
        return _none_of(count, unit, "gave a token under", steps)
    if query.selection.columns:
        return _none_of(stats.records.kept, "record", "had text in", {"`--column`": True})
    return _none_of(count, unit, "held more than white space", {})


def _why_no_text(query: Query, stats: InputStats) -> str | None:
    selection, records, tests = query.selection, stats.records, _line_tests(query)
    picks = "passed" if selection.exclude_lines else "matched"
    if records.read and not records.parsed and not records.skipped:
        steps = (tests if selection.record_tests else {}) | {"`--parse`": selection.parse}
        return _none_of(
            records.read, "line", picks if any(steps.values()) else "held a record", steps
        )
    if records.parsed and not records.kept and (selection.where or selection.period):
        if records.untimed == records.parsed:
            return "no record has a date; see `--time` and `--time-format`"
        return _none_of(records.parsed, "record", "passed", _conditions(selection))
    if records.kept and selection.columns and not stats.lines:
        return _none_of(records.kept, "record", "had text in", {"`--column`": True})
    picks_text = not selection.beside and (selection.columns or not records.read)
    if selection.filters_lines and picks_text and stats.lines and not stats.picked:
        return _none_of(stats.lines, "line", picks, tests)
    return None


def _conditions(selection: Selection) -> dict[str, object]:
    if not (period := selection.period):
        return {"`--where`": True}
    has_others = len(selection.where) > (not period.per)
    return {"`--since`": period.since, "`--until`": period.until, "`--where`": has_others}


def _line_tests(query: Query) -> dict[str, object]:
    return {"`--grep`": query.selection.grep, "`--exclude-lines`": query.selection.exclude_lines}


def _none_of(count: int, unit: str, verb: str, steps: Mapping[str, object]) -> str:
    flags = " and ".join(flag for flag, is_given in steps.items() if is_given)
    return f"0 of {count:,} {unit}{'' if count == 1 else 's'} {verb} {flags}".rstrip()
