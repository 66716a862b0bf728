"""`compare`: count two sides under one rule, and find what is most typical of the first."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, Unpack

from fastwc.api import evaluation
from fastwc.api.docstrings import with_options
from fastwc.api.evaluation import SortedSources
from fastwc.base.checks import check_names, whole_number
from fastwc.counting import defaults, diagnosis, pipeline
from fastwc.counting.backend import read_spec
from fastwc.counting.corpus import Files
from fastwc.counting.measures import layout
from fastwc.counting.query import PriorCounts, Query, RunningCount
from fastwc.counting.ranked import Ranked
from fastwc.errors import InputError, UsageError, warn
from fastwc.inputs.discover.names import Inputs
from fastwc.inputs.records.where import conditions
from fastwc.inputs.records.where.conditions import Condition
from fastwc.inputs.selection import Selection
from fastwc.inputs.sources import Source
from fastwc.options.request import CountOptions, Request, parse
from fastwc.results.counts import Counts
from fastwc.results.provenance import Provenance, combine
from fastwc.results.saved import filters
from fastwc.results.write import signatures
from fastwc.runtime.settings import Settings
from fastwc.tokens.text import encode

if TYPE_CHECKING:
    from fastwc.results.comparison import Comparison


@with_options(CountOptions.__annotations__)
def compare(
    a: Inputs,
    b: Inputs | None = None,
    *,
    split: str | None = None,
    k: int = 20,
    min_count: int = 1,
    **options: Unpack[CountOptions],
) -> Comparison:
    """Return the `k` tokens most typical of one input against another.

    With `split` there is only `a`, and its records that pass that condition are held against the
    others.
    """
    if (b is None) == (split is None):
        raise UsageError("compare needs either a second input or `--split`")
    request = parse_options(options, k, min_count)
    sides = [evaluation.find(side, request) for side in (a, b) if side is not None]
    return of_sides(sides, split, request)


def parse_options(options: Mapping[str, Any], k: Any, min_count: Any) -> Request:
    check_names(options, CountOptions.__annotations__)
    return parse({**options, "k": whole_number("k", k, 0), "min_count": min_count}, True)


def of_sides(sides: Sequence[Sequence[Source]], split: str | None, request: Request) -> Comparison:
    """There are two sides, or one that is to be split."""
    k, min_count = request.query.k or 0, request.query.min_count
    counter = _Sides(request._replace(query=request.query._replace(k=None, min_count=1)))
    a, b = counter.of_two(*sides) if split is None else counter.of_split(sides[0], split)
    comparison = a._compare(b, k, min_count, request.settings)
    if breakdown := counter.query.breakdown:
        comparison._fields = breakdown.layout.names[:-1]
        comparison[:] = (
            row._replace(token=layout.texts_of_key(encode(row.token), len(breakdown.fields)))
            for row in comparison
        )
    return comparison


class _Sides:
    """With several names in `--field`, the tokens of its counts are the keys of a summary."""

    def __init__(self, request: Request) -> None:
        self.query, self._settings, self._names_rule = request

    def of_two(self, a: Sequence[Source], b: Sequence[Source]) -> list[Counts]:
        sides = {"a": evaluation.sort_sources(a), "b": evaluation.sort_sources(b)}
        saved = [file for side in sides.values() for file in side.saved]
        if saved:
            named = [(file.source.name, file.provenance) for file in saved]
            self._take_rule(combine(named, "compared"))
        has_text, query = any(side.texts for side in sides.values()), self.query
        if query.rule.cut != "field" and not query.selection.picks_text:
            signatures.refuse_counts_as_text([*a, *b])
        if saved and has_text:
            saved[0].check_rule()
        counted = []
        for name, side in sides.items():
            if not saved:
                counted.append(self._of_text(side.texts, name))
                continue
            # The selection is for the text. If neither side has any, it stays, and is refused.
            own = query._replace(selection=Selection()) if has_text and not side.texts else query
            request = Request(own, self._settings_of(name), self._names_rule)
            counted.append(evaluation.count(side, request))
        return counted

    def of_split(self, sources: Sequence[Source], split: str) -> list[Counts]:
        """A record that fails the test fails one of its conditions first. Each is one count."""
        tests = conditions.parse(split, self.query.selection.time_format, "`--split`")
        texts = _without_saved(evaluation.sort_sources(sources))
        if len(tests) > 1 and self.query.rule.document == "file":
            raise UsageError("with `--document file`, `--split` takes only one condition")
        with evaluation.readable_again(texts, self._settings, "`--split`") as texts:
            tests = self._with_time(tests, texts)
            a = self._of_text(texts, "a", tests)
            others = ([*tests[:n], test.negated()] for n, test in enumerate(tests))
            b = [self._of_text(texts, f"b{n}", some, False) for n, some in enumerate(others)]
        if bool(a) != any(b):
            warn(f"{'every' if a else 'no'} record with a token passed `--split`")
        if len(b) == 1:
            return [a, *b]
        totals = combine([("the others", part._provenance) for part in b])
        return [a, Counts(self._added([part._ranked for part in b]), totals)]

    def _with_time(self, tests: list[Condition], texts: list[Source]) -> list[Condition]:
        """If no column is called `time`, that is the time that `--since` would take."""
        if not any(map(_is_of_time, tests)) or _has_column_time(texts, self.query):
            return tests
        from fastwc.inputs.records.time.periods import Period

        selection = self.query.selection
        self.query = self.query._replace(
            selection=selection._replace(period=selection.period or Period())
        )
        time = defaults.settled(self.query, self._settings, Files(texts)).selection.period.column
        return [
            test._replace(selector=time._replace(steps=time.steps + test.selector.steps))
            if _is_of_time(test)
            else test
            for test in tests
        ]

    def _take_rule(self, saved: Provenance) -> None:
        """Text takes the rule of saved counts on either side."""
        query, rule = self.query, saved.rule
        asked = query.rule_beside(rule) if self._names_rule else filters.narrowed(rule, query.rule)
        # Either may be left out. One that is given stays, so that the saved side can refuse it.
        document = query.rule.document or rule.document
        transform = query.rule.transform or rule.transform
        rule = asked._replace(document=document, transform=transform)
        self.query = query._replace(rule=rule, has_default_scope=False, has_commas=False)

    def _of_text(
        self, texts: list[Source], name: str, tests: Sequence[Condition] = (), warns: bool = True
    ) -> Counts:
        selection, settings, files = self.query.selection, self._settings_of(name), Files(texts)
        query = self.query._replace(selection=selection._replace(where=(*tests, *selection.where)))
        query = defaults.settled(query, settings, files)
        if self.query.has_commas:  # The first side decides for both.
            self.query = self.query._replace(has_commas=False)
            if query.breakdown:
                self.query = self.query.with_fields(query.breakdown.fields)
        running = RunningCount(query.rule, is_ranked=False) if query.breakdown else None
        _, answer = pipeline.count_settled(query, settings, files, PriorCounts(running=running))
        if warns:
            diagnosis.emit_warnings(query._replace(is_interim=bool(tests or running)), answer)
        if running:
            keys = self._added([running.keys()])
            answer = answer._replace(ranked=keys, tokens=sum(map(sum, _counts_in(keys))))
        return evaluation.as_counts(query, answer)

    def _added(self, parts: Sequence[Ranked]) -> Ranked:
        size = sum(part.nbytes for part in parts)
        rows = PriorCounts(chain.from_iterable(part.batches() for part in parts), size)
        return pipeline.add_up(rows, self.query.kernel, self._settings._replace(checkpoint=None))

    def _settings_of(self, name: str) -> Settings:
        checkpoint = self._settings.checkpoint
        return self._settings._replace(checkpoint=checkpoint and f"{checkpoint}/{name}")


def _is_of_time(test: Condition) -> bool:
    kinds = (getattr(step, "kinds", ()) for step in test.selector.steps)
    return test.selector.text == "time" and ("time",) in kinds


def _has_column_time(texts: list[Source], query: Query) -> bool:
    from fastwc.counting.profile.columns import columns_of

    spec = read_spec(query)
    try:
        columns = columns_of(texts, spec._replace(selection=spec.selection._replace(period=None)))
    except InputError:  # Plain lines have no columns.
        return False
    return any(column.text.strip().lower() == "time" for column in columns)


def _counts_in(ranked: Ranked) -> Iterator[memoryview]:
    return (rows.counts for rows in ranked.batches())


def _without_saved(sources: SortedSources) -> list[Source]:
    for file in sources.saved:
        raise UsageError(f"{file.source.name}: holds counts, which have no records for `--split`")
    return sources.texts
