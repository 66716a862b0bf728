"""`--examples`: the first places of each row of a top."""

import csv
import gzip
import io
import json
import pickle
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastwc

TREES = ["elm", "oak", "ash", "yew", "Elm", "fir", "élan"]


@pytest.fixture(params=["auto", "python"])
def kernel(request):
    return request.param


def places(result):
    return {row: [(line, text) for _, line, text in its] for row, its in result.examples.items()}


def first_lines(lines, has, n):
    return [(number, line) for number, line in enumerate(lines, 1) if has(line)][:n]


@pytest.mark.parametrize("chunk_size", [None, 700])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_word_has_its_first_lines(write, kernel, chunk_size, end):
    rng = random.Random(1)
    lines = [" ".join(rng.choices(TREES, k=rng.randrange(4))) for _ in range(900)]
    lines[700] = lines[890] = "larch, Larch"
    path = write(end.join(lines), "trees.txt")
    options = {"tokens": "words", "lower": True, "kernel": kernel, "chunk_size": chunk_size}
    found = fastwc.top(path, examples=3, **options)
    assert len(found) == 7 and places(found) == {
        word: first_lines(lines, lambda line, word=word: word in line.lower(), 3)
        for word, _ in found
    }


def test_rare_words_are_found_among_common_ones_in_a_large_file(write):
    lines = [f"elm oak {n % 2000}" for n in range(300_000)]
    lines[123_456] = lines[299_999] = "a larch"
    found = fastwc.top(write("\n".join(lines)), 5000, examples=2, workers=2)
    assert places(found)["larch"] == [(123_457, "a larch"), (300_000, "a larch")]
    assert places(found)["1999"] == [(2000, "elm oak 1999"), (4000, "elm oak 1999")]


@pytest.mark.parametrize("chunk_size", [None, 300])
def test_a_group_has_the_records_behind_it(write, kernel, chunk_size):
    rng = random.Random(2)
    records = [{"tree": rng.choice(TREES), "n": rng.randrange(3), "m": 1} for _ in range(300)]
    records[250] = {"tree": "larch", "m": 1}
    lines = [json.dumps(record) for record in records]
    path = write(gzip.compress("\n".join(lines).encode()), "trees.jsonl.gz")
    options = {"kernel": kernel, "chunk_size": chunk_size}
    found = fastwc.top(path, 2, field="tree", by="n", sum="m", examples=2, **options)

    def is_of(line, n, tree):
        return (json.loads(line).get("n"), json.loads(line)["tree"]) == (n and int(n), tree)

    assert len(found) == 7 and places(found) == {
        (n, tree): first_lines(lines, lambda line, n=n, tree=tree: is_of(line, n, tree), 2)
        for n, tree, *_ in found
    }


@pytest.mark.parametrize("chunk_size", [None, 9])
def test_a_row_of_csv_is_numbered_by_its_first_line(write, kernel, chunk_size):
    path = write('tree,note\nelm,"low\nand old"\noak,tall\nelm,new\n', "trees.csv")
    found = fastwc.top(path, field="tree", examples=5, kernel=kernel, chunk_size=chunk_size)
    assert places(found) == {
        "elm": [(2, 'elm,"low\nand old"'), (5, "elm,new")],
        "oak": [(4, "oak,tall")],
    }


@pytest.mark.parametrize("where", [None, "2 != x"])
def test_lines_that_are_not_picked_are_no_examples_but_are_numbered(write, kernel, where):
    path = write("elm 1\nelm 2 ok\nash 3\nelm 2 ok\n")
    options = {"field": 1, "grep": "ok", "where": where, "replace": ("m", "k"), "kernel": kernel}
    found = fastwc.top(path, examples=3, **options)
    assert places(found) == {"elk": [(2, "elm 2 ok"), (4, "elm 2 ok")]}


@pytest.mark.parametrize("by_file", [False, True])
def test_files_of_a_folder_are_named_in_their_order(write, tmp_path, kernel, by_file):
    for n in range(300):
        write("oak\n" + "elm\n" * (n in (7, 200)), f"trees/{n:03}.txt")
    found = fastwc.top(tmp_path / "trees", examples=2, only=["elm"], by_file=by_file, kernel=kernel)
    assert [(file[-7:], line) for its in found.examples.values() for file, line, _ in its] == [
        ("007.txt", 2),
        ("200.txt", 2),
    ]


