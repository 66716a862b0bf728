"""Tables in and out."""

import json
import os
from collections import namedtuple
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import permutations

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from fastwc import flow
from fastwc.errors import UsageError

Tree = namedtuple("Tree", ["name", "age"])
ROWS = [{"name": "elm", "age": 3}, {"name": None, "age": 2**60}, {"name": "oak", "age": None}]


@dataclass
class Bush:
    name: str
    age: int


def table_of(items, columns=None, partitions=1):
    return flow.items(items, partitions).to_arrow(columns, workers=0)


def test_a_frame_goes_through_every_engine_unchanged(on):
    table = pa.Table.from_pylist(ROWS)
    assert flow.frame(table).collect(**on) == ROWS
    assert flow.frame(table, partitions=5).to_arrow(**on) == table


def test_pandas_and_polars_give_the_same_rows():
    pandas, polars = pytest.importorskip("pandas"), pytest.importorskip("polars")
    frame = pandas.DataFrame(ROWS, index=[7, 8, 9], dtype=object)
    for table in (frame, frame.convert_dtypes().set_index("name"), polars.DataFrame(ROWS)):
        assert flow.frame(table).collect(workers=0) == ROWS
    assert flow.frame(pandas.DataFrame({"x": [np.nan]})).collect(workers=0) == [{"x": None}]
    assert flow.items(ROWS).to_pandas(workers=0)["age"].tolist() == [3, 2**60, None]
    for table in (pandas.DataFrame({"x": [1, "a"]}), polars.DataFrame({"x": [object()]}), ROWS):
        with pytest.raises(UsageError, match=r"^frame"):
            flow.frame(table)
    for table in (frame, polars.DataFrame(ROWS)):
        with pytest.raises(UsageError, match="not a Series; use its to_frame"):
            flow.frame(table["age"])
        with pytest.raises(ValueError, match=r"use flow\.frame"):
            flow.items(table)


def test_items_of_a_str_is_refused():
    with pytest.raises(ValueError, match=r"use flow\.text"):
        flow.items("ab")


def test_each_kind_of_item_makes_a_row():
    expected = [{"name": "elm", "age": 3}] * 3
    items = [Tree("elm", 3), Bush("elm", 3), {"age": np.int8(3), "name": np.str_("elm")}]
    assert table_of(items).to_pylist() == expected
    assert table_of(items, ["age"]).to_pylist() == [{"age": 3}] * 3
    assert (
        table_of([("elm", 3), ["elm", 3], Bush("elm", 3)], ["name", "age"]).to_pylist() == expected
    )
    assert table_of(["elm"], "name").to_pylist() == [{"name": "elm"}]
    nested = table_of([(Tree("elm", 3), (Bush("elm", 3),))], ["one", "many"])
    assert nested.to_pylist() == [{"one": expected[0], "many": expected[:1]}]


def test_a_saved_folder_has_one_schema_whatever_its_partitions_hold(on, tmp_path):
    partitions = [[], [{"n": None, "at": {}}], [{"n": 1, "tags": []}], [{"n": 0.5, "at": {"x": 1}}]]
    partitions += [[{"tags": ["a"], "at": {"y": "up"}}]]
    flow.source(partitions.__getitem__, 5).save_parquet(tmp_path / "out", **on)
    at = pa.struct({"x": pa.int64(), "y": pa.string()})
    schema = pa.schema({"n": pa.float64(), "at": at, "tags": pa.list_(pa.string())})
    files = sorted((tmp_path / "out").iterdir())
    assert [file.name for file in files] == [f"part-0000{n}.parquet" for n in range(5)]
    assert [parquet.read_schema(file) for file in files] == [schema] * 5
    rows = [row for partition in partitions for row in partition]
    assert parquet.read_table(tmp_path / "out") == pa.Table.from_pylist(rows, schema)
    assert flow.records(tmp_path / "out", "n").map(lambda r: r["n"]).collect(**on) == [
        None,
        1,
        0.5,
        None,
    ]


