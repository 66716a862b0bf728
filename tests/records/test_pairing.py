"""Two selectors into one list pair element by element."""

import json
from collections import Counter
from random import Random

import pyarrow as pa
import pytest
from pyarrow import parquet
from routes import both_paths, ignoring_warnings

import fastwc
from fastwc import flow

SHOPS = [
    {"shop": "A", "rent": 5, "data": [{"tree": "elm", "n": 1}, {"tree": "oak", "n": 20}]},
    {"shop": "B", "rent": 7, "data": [{"n": 3}, {"tree": "elm", "n": 4}, {"tree": "elm", "n": 6}]},
    {"shop": "C", "rent": 9, "data": []},
    {"shop": "D", "rent": 2},
]


@pytest.fixture(params=["jsonl", "json", "parquet"])
def save(request, tmp_path):
    def save(records):
        path = tmp_path / f"data.{request.param}"
        if request.param == "parquet":
            parquet.write_table(pa.Table.from_pylist(records), path)
        elif request.param == "json":
            path.write_text(json.dumps(records, indent=1))
        else:
            path.write_text("\n".join(map(json.dumps, records)))
        return path

    return save


@both_paths
@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"field": "data.tree", "sum": "data.n"}, [("oak", 1, 20), ("elm", 3, 11)]),
        ({"field": "data.tree", "where": "data.n > 3"}, [("elm", 2), ("oak", 1)]),
        ({"column": "data.tree", "where": "data.n > 6"}, [("oak", 1)]),
        (
            {"field": "shop", "by": "data.tree", "sum": "data.n", "where": "rent < 8"},
            [
                ("elm", "B", 2, 10),
                ("elm", "A", 1, 1),
                ("oak", "A", 1, 20),
                (None, "B", 1, 3),
                (None, "D", 1, 0),
            ],
        ),
        (
            {"field": "shop", "sum": "rent", "where": ["data.tree = elm", "data.n > 3"]},
            [("B", 1, 7)],
        ),
        ({"field": "shop", "sum": "data.n", "where": "rent = 7"}, [("B", 1, 13)]),
    ],
)
def test_the_values_of_an_element_stay_together(save, kernel, options, rows):
    result = fastwc.count(save(SHOPS), kernel=kernel, **options)
    assert list(result if isinstance(result, fastwc.Summary) else result.items()) == rows


@both_paths
def test_a_flow_gets_a_record_once_with_its_list_whole(save, kernel):
    where = ["data.tree = elm", "data.n > 3"]
    found = flow.records(save(SHOPS), columns=["shop", "data.n"], where=where, kernel=kernel)
    assert found.collect() == [{"shop": "B", "data.n": [3, 4, 6]}]


@both_paths
@ignoring_warnings
def test_lists_within_and_beside_each_other(save, kernel):
    random = Random(1)

    def some(make):
        return [make() for _ in range(random.randrange(4))]

    def pair():
        return {"k": random.choice("xy"), "n": random.randrange(4)}

    def outer():
        return {"tags": some(lambda: random.choice("pq")), "s": {"b": some(pair)}}

    records = [{"a": some(outer), "c": some(pair)} for _ in range(200)]
    counts, sums = Counter(), Counter()
    for record in records:
        if any(c["k"] == "x" and c["n"] > 0 for c in record["c"]):
            for a in record["a"]:
                for tag, b in ((tag, b) for tag in a["tags"] or [None] for b in a["s"]["b"]):
                    counts[tag, b["k"]] += 1
                    sums[tag, b["k"]] += b["n"]
    options = {"by": "a.tags", "sum": "a.s.b.n", "where": ["c.k = x", "c.n > 0"], "kernel": kernel}
    found = fastwc.count(save(records), field="a.s.b.k", **options)
    assert Counter(found) == Counter((*key, count, sums[key]) for key, count in counts.items())