def test_a_long_text_gives_a_concordance(write, kernel):
    filler = "yew " * 2000
    text = f"{filler}an Old,\nELM stood {filler}old elms; the old elm"
    path = write(json.dumps({"id": 1, "text": text}), "book.jsonl")
    options = {"tokens": "words", "lower": True, "ngram": 2, "only": ["old elm"], "kernel": kernel}
    assert places(fastwc.top(path, examples=5, **options))["old elm"] == [
        (1, "…" + "yew " * 14 + "an Old,\nELM stood" + " yew" * 13 + "…"),
        (1, "…" + "yew " * 11 + "old elms; the old elm"),
    ]


def test_a_table_has_its_rows_numbers_and_all_their_cells(tmp_path, kernel):
    trees = {"tree": ["elm"] * 5 + ["oak"], "wet": ["no"] * 6, "age": range(6)}
    table = pa.table(trees | {"tags": [[]] * 5 + [["old", "tall"]]})
    pq.write_table(table, path := tmp_path / "trees.parquet", row_group_size=2)
    options = {"stats": "age", "where": "age > 0", "chunk_size": 100, "kernel": kernel}
    found = fastwc.top(path, field="tree", by="wet", examples=1, **options)
    assert places(found) == {
        ("no", "elm"): [(2, "tree=elm wet=no age=1")],
        ("no", "oak"): [(6, "tree=oak wet=no age=5 tags=old,tall")],
    }


def test_a_table_in_memory_shows_its_rows_too():
    table = pa.table([["elm"], [7], [1], [2]], names=["tree", "age", "twice", "twice"])
    found = fastwc.top(table, field="tree", examples=1)
    assert places(found) == {"elm": [(1, "tree=elm age=7")]}


def test_a_pipe_is_searched_too(run):
    shown = run("top1", "--examples", "2", stdin=b"oak\nelm ash\nan elm\nelm\n").output().decode()
    assert shown.splitlines()[-2:] == [
        "elm\t3\tstandard input\t2\telm ash",
        "elm\t3\tstandard input\t3\tan elm",
    ]


def test_the_text_of_an_example_stays_text(write, tmp_path):
    line = "=1+1 <b>elm</b>\t\x07\u202e elm elm"
    found = fastwc.top(write(line, "trees.txt"), 1, examples=1)
    assert repr(found).splitlines()[-1].endswith(r"txt:1: =1+1 <b>elm</b>\t\x07\u202e elm elm")
    assert "&lt;b&gt;elm" in found._repr_html_() and "<b>" not in found._repr_html_()
    for format in ("csv", "jsonl", "parquet"):
        found.save(tmp_path / f"top.{format}")
    [row] = csv.DictReader(io.StringIO((tmp_path / "top.csv").read_text()))
    assert (row["token"], row["line"], row["text"]) == ("elm", "1", f"'{line}")
    assert json.loads((tmp_path / "top.jsonl").read_text())["text"] == line
    assert pq.read_table(tmp_path / "top.parquet")["text"].to_pylist() == [line]


@pytest.mark.parametrize("options", [{}, {"by": 2}])
def test_a_pickle_keeps_the_examples(write, options):
    found = fastwc.top(write("elm 1"), field=1, examples=1, **options)
    assert [*places(pickle.loads(pickle.dumps(found))).values()] == [[(1, "elm 1")]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["trees.arrow"], "no text for --examples"),
        (["--every", "1"], "--every and --examples conflict"),
        (["trees.txt", "--format", "vocab"], "not --examples"),
        (["trees.txt", "--ngram", "2", "--ngram-within", "paragraph"], "--ngram-within line"),
        (["trees.txt", "--tokens", "gpt2"], "a model's tokens conflict"),
    ],
)
def test_what_has_no_examples_is_refused(run, write, tmp_path, options, message):
    fastwc.count(write("elm", "trees.txt")).save(tmp_path / "trees.arrow")
    assert message in run("top", "--examples", "1", *options).failure(2)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("fields", [["a"], ["a", "b"]], ids=str)
@pytest.mark.parametrize("options", [{}, {"sum": "n"}], ids=str)
def test_values_of_every_length_have_their_own_examples(write, kernel, seed, fields, options):
    rng = random.Random(seed)
    values = [rng.choice("xé") * size for size in (1, 7, 15, 16, 31, 32, 33, 120, 300)]
    rows = [[rng.choice(values), rng.choice(values[3:6]), "1"] for _ in range(200)]
    path = write("".join(",".join(row) + "\n" for row in [["a", "b", "n"], *rows]), "t.csv")
    lines = {}
    for line, row in enumerate(rows, 2):
        lines.setdefault(tuple(row[:2]) if fields[1:] else row[0], []).append(line)
    found = fastwc.top(path, 50, field=fields, examples=2, kernel=kernel, **options).examples
    assert {key: [each.line for each in its] for key, its in found.items()} == {
        key: its[:2] for key, its in lines.items()
    }
