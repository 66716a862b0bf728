"""Which files of a folder hold records."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain

from fastwc.errors import InputError
from fastwc.inputs.sources import Source, unbundled

# Hadoop, Spark, Hive and their like leave these beside their output, or rename them when done.
_MARKER = (
    r"(?:^|(?<=/))(?:_(?:SUCCESS|temporary|(?:common_|spark_)?metadata|orc_acid_version"
    r"|(?:started|committed)_(?:vacuum)?\d+|_?impala_insert_staging|tmp\.(?:-ext-)?\d[^/]*)"
    r"|dataset_(?:dict|infos?)\.json|[^/]*(?:\._COPYING_|_\$folder\$))(?:/|$)"
)
_ABOUT = r"(?i)(?:^|/)(?:readme|licen[cs]e)(?:\.txt|\.rst|\.md)?\Z"
# Hugging Face's `datasets` writes the result of each `map` beside the data that it came from.
_OF_DATASET = r"(?s)(.*/|)(cache-[^/]*\.arrow|state\.json)"
# Only its log tells which rows of such a table still hold: a folder, with a file of this suffix.
_LOGS = {
    "a Delta": ("_delta_log", ""),
    "a Hudi": (".hoodie", ""),
    "an Iceberg": ("metadata", ".metadata.json"),
}


def data_files(sources: Sequence[Source]) -> list[Source]:
    """Leave out the markers that a folder holds, or that a glob has put among its files."""
    files = list(chain.from_iterable(map(_to_judge, sources)))
    _refuse_tables(files)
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


def describes_data(source: Source) -> bool:
    """Whether a folder's file is such as goes with records: a README, a licence or a marker."""
    return bool(re.search(_ABOUT, source.below)) or _marker_in(source) >= 0


def _refuse_tables(files: Sequence[Source]) -> None:
    """Refuse a folder that holds a table's log, and any Parquet file that lies below a table."""
    cleared: set[str] = set()
    for source in files:
        for kind, (log, suffix) in _LOGS.items():
            if f"/{log}/" in f"/{source.below}" and source.below.endswith(suffix):
                raise _refusal(source, kind)
        for folder in _folders_around(source) if source.format == "parquet" else ():
            # A request is slow, so on a store one partition stands for those beside it.
            if (key := re.sub("=[^/]*", "=", folder) if source.is_remote else folder) in cleared:
                continue
            for kind, (log, suffix) in _LOGS.items():
                if _has(source, f"{folder}/{log}", suffix):
                    raise _refusal(source, kind)
            cleared.add(key)


def _folders_around(source: Source) -> Iterator[str]:
    paths = [source.name if source.member else source.path]
    if source.is_local_file:
        paths = [os.path.abspath(source.path), os.path.realpath(source.path)]
    for path in paths:
        while "/" in path and not (path := path.rpartition("/")[0]).endswith("/"):
            yield path


def _marker_in(source: Source) -> int:
    """Return where the last marker starts in a source's name, or else -1."""
    if match := re.fullmatch(_OF_DATASET, source.name):
        folder = os.path.dirname(source.name if source.member else source.path)
        signs = {"state.json", "dataset_info.json"} - {match[2]}
        if any(_has(source, f"{folder}/{name}") for name in signs):
            return match.end(1)
    return max((match.start() for match in re.finditer(_MARKER, source.name)), default=-1)


def _has(source: Source, path: str, suffix: str = "") -> bool:
    """Whether an entry is there, picked or not, on the disk, store or archive of a source."""
    if source.member:
        return path in source.signs
    if source.is_remote:
        from fastwc.inputs.storage import remote

        return remote.find(path, suffix)
    with suppress(OSError):
        return any(n.endswith(suffix) for n in os.listdir(path)) if suffix else os.path.exists(path)
    return False


def _to_judge(source: Source) -> Iterable[Source]:
    """A bundle stays whole if no rule can be about any of its files."""
    paths = "/".join(["", *source.bundle.paths, ""]) if source.bundle else ""
    may_matter = any(
        part in paths
        for part in ("/_", "_/", "$/", ".metadata.json", "dataset_", "/state.", "/cache-")
    )
    return unbundled([source]) if may_matter else [source]


def _refusal(source: Source, kind: str) -> InputError:
    return InputError(
        f"{source.name}: belongs to {kind} table, whose files also hold rows that were deleted; "
        "export the table to Parquet first"
    )
