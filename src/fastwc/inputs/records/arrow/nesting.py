"""A dotted name's way through the structs, lists and maps of a table."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from fastwc.inputs.records.arrow import arrays, extensions
from fastwc.inputs.records.json.grammar import splits
from fastwc.inputs.records.values.types import text_bytes

Path: TypeAlias = "tuple[str, ...]"  # the members of structs and the keys of maps, from the top

_MARK = "fastwc type of "
_ENTRIES_PER_ROW = 16
_ENCODINGS = (pa.DictionaryType, pa.RunEndEncodedType)
_LISTS = (
    *(pa.ListType, pa.LargeListType, pa.FixedSizeListType),
    *(pa.ListViewType, pa.LargeListViewType),
)


def names_in(schema: Any) -> list[str]:
    """Return the dotted name of each column that is no struct."""
    return list(dict.fromkeys(".".join(path) for path in _leaves(pa.struct(schema), ())))


def paths(schema: Any, name: str) -> list[Path]:
    """Return the ways to read a name that the schema allows, longest key first."""
    return list(_paths(pa.struct(schema), name))


def leaves_on(schema: Any, wanted: Sequence[Path]) -> list[int]:
    """Return the numbers of the columns, as Parquet stores them, that some paths need."""
    return [
        number
        for number, leaf in enumerate(_leaves(pa.struct(schema), ()))
        if any(leaf[: len(path)] == path[: len(leaf)] for path in wanted)
    ]


def first_member(kind: Any) -> str | None:
    """If a type is that of an object, return a name for something in it."""
    if pa.types.is_struct(kind):
        return str(kind[0].name) if kind.num_fields else "field"
    return "KEY" if pa.types.is_map(kind) else None


def follow(
    rows: Any, path: Path, outer: int = 0, keeps_dictionary: bool = False
) -> tuple[Any, Any]:
    """Return the values at a path. If it goes through lists, also return the row of each.

    With `outer`, the rows are the values at that many first steps of the path.
    With `keeps_dictionary`, strings outside lists stay in their dictionary, unless it is large.
    """
    array, field = rows.to_struct_array(), pa.field("", pa.null())
    owners, rest = None, tuple(path)
    while True:
        kind = array.type
        if len(path) - len(rest) <= outer and rest and not _is_list(kind):
            owners = None
        may_keep = keeps_dictionary and not rest and owners is None and extensions.has_none(field)
        if may_keep and _is_plain_dictionary(array) and not _mark(rows.schema, path):
            return array, None
        if isinstance(kind, _ENCODINGS):
            array = _decoded(array)
        elif _wraps_nested(kind):
            array = array.storage
        elif _is_list(kind):
            array, owners = _items(array, np.arange(len(array)) if owners is None else owners)
            field = kind.value_field
        elif not rest:
            return extensions.meaning(
                ".".join(path), array, field, _mark(rows.schema, path)
            ), owners
        elif pa.types.is_map(kind):
            array, field, rest = _look_up(array, rest[0]), kind.item_field, rest[1:]
        else:
            number = member(kind, rest[0])
            array, field, rest = array.flatten()[number], kind[number], rest[1:]


def typed_column(rows: Any, name: str) -> Any:
    """Return a column whose values are to become Python objects. Most keep their stored type."""
    number = member(rows.schema, name)
    array, field, mark = rows.column(number), rows.schema.field(number), _mark(rows.schema, (name,))
    if not isinstance(array.type, pa.BaseExtensionType) and not pa.types.is_nested(array.type):
        with suppress(extensions.UnreadableType):
            return extensions.meaning(name, array, field, mark)
    return array


def lists_on(schema: Any, path: Path) -> set[Path]:
    """Return the starts of a path at which it goes through a list."""
    kind, starts = pa.struct(schema), set()
    for size, step in enumerate(path[:-1], 1):
        outer = kind.item_type if pa.types.is_map(kind) else kind[kind.names.index(step)].type
        if (kind := _element_type(outer)) != outer:
            starts.add(path[:size])
    return starts


def marks(schema: Any, types: Mapping[int, str]) -> dict[str, str]:
    """Make the metadata by which a batch tells `follow` the types that pyarrow does not.

    `types` has their names, by the numbers of the columns as Parquet stores them.
    """
    leaves = enumerate(_leaves(pa.struct(schema), ())) if types else ()
    return {_MARK + ".".join(path): types[number] for number, path in leaves if number in types}


def _mark(schema: Any, path: Path) -> str | None:
    """The values of a map have the mark of the map."""
    metadata = schema.metadata or {}
    keys = (text_bytes(_MARK + ".".join(path[:size])) for size in range(len(path), 0, -1))
    return next((metadata[key].decode() for key in keys if key in metadata), None)


def _is_plain_dictionary(array: Any) -> bool:
    is_plain = pa.types.is_dictionary(array.type) and arrays.holds_text(array.type.value_type)
    return is_plain and len(array.dictionary) <= _ENTRIES_PER_ROW * len(array)


def _decoded(array: Any) -> Any:
    """Undo an encoding as a dictionary or as runs."""
    if pa.types.is_dictionary(array.type):
        return take(array.dictionary, array.indices)
    first, count = array.find_physical_offset(), array.find_physical_length()
    ends, rows = array.run_ends.slice(first, count), array.offset + np.arange(len(array))
    runs = np.searchsorted(arrays.integers(ends), rows, "right")
    return take(array.values, arrays.from_integers(first + runs))


def take(values: Any, numbers: Any) -> Any:
    if pa.types.is_string_view(values.type):  # pyarrow cannot take from views, which Polars writes.
        values = values.cast(pa.large_string())
    elif pa.types.is_binary_view(values.type):
        values = values.cast(pa.large_binary())
    return arrays.take(values, numbers)


def leaf_arrays(array: Any) -> Iterator[Any]:
    """Yield the arrays that hold the values inside all the structs, lists and maps of one."""
    if pa.types.is_struct(array.type):
        for member in array.flatten():
            yield from leaf_arrays(member)
    elif isinstance(array.type, _LISTS):
        yield from leaf_arrays(array.values)
    else:
        yield array


def _is_list(kind: Any) -> bool:
    return isinstance(kind, _LISTS) and not pa.types.is_map(kind)


def _wraps_nested(kind: Any) -> bool:
    return isinstance(kind, pa.BaseExtensionType) and pa.types.is_nested(kind.storage_type)


def _element_type(kind: Any) -> Any:
    while _is_list(kind) or isinstance(kind, _ENCODINGS) or _wraps_nested(kind):
        kind = kind.storage_type if _wraps_nested(kind) else kind.value_type
    return kind


def member(struct: Any, name: str) -> int:
    """Return the number of a field of a struct or a schema."""
    numbers = struct.get_all_field_indices(name)
    if len(numbers) != 1:
        raise pa.ArrowInvalid(f"{len(numbers)} columns are called '{name}'")
    return int(numbers[0])


def _leaves(kind: Any, path: Path) -> Iterator[Path]:
    """A map is read whole, so each of its leaves has the path of the map."""
    kind = _element_type(kind)
    if pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(field.type, (*path, field.name))
    elif pa.types.is_map(kind):
        yield from (path for side in (kind.key_type, kind.item_type) for _ in _leaves(side, ()))
    else:
        yield path


def _paths(kind: Any, name: str) -> Iterator[Path]:
    kind = _element_type(kind)
    for key, rest in splits(name):
        if pa.types.is_struct(kind) and key in kind.names:
            inner = kind[kind.names.index(key)].type
        elif pa.types.is_map(kind) and arrays.holds_text(kind.key_type):
            inner = kind.item_type
        else:
            continue
        if not rest:
            yield (key,)
            if pa.types.is_struct(kind):
                return  # A column of this very name wins, even where it is null.
        else:
            yield from ((key, *path) for path in _paths(inner, rest))


def _items(lists: Any, owners: Any) -> tuple[Any, Any]:
    from pyarrow import compute

    if lists.null_count:
        owners = owners[arrays.integers(compute.indices_nonzero(lists.is_valid()))]
        lists = lists.drop_null()
    return lists.flatten(), np.repeat(owners, arrays.integers(compute.list_value_length(lists)))


def _look_up(maps: Any, key: str) -> Any:
    from pyarrow import compute

    wanted = arrays.binary_array([text_bytes(key)]).cast(maps.type.key_type)[0]
    return compute.map_lookup(maps, wanted, "last")
