"""Which files of a folder hold records."""

from collections.abc import Iterable, Sequence
from itertools import chain

from fastwc.errors import InputError
from fastwc.inputs.sources import Source, unbundled


def data_files(sources: Sequence[Source]) -> list[Source]:
    """Leave out a folder's entries that start with `_`, as Spark and Hive do."""
    kept = []
    for source in chain.from_iterable(map(_to_judge, sources)):
        entries = source.below.split("/")
        if "_delta_log" in entries:
            raise _refusal(source, "a Delta")
        if entries[-2:-1] == ["metadata"] and entries[-1].endswith(".metadata.json"):
            raise _refusal(source, "an Iceberg")
        if not any(entry.startswith("_") for entry in entries):
            kept.append(source)
    return kept


def _to_judge(source: Source) -> Iterable[Source]:
    """A bundle stays whole if no rule can be about any of its files."""
    paths = "/".join(["", *source.bundle.paths]) if source.bundle else ""
    return unbundled([source]) if "/_" in paths or ".metadata.json" in paths else [source]


def _refusal(source: Source, kind: str) -> InputError:
    return InputError(
        f"{source.name}: belongs to {kind} table, whose files also hold rows that were deleted; "
        "export the table to Parquet first"
    )
