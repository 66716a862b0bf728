"""The native path against pure Python, on the same input and with the same question."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import closing
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple

from fastwc.api import evaluation
from fastwc.api.bench import trial
from fastwc.api.bench.trial import Trial, TrialResult
from fastwc.base.checks import check_names, whole_number
from fastwc.counting.measures.layout import Column, Layout
from fastwc.errors import JobError, UsageError
from fastwc.inputs.discover.names import Inputs
from fastwc.inputs.selection import SelectOptions
from fastwc.inputs.sources import Source
from fastwc.options.request import Request, parse
from fastwc.results.display import notebook, terminal
from fastwc.results.display.grid import Grid, Line
from fastwc.results.result import Result
from fastwc.results.table import Table
from fastwc.runtime import machine
from fastwc.runtime.report import Report
from fastwc.runtime.scratch import Scratch
from fastwc.tokens.rule import RuleOptions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_OPTIONS = ["workers", "progress", *SelectOptions.__annotations__, *RuleOptions.__annotations__]
_MOST_ROUNDS = 3
_ENOUGH_SECONDS = 2  # A path that has run this long has evened out its noise, and is not run again.


class Timing(NamedTuple):
    kernel: str
    workers: int
    seconds: float
    mb_per_second: float
    peak_mb: float
    ratio: float  # how many times as fast as pure Python in one process

    @property
    def label(self) -> str:
        if self.kernel == "python" and self.workers == 1:
            return "pure Python, 1 process"
        path = "pure Python" if self.kernel == "python" else f"native {self.kernel}"
        return f"{path}, 1 worker" if self.workers == 1 else f"{path}, {self.workers} workers"


_FIGURES = (Column(name, "float") for name in Timing._fields[2:])
_LAYOUT = Layout((Column("kernel"), Column("workers", "count"), *_FIGURES))


class Timings(list[Timing], Result):
    """A list of `Timing`, pure Python first, that shows as a table."""

    _HEADINGS = ("path", "seconds", "MB/s", "peak MB", "ratio")

    def __init__(self, timings: Iterable[Timing] = (), job: str = "") -> None:
        super().__init__(timings)
        self._job = job

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the speeds as bars. This needs the `plot` extra."""
        from fastwc.results.display import plots

        bars = [plots.Bar(t.label, t.mb_per_second, f"{t.ratio:.1f}×") for t in self]
        ax = plots.bars(ax, bars, self._job, "MB/s, marked with the ratio to the first")
        for timing, bar in zip(self, ax.containers[-1] if self else (), strict=True):
            if timing.kernel == "python":
                bar.set_facecolor("0.65")
        return ax

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    def _repr_html_(self) -> str:
        return notebook.table(self._grid(), self._notes())

    def _table(self) -> Table:
        return Table.of_rows(_LAYOUT, self)

    def _lines(self) -> list[str]:
        return [*terminal.table(self._grid(), has_bars=False), "", *self._notes()]

    def _grid(self) -> Grid:
        def line(timing: Timing) -> Line:
            _, _, seconds, speed, peak, ratio = timing
            figures = [f"{seconds:.2f}", f"{speed:,.0f}", f"{peak:,.0f}" if peak else "-"]
            return Line([timing.label, *figures, f"{ratio:.1f}×"], ratio)

        return Grid(self._HEADINGS, [0], map(line, self), len(self))

    def _notes(self) -> list[str]:
        return [
            f"{self._job}; the answers are equal.",
            f"Whole processes, start-up included; the median of up to {_MOST_ROUNDS} runs.",
        ]


def bench(file: Inputs | None = None, *, k: int = 10, **options: Any) -> Timings:
    """Time the top `k` in pure Python and natively, each on one CPU and on all.

    It takes `workers`, `progress`, and the options that pick text and say what a token is.
    With no file it generates 100 MB. If any two answers differ, it raises an error.
    """
    check_names(options, _OPTIONS)
    query, settings, _ = request = parse(options | {"k": whole_number("k", k)})
    if query.has_local_transform:
        raise UsageError(f"transform {query.rule.transform} cannot be pickled; give MODULE:NAME")
    workers = settings.workers or machine.cpus()
    with closing(Scratch(None)) as scratch:
        sources = _sources(_generated(scratch.new_path()) if file is None else file, request)
        quiet = settings._replace(temp_dir=scratch.path, progress=False)
        trials = [
            Trial(sources, query._replace(kernel=kernel), quiet._replace(workers=count))
            for kernel in ("python", query.kernel)
            for count in sorted({1, workers})
        ]
        results = _alternate(trials, Report(settings.progress, verbose=False))

    stats = results[0][0][1].stats
    stats.emit_warnings()
    megabytes = stats.bytes / 1e6
    times = [median(seconds for seconds, _ in runs) for runs in results]
    peaks = [max(result.peak for _, result in runs) / 1e6 for runs in results]
    timings = (
        Timing(
            each.query.kernel,
            each.settings.workers or 1,
            round(seconds, 3),
            round(megabytes / seconds, 1),
            round(peak, 1),
            round(times[0] / seconds, 2),
        )
        for each, seconds, peak in zip(trials, times, peaks, strict=True)
    )
    text = f"{megabytes:,.1f} MB" + (" of generated text" if file is None else "")
    return Timings(timings, f"Top {query.k:,} of {text}")


def _generated(path: str) -> str:
    from fastwc.api.bench.generate import generate

    generate(path)
    return path


def _sources(inputs: Inputs, request: Request) -> list[Source]:
    texts = evaluation.texts_of(inputs, request, "and bench needs text")
    for source in texts:
        if source.kind == "pipe":
            raise UsageError(f"{source.name}: bench reads its input many times; give it a file")
    return texts


def _alternate(trials: list[Trial], report: Report) -> list[list[tuple[float, TrialResult]]]:
    """Run the trials in turn, so that a slow spell of the machine falls on all of them."""
    results: list[list[tuple[float, TrialResult]]] = [[] for _ in trials]
    try:
        _, expected = trial.run(trials[-1])  # This untimed run fills the page cache.
        for turn in range(_MOST_ROUNDS):
            for done, (each, runs) in enumerate(zip(trials, results, strict=True)):
                if sum(seconds for seconds, _ in runs) < _ENOUGH_SECONDS:
                    report.show_bar(f"round {turn + 1}, {each.query.kernel}", done, len(trials))
                    runs.append(trial.run(each))
                    _check_equal(runs[-1][1], expected, each)
    finally:
        report.clear_bar()
    return results


def _check_equal(found: TrialResult, expected: TrialResult, of: Trial) -> None:
    answers = [(f.top, f.tokens, f.stats.bytes, f.stats.lines) for f in (found, expected)]
    if answers[0] != answers[1]:
        raise JobError(
            f"the answers differ, so there is no timing: the {of.query.kernel} kernel with "
            f"`--workers {of.settings.workers}` does not agree with the first native run"
        )
