"""`compare` of one input's two parts, and of several columns at once."""

import json
import random
from collections import Counter

import pytest

import fastwc

RNG = random.Random(1)
RECORDS = [
    {"tree": RNG.choice(["elm", "oak", "a\0sh"]), "soil": RNG.choice(["", "clay", "lö\1ss"])}
    | ({"age": RNG.randrange(100)} if n % 10 else {})
    for n in range(400)
]
TESTS = {
    "age >= 50": lambda record: record.get("age", 0) >= 50,
    "soil != clay": lambda record: record["soil"] != "clay",
    "age < 70 and soil ~ ^c and tree in elm,oak": lambda record: (
        record.get("age", 70) < 70 and record["soil"] == "clay" and record["tree"] != "a\0sh"
    ),
}


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def typical(a, b):
    return {key: (n, b[key]) for key, n in a.items() if n * b.total() > b[key] * a.total()}


@pytest.mark.parametrize("kernel", ["auto", "python"])
@pytest.mark.parametrize("field", ["tree", "soil,tree"])
@pytest.mark.parametrize("split", TESTS)
def test_the_records_that_pass_are_held_against_all_others(write, kernel, field, split):
    def key(record):
        return (record["soil"], record["tree"]) if "," in field else record["tree"]

    sides = [[r for r in RECORDS if TESTS[split](r) == passes] for passes in (True, False)]
    options = {"field": field, "kernel": kernel, "chunk_size": 3000}
    found = fastwc.compare(write(as_lines(RECORDS), "all.jsonl"), split=split, **options)
    expected = typical(*(Counter(map(key, side)) for side in sides))
    assert expected and {row.token: (row.count_a, row.count_b) for row in found} == expected
    a, b = (write(as_lines(side), f"{n}.jsonl") for n, side in enumerate(sides))
    assert fastwc.compare(a, b, **options) == found


def test_several_files_and_a_pipe_are_split_at_a_time(run, write):
    line = '10.0.0.{} - - [01/Dec/2026:02:{} +0000] "GET /{} HTTP/1.1" 200 5\n'.format
    write(line(1, "15:00", "a") + line(1, "16:59", "b"), "access.log.1")
    late = line(1, "17:00", "a") + line(2, "18:00", "c") * 2
    split = ["--split", "time >= 2026-12-01 02:17", "--field", "client,path", "--format", "csv"]
    rows = run("compare", "access.log.1", "-", *split, stdin=late).output().decode().splitlines()
    assert [row.split(",")[:4] for row in rows] == [
        ["client", "path", "count_a", "count_b"],
        ["10.0.0.2", "/c", "2", "0"],
    ]


def test_a_test_that_divides_nothing_is_told(write):
    with pytest.warns(fastwc.FastwcWarning, match="^no record with a token passed split"):
        assert fastwc.compare(write("elm 1\n"), split="2 > 5", field=1) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["trees.txt"], "two inputs, A and B, or any number with --split"),
        (["trees.txt", "--split", "2 => 1"], "--split '2 => 1': write >="),
        (["trees.arrow", "--split", "2 > 1"], "no records for --split"),
        (["trees.arrow", "trees.txt", "--field", "a,b"], "trees.arrow: was counted with another"),
    ],
)
def test_what_cannot_be_compared_is_refused(run, write, tmp_path, arguments, message):
    fastwc.count(write("elm 1", "trees.txt")).save(tmp_path / "trees.arrow")
    assert message in run("compare", *arguments).failure(2)


@pytest.mark.parametrize("options", [[], ["--time", "1-2"], ["--since", "2026-12-01"]])
def test_plain_lines_are_split_at_their_time(run, options):
    log = "2026-12-01 02:16 elm\n  in oak ash\n2026-12-01 02:17 oak\n2026-12-01 02:18 elm\n"
    split = ["--split", "time >= 2026-12-01 02:17", "--field", "3", *options]
    status, rows, told = run("compare", *split, stdin=log)
    assert (
        status == 0 and rows.startswith(b"oak\t1\t0\t") and "1 of 4 records, with no time" in told
    )


def test_the_records_of_a_container_are_split_at_the_time_in_their_prefix(write):
    line = '2026-12-01T{}:00:00Z stdout F {{"tree": "{}"}}\n'.format
    path = write(line(10, "elm") + line(11, "oak"))
    [row] = fastwc.compare(path, split="time >= 2026-12-01 10:30", field="tree")
    assert (row.token, row.count_a, row.count_b) == ("oak", 1, 0)


def test_a_value_that_the_test_cannot_read_names_split(run, write):
    path = write("tree,age\nelm,5\noak,old\n", "trees.csv")
    message = run("compare", path, "--split", "age > 1", "--field", "tree").failure(1)
    assert "--split 'age': 'old' is not a number; quotes" in message
