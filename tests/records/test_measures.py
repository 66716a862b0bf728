"""`--stats`, repeated measures, `--sort` by a figure, and `stats` by group."""

import json
import pickle
from decimal import Decimal
from random import Random

import duckdb
import pytest
from routes import KERNELS, both_paths, on_routes

import fastwc
from fastwc.counting import pipeline
from fastwc.errors import InputError, UsageError

SALES = "tree,kg,eur,shop\nelm,1,5,a\nelm,2.5,-,b\noak,4,1,a\nelm,-3,2,a\nash,NA,9,\n"
STATS = ("min", "mean", "p50", "p95", "p99", "max")


@pytest.fixture
def sales(write):
    return write(SALES, "sales.csv")


def test_stats_are_the_same_at_every_chunk_size(count_small, sales):
    mean, most = Decimal("0.166666666666666667"), Decimal("2.5")
    rows = [
        ("elm", 3, -3, mean, 1, most, most, most),
        ("ash", 1, *[None] * 6),
        ("oak", 1, *[4] * 6),
    ]
    for size in range(1, len(SALES) + 1):
        kernel = KERNELS[size % len(KERNELS)]
        summary = count_small(sales, field="tree", stats="kg", chunk_size=size, kernel=kernel)
        assert (summary.columns, list(summary)) == (("token", "count", *STATS), rows), size


@both_paths
@pytest.mark.parametrize(
    ("numbers", "mean"),
    [
        (["1e-18", "0"], "0"),
        (["3e-18", "0"], "2e-18"),
        (["-3e-18", "0"], "-2e-18"),
        (["-1e-18", "0"], "0"),
        (["9" * 20] * 9, "9" * 20),
        (["-" + "9" * 20] * 9, "-" + "9" * 20),
    ],
)
def test_a_mean_rounds_half_to_even_and_cannot_overflow(numbers, mean, kernel):
    [row] = fastwc.count_texts([f"elm {n}" for n in numbers], field=1, stats=2, kernel=kernel)
    assert row[3] == Decimal(mean)


@both_paths
def test_no_numbers_give_null_in_every_format(run, sales, kernel):
    def written(format):
        flags = ["--field=tree", "--stats=kg", "--where=tree=ash", f"--kernel={kernel}"]
        return run("count", sales, *flags, "--format", format).output().decode().splitlines()[-1]

    assert written("csv") == "ash,1,,,,,,"
    assert written("tsv") == "ash\t1" + "\t" * 6
    assert json.loads(written("jsonl")) == {"token": "ash", "count": 1} | dict.fromkeys(STATS)
    assert written("table").split()[:8] == ["ash", "1", *"∅" * 6]
    table = fastwc.count(sales, field="tree", stats="kg", kernel=kernel).to_arrow()
    assert table["min"].to_pylist() == [-3, None, 4]


@both_paths
def test_repeated_measures_are_named_by_their_columns(sales, kernel):
    asked = {"sum": ["eur", "kg"], "stats": "kg", "distinct": ["shop", "kg"], "kernel": kernel}
    summary = fastwc.count(sales, field="tree", **asked)
    named = ("sum(eur)", "sum(kg)", *STATS, "distinct(shop)", "distinct(kg)")
    assert summary.columns == ("token", "count", *named)
    assert [(*row[:4], *row[-2:]) for row in summary] == [
        ("ash", 1, 9, 0, 1, 1),
        ("elm", 3, 7, Decimal("0.5"), 2, 3),
        ("oak", 1, 1, 4, 1, 1),
    ]
    copy = pickle.loads(pickle.dumps(summary))
    assert (copy.columns, list(copy)) == (summary.columns, list(summary))


@both_paths
@pytest.mark.parametrize(
    ("sort", "trees"),
    [
        (None, "ash elm oak"),
        ("count", "elm ash oak"),
        ("rare", "oak elm ash"),
        ("sum(kg)", "oak elm ash"),
        ("min", "oak elm ash"),
        ("max(kg)", "oak elm ash"),
        ("distinct", "elm ash oak"),
    ],
)
def test_any_figure_can_rank_and_null_comes_last(sales, sort, trees, kernel):
    asked = {"sum": ["eur", "kg"], "stats": "kg", "distinct": "shop", "sort": sort}
    assert [
        row[0] for row in fastwc.top(sales, field="tree", kernel=kernel, **asked)
    ] == trees.split()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sort": "p95"}, 'sort="p95" needs stats='),
        ({"sort": "sum", "sum": ["a", "b"]}, "name one of sum\\(a\\), sum\\(b\\)"),
        ({"sort": "median", "sum": "a"}, "choose from count, token, rare, sum"),
        ({"sum": range(1, 300)}, "at most 250"),
    ],
)
def test_a_figure_that_is_not_there_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        fastwc.count_texts([], **options)