def test_nothing_still_makes_a_table(tmp_path):
    (tmp_path / "empty").touch()
    nothing = flow.text(tmp_path / "empty")
    nothing.save_parquet(tmp_path / "out", ["a", "b"], workers=0)
    assert parquet.read_table(tmp_path / "out").column_names == ["a", "b"]
    assert nothing.to_arrow(workers=0).shape == (0, 0)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1, 2.5, None], pa.float64()),
        ([Decimal("0.001"), Decimal("1E+3"), Decimal(0)], pa.decimal128(7, 3)),
        ([[], [None], [[1]]], pa.list_(pa.list_(pa.int64()))),
        (
            [datetime(2024, 1, 1, tzinfo=zone) for zone in (UTC, timezone(timedelta(hours=2)))],
            pa.timestamp("us", "UTC"),
        ),
    ],
)
def test_the_type_is_the_same_in_any_order_and_keeps_the_values(values, kind):
    for ordered in permutations(values):
        for partitions in (1, 3):
            column = table_of([{"v": value} for value in ordered], partitions=partitions)["v"]
            assert (column.type, column.to_pylist()) == (kind, list(ordered))


@pytest.mark.parametrize("partitions", [1, 3])
@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (1, "one"),
        (1.5, True),
        ("a", b"a"),
        (1, 2**63),
        (0.5, 2**53 + 1),
        (date(2024, 1, 1), datetime(2024, 1, 1, 12)),
        (datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC)),
        ({"x": [1]}, {"x": ["a"]}),
        (None, {1: 2}),
        (None, 1j),
        (None, Decimal("NaN")),
    ],
    ids=repr,
)
def test_an_item_that_fits_no_schema_is_named(tmp_path, partitions, usual, odd):
    items = [{"id": 1, "v": usual}, {"id": 2, "v": usual}, {"id": 3, "v": odd}]
    with pytest.raises(
        UsageError, match=r"save_parquet at test_tables.py:\d+: .* the item {'id': 3,"
    ):
        flow.items(items, partitions).save_parquet(tmp_path / "out", workers=0)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("item", "columns", "message"),
    [
        (("elm", 3), None, r"\('elm', 3\): .* give columns="),
        (("elm", 3), ["name"], "names 1, and it has 2"),
        (Bush("elm", 3), ["nmae"], "lacks one of the columns"),
        (("elm", 3), ["name", "name"], "names that differ"),
        ({"at": [{}]}, None, "'at' holds only empty dicts"),
        (dict.fromkeys(map(str, range(10_001))), None, "limit of 10,000"),
    ],
    ids=range(6),
)
def test_what_cannot_be_a_row(tmp_path, item, columns, message):
    with pytest.raises(UsageError, match=message):
        flow.items([item]).save_parquet(tmp_path / "out", columns, workers=0)


def test_a_stray_byte_shows_as_in_other_tables():
    assert table_of([{"v": ["a\udcff"]}]).to_pylist() == [{"v": ["a\\xff"]}]


def test_json_lines_are_valid_and_read_back(on, tmp_path):
    items = [
        Tree("é\n\udcff", 2**70),
        Bush(date(2024, 1, 2), Decimal("0.10")),
        {"at": Tree(1, None)},
    ]
    expected = [{"name": "é\n\udcff", "age": 2**70}, {"name": "2024-01-02", "age": "0.10"}]
    expected += [{"at": {"name": 1, "age": None}}]
    flow.items(items, 4).save_jsonl(tmp_path / "out", **on)
    text = "".join(file.read_text("utf-8") for file in sorted((tmp_path / "out").glob("*.jsonl")))
    assert [*map(json.loads, text.splitlines())] == expected
    assert flow.records(tmp_path / "out").collect(**on) == expected


def test_an_item_that_json_cannot_hold_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"item {'v': b'x'}: JSON has no type for the bytes"):
        flow.items([{"v": b"x"}]).save_jsonl(tmp_path / "out", workers=0)
    assert os.listdir(tmp_path) == []
