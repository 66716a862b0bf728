"""Tokens and groups go by value, and another order changes nothing else."""

import pickle
from decimal import Decimal
from random import Random

import pytest
from routes import both_paths, on_routes

import fastwc
from fastwc.inputs.records.values.order import make_order
from fastwc.inputs.records.values.spellings import Clues

MIXED = [
    *("-1e30", "-10", "-0.5", "0", "1e-30", "250ms", "1", "1.0", "2", "10", "1,000", "1e30"),
    *("30/Nov/2026", "2026-12-01T00:30+01:00", "01/Dec/2026", "9:05", "10:00", "", "1.2.3", "elm"),
]


@both_paths
@on_routes()
def test_numbers_come_first_then_times_then_text(write, kernel, route):
    lines = [f'{{"v": "{value}", "t": "x"}}\n' for value in MIXED]
    path = write("".join(['{"t": "x"}\n', *Random(1).sample(lines, len(lines))]))
    tokens = fastwc.count(path, field="v", sort="token", kernel=kernel, **route)
    assert [token for token, _ in tokens] == MIXED
    groups = fastwc.count(path, field="t", by="v", k=1, kernel=kernel, **route)
    assert [group for group, _, _ in groups] == [*MIXED, None]
    assert pickle.loads(pickle.dumps(groups)) == groups
    assert groups.to_arrow()["v"].to_pylist() == [*MIXED, None]


@both_paths
@pytest.mark.parametrize(
    "values",
    [
        ["13/1/2025", "1/2/2025", "2/1/2026"],
        ["1/13/2025", "2/1/2025", "1/2/2026"],
        ["1,5", "2,25", "1.000"],
        ["$5", "$10"],
    ],
)
def test_a_column_goes_by_its_own_spelling(write, kernel, values):
    path = write("".join(f"{value};x\n" for value in ["v", *reversed(values)]), "a.csv")
    assert [row[0] for row in fastwc.count(path, field="x", by="v", kernel=kernel)] == values
    assert [row[0] for row in fastwc.count_texts(values, sort="token", kernel=kernel)] == values


def test_saved_counts_go_by_the_spelling_that_an_option_gives(tmp_path):
    fastwc.count_texts(["10,5 9,5"]).save(tmp_path / "a.arrow")
    assert fastwc.count(tmp_path / "a.arrow", sort="token", decimal=",") == [
        ("9,5", 1),
        ("10,5", 1),
    ]


@both_paths
def test_ties_in_a_ranking_go_by_bytes(kernel):
    assert fastwc.count_texts(["2 10 1"], sort="rare", kernel=kernel) == [
        ("1", 1),
        ("10", 1),
        ("2", 1),
    ]


def test_keys_sort_as_decimals_do_and_are_the_same_natively():
    random, order = Random(2), make_order(Clues())
    texts = [
        f"{random.choice('+-')}{random.randrange(10 ** random.randint(1, 19))}."
        f"{random.choice(['', '0', '00125', '9' * 19])}e{random.choice([0, 0, 7, -25, 300, -300])}"
        for _ in range(3000)
    ]
    keys = {text: order.key(text.encode()) for text in texts}
    assert keys == dict(zip(texts, map(order.native().key, map(str.encode, texts)), strict=True))
    assert [*map(Decimal, sorted(texts, key=keys.get))] == sorted(map(Decimal, texts))


@both_paths
@pytest.mark.parametrize("format", ["tsv", "token-tsv", "csv", "excel", "jsonl", "table"])
@pytest.mark.parametrize("picked", [[], ["--field", 1, "--stop-words", "english"]])
def test_sort_only_reorders(run, kernel, format, picked):
    text = "-1\n" * 4 + "a\\b\n" * 3 + "c,d\nc,d\nthe\nz\n" * 1
    text = text.replace("the\n", "the\n" * bool(picked))
    options = [*picked, "--format", format, "--kernel", kernel, "-k", 3]
    plain = run("count", *options, stdin=text).output()
    assert run("count", *options, "--sort", "token", stdin=text).output() == plain


@both_paths
@pytest.mark.parametrize(
    "command", [["count"], ["count", "--sort", "token"], ["compare", "b.jsonl"]]
)
def test_a_line_end_and_a_backslash_differ_in_tsv(write, run, kernel, command):
    write('{"m": "a\\nb"}\n{"m": "a\\\\nb"}\n', "a.jsonl")
    write('{"m": "c"}\n', "b.jsonl")
    options = ["--field", "m", "--min-count", 1, "--kernel", kernel]
    cells = run(command[0], "a.jsonl", *command[1:], *options).output().split()
    assert {cell for cell in cells if cell.startswith(b"a")} == {b"a\\nb", b"a\\\\nb"}