@both_paths
def test_a_value_that_is_no_number_names_its_option(write, kernel):
    path = write("tree,kg,eur\nelm,1,2\nelm,1,3\noak,2,many\n", "a.csv")
    with pytest.raises(InputError, match="line 4: stats='eur': 'many' is not a number"):
        fastwc.count(path, field="tree", sum="kg", stats="eur", kernel=kernel)


@both_paths
@pytest.mark.parametrize("size", [None, 9])
def test_a_row_of_totals_is_left_out_of_every_measure(write, kernel, size):
    asked = {"field": "tree", "sum": "eur", "stats": "kg", "kernel": kernel, "chunk_size": size}
    rows = "tree,kg,eur\nelm,1,2\nelm,3,5\n"
    with pytest.warns(fastwc.FastwcWarning, match="left out the last row"):
        assert len(fastwc.count(write(rows + "Total,4,\n", "a.csv"), **asked)) == 1
    kept = fastwc.count(write(rows + "Total,,1\n", "b.csv"), **asked)
    assert kept[1] == ("Total", 1, 1, *[None] * 6)


@pytest.fixture(scope="module")
def requests(tmp_path_factory):
    random, path = Random(0), tmp_path_factory.mktemp("requests") / "requests.csv"
    lines = (
        f"p{int(random.paretovariate(0.7)) % 3000},{random.randint(-500, 9999) / 100},"
        f"{random.randrange(10**15)}.{random.randrange(10**15)},c{random.randrange(50)}\n"
        for _ in range(40_000)
    )
    path.write_text("path,ms,wide,client\n" + "".join(lines))
    return path


def by_duckdb(path):
    def figures(name):
        percentiles = ", ".join(f"quantile_disc({name}, {q})" for q in (0.5, 0.95, 0.99))
        return f"min({name}), {percentiles}, max({name})"

    return duckdb.sql(
        f"""SELECT path, count(*) c, {figures("ms")}, {figures("wide")}, count(DISTINCT client)
        FROM read_csv('{path}', types = {{'ms': 'DECIMAL(38, 18)', 'wide': 'DECIMAL(38, 18)'}})
        GROUP BY path ORDER BY c DESC, path"""
    ).fetchall()


def without_means(summary):
    return [(*row[:3], *row[4:9], *row[10:]) for row in summary]


REQUESTS = {"field": "path", "stats": ["ms", "wide"], "distinct": "client", "sort": "count"}


@on_routes("direct", "pool-reducers")
def test_percentiles_are_what_duckdb_says(requests, route):
    route = route and route | {"chunk_size": 300_000}
    assert without_means(fastwc.count(requests, **REQUESTS, **route)) == by_duckdb(requests)


def test_numbers_that_outgrow_their_memory_give_the_same(requests, monkeypatch):
    roomy, make_plan = fastwc.count(requests, **REQUESTS), pipeline.make_plan
    monkeypatch.setattr(
        pipeline, "make_plan", lambda *given: make_plan(*given)._replace(task_memory=400_000)
    )
    assert fastwc.count(requests, **REQUESTS) == roomy


@both_paths
def test_stats_gives_the_totals_of_each_group(write, kernel):
    records = [("web", "elm oak elm"), ("book", "ash"), ("web", "oak\nyew"), (None, "a"), ("x", "")]
    text = "".join(json.dumps({"source": name, "text": text}) + "\n" for name, text in records)
    path, rows = write(text, "a.jsonl"), [("book", 1, 1, 1), ("web", 2, 5, 3), ("x", 1, 0, 0)]
    for size in (None, 1, 50):
        totals = fastwc.stats(path, by="source", kernel=kernel, chunk_size=size)
        assert totals.columns == ("source", "records", "tokens", "distinct")
        assert totals == [*rows, (None, 1, 1, 1)]


@both_paths
@pytest.mark.parametrize("rule", [{}, {"ngram": 2}, {"tokens": "lines"}, {"field": 2}])
def test_stats_by_file_is_stats_of_each_file(write, kernel, rule):
    paths = [write(text) for text in ("elm oak elm oak\n\nash elm", "a b " * 50, "\n\nyew yew\n")]
    alone = [fastwc.stats(path, **rule) for path in paths]
    rows = [
        (str(p), s["lines"], s["tokens"], s["distinct"]) for p, s in zip(paths, alone, strict=True)
    ]
    for size in (None, 7):
        totals = fastwc.stats(paths, by_file=True, kernel=kernel, chunk_size=size, **rule)
        assert (totals.columns, list(totals)) == (("file", "lines", "tokens", "distinct"), rows)


@pytest.mark.parametrize("format", ["csv", "tsv", "jsonl", "table", "parquet"])
def test_the_new_columns_are_known_as_our_own_output(run, sales, format):
    output = ["-o", "out", "--format", format]
    for _ in range(2):
        run("stats", sales, "--field", "tree", "--by", "shop", *output).output()
        run("top", sales, "--field=tree", "--sum=kg", "--sum=eur", "--stats=kg", *output).output()
