"""Actions: the calls that run a flow. Most add a last step that shrinks what workers send back."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Mapping
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from _fastwc.flow.peritem import fold
from fastwc.errors import UsageError
from fastwc.flow.operators import sorting, streaming
from fastwc.flow.options import FlowOptions, FlowSettings, make_flow_settings
from fastwc.flow.plan import nodes
from fastwc.flow.plan.step import Step, builtin_step, user_step
from fastwc.flow.run import output, side_files, sinks
from fastwc.flow.run.runner import start
from fastwc.flow.tables.dicts import Columns, as_json_lines, as_rows, check_columns

if TYPE_CHECKING:
    from fastwc.results.counts import Counts


def collect(node: nodes.Node, settings: FlowSettings) -> list[Any]:
    with start(node, settings) as run:
        return list(run.items())


def iterate(node: nodes.Node, settings: FlowSettings) -> Generator[Any, None, None]:
    with start(node, settings, streaming=True) as run:
        yield from run.items(paced=True)


def take(node: nodes.Node, number: int, settings: FlowSettings) -> list[Any]:
    if not number:
        return []
    firsts = nodes.Local((node,), builtin_step("take", partial(streaming.first, number)))
    with start(firsts, settings, streaming=True) as run:
        return list(islice(run.items(paced=True, first_alone=True), number))


def count(node: nodes.Node, settings: FlowSettings) -> int:
    return sum(collect(nodes.Local((node,), builtin_step("count", streaming.count)), settings))


def reduce(
    node: nodes.Node, function: object, initial: Iterable[Any], settings: FlowSettings
) -> Any:
    step = user_step("reduce", fold, function)
    with (
        start(nodes.Local((node,), step), settings) as run,
        side_files.provided(settings.side_files),
    ):
        values = fold(step, chain(initial, run.items()))
    if not values:
        raise UsageError(f"{step}: the dataset is empty; give initial= for that case")
    return values[0]


def top(rows: nodes.Node, number: int, settings: FlowSettings) -> list[Any]:
    step = builtin_step("top", partial(sorting.largest, number))
    with start(nodes.Local((rows,), step), settings) as run:
        return [item for _, item in sorting.largest(number, step, run.items())]


def for_each(node: nodes.Node, function: object, settings: FlowSettings) -> None:
    step = user_step("for_each", streaming.for_each, function)
    with start(nodes.Local((node,), step), settings, streaming=True) as run:
        for _ in run.items():
            pass


def save_text(node: nodes.Node, folder: side_files.FilePath, settings: FlowSettings) -> None:
    sink = partial(sinks.as_lines, builtin_step("save_text"))
    with output.new_folder(folder) as draft, start(node, settings) as run:
        output.fill(draft, folder, run.files(sink))


def save_jsonl(
    node: nodes.Node, folder: side_files.FilePath, columns: Any, settings: FlowSettings
) -> None:
    step = _making_rows("save_jsonl", check_columns(columns))
    with (
        output.new_folder(folder) as draft,
        start(nodes.Local((node,), step), settings) as run,
    ):
        output.fill(draft, folder, run.files(partial(as_json_lines, step)), ".jsonl")


def save_parquet(
    node: nodes.Node, folder: side_files.FilePath, columns: Any, settings: FlowSettings
) -> None:
    from fastwc.flow.tables import writing

    step = _making_rows("save_parquet", columns := check_columns(columns))
    rows, settings = nodes.Local((node,), step), settings._replace(uses_arrow=True)
    with output.new_folder(folder) as draft, start(rows, settings) as run:
        output.fill(draft, folder, writing.write(run, "parquet", columns, step), ".parquet")


def to_arrow(node: nodes.Node, name: str, columns: Any, settings: FlowSettings) -> Any:
    from fastwc.flow.tables import writing

    step = _making_rows(name, columns := check_columns(columns))
    with start(nodes.Local((node,), step), settings._replace(uses_arrow=True)) as run:
        return writing.read(writing.write(run, "arrow", columns, step))


def _making_rows(name: str, columns: Columns) -> Step:
    return builtin_step(name, partial(as_rows, columns))


def count_tokens(node: nodes.Node, options: Mapping[str, Any]) -> Counts:
    from fastwc.api.evaluation import count_flow_text
    from fastwc.inputs.read.characters import needed_by
    from fastwc.options.request import parse_for_str

    settings = make_flow_settings(
        {name: options[name] for name in options.keys() & FlowOptions.__annotations__}
    )
    own = {name: value for name, value in options.items() if name not in ("files", "modules")}
    if settings.inline:
        own["workers"] = None
    request = parse_for_str(own)  # A wrong option fails now, and not after the flow has run.
    option = needed_by(request.query.rule) if _may_have_stray_bytes(node) else ""
    with start(node, settings) as run:
        written = run.finish(partial(sinks.as_texts, option))
        parts = [(each.parts[0], each.value.sizes[0]) for each in written]
        return count_flow_text(run.job, parts, request)


def _may_have_stray_bytes(node: nodes.Node) -> bool:
    """Whether the flow reads files whose bytes the user has not asked for as they are."""
    seen, waiting = {node}, [node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, nodes.Read) and getattr(node.source, "assumes_utf8", False):
            return True
        waiting += set(node.parents) - seen
        seen.update(node.parents)
    return False
