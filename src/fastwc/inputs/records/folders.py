"""Which files of a folder hold records."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

from fastwc.errors import InputError
from fastwc.inputs.sources import Source, unbundled

# Hadoop, Spark, Hive and their like leave these beside their output, or rename them when done.
_MARKER = (
    r"(?:^|(?<=/))(?:_(?:SUCCESS|temporary|(?:common_|spark_)?metadata|orc_acid_version"
    r"|(?:started|committed)_(?:vacuum)?\d+|_?impala_insert_staging|tmp\.(?:-ext-)?\d[^/]*)"
    r"|dataset_dict\.json|[^/]*(?:\._COPYING_|_\$folder\$))(?:/|$)"
)
# Hugging Face's `datasets` writes the result of each `map` beside the data that it came from.
_CACHE, _DATASET_FILES = r"(?s)(.*/|)cache-[^/]*\.arrow", ("state.json", "dataset_info.json")


def data_files(sources: Sequence[Source]) -> list[Source]:
    """Leave out the markers that a folder holds, or that a glob has put among its files."""
    files = list(chain.from_iterable(map(_to_judge, sources)))
    for source in files:
        entries = source.below.split("/")
        if "_delta_log" in entries:
            raise _refusal(source, "a Delta")
        if entries[-2:-1] == ["metadata"] and entries[-1].endswith(".metadata.json"):
            raise _refusal(source, "an Iceberg")
    starts = [_marker_in(source) for source in files]

    @cache
    def holds_data(folder: str) -> bool:
        return any(
            source.name.startswith(folder) and start < len(folder)
            for source, start in zip(files, starts, strict=True)
        )

    return [
        source
        for source, start in zip(files, starts, strict=True)
        if start < 0
        or not (start >= len(source.name) - len(source.below) or holds_data(source.name[:start]))
    ]


def _marker_in(source: Source) -> int:
    """Return where the last marker starts in a source's name, or else -1."""
    if source.table_format and (cached := re.fullmatch(_CACHE, source.name)):
        folder = os.path.dirname(source.name if source.member else source.path)
        if any(_has(source, f"{folder}/{name}") for name in _DATASET_FILES):
            return cached.end(1)
    return max((match.start() for match in re.finditer(_MARKER, source.name)), default=-1)


def _has(source: Source, path: str) -> bool:
    """Whether an entry is there, picked or not, on the disk, store or archive of a source."""
    if source.member:
        return path in source.signs
    if source.is_remote:
        from fastwc.inputs import remote

        return remote.find(path)
    return os.path.exists(path)


def _to_judge(source: Source) -> Iterable[Source]:
    """A bundle stays whole if no rule can be about any of its files."""
    paths = "/".join(["", *source.bundle.paths, ""]) if source.bundle else ""
    may_matter = any(part in paths for part in ("/_", "_/", "$/", ".metadata.json", "_dict."))
    return unbundled([source]) if may_matter else [source]


def _refusal(source: Source, kind: str) -> InputError:
    return InputError(
        f"{source.name}: belongs to {kind} table, whose files also hold rows that were deleted; "
        "export the table to Parquet first"
    )
