"""The scripts in examples/ and the manual's page, run as a user would run them."""

import doctest
import math
import random
import re
import statistics
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from pyarrow import parquet

ROOT = Path(__file__).parents[2]


def run(example, *arguments):
    command = [sys.executable, ROOT / "examples" / example, *arguments]
    return subprocess.check_output(command, text=True).splitlines()


@pytest.fixture(params=["pool", "dask"])
def where(request):
    """An example's arguments for each engine that has workers."""
    is_local = request.param == "pool"
    return [] if is_local else ["--cluster", request.getfixturevalue("dask_cluster").address]


def test_passwd_fields(tmp_path):
    (tmp_path / "passwd").write_text("# users\nroot:x:0:0::/bin/sh\nbin:x:2:0::/bin/sh\n")
    assert run("passwd_fields.py", tmp_path / "passwd") == [
        *("3\t0", "2\t/bin/sh", "2\tx"),
        *("1\t2", "1\tbin", "1\troot"),
    ]


def test_inverted_index(tmp_path):
    (tmp_path / "documents").write_text("z\tThe elm, the oak\nm\tAn oak\na\toak and elm\n")
    index = ["an\tm", "and\ta", "elm\tz a", "oak\tz m a", "the\tz"]
    assert run("inverted_index.py", tmp_path / "documents", tmp_path / "index") == index
    assert (tmp_path / "index" / "merged").read_text().splitlines() == index


def test_tf_idf(where, tmp_path, write):
    write("The elm, the elm\nand the oak\n", "texts/a")
    write("the oak\n", "texts/b")
    write("the ash", "texts/c")
    lines = run("tf_idf.py", tmp_path / "texts", tmp_path / "out", *where)
    best = [line.split("/")[-1] for line in lines]
    assert best == ["a\telm\tand\toak", "b\toak\tthe", "c\tash\tthe"]
    rows = parquet.read_table(tmp_path / "out").to_pylist()
    assert {(row["path"][-1], row["word"]): row["score"] for row in rows} == pytest.approx(
        {("a", "elm"): 2 / 7 * math.log(3), ("a", "and"): math.log(3) / 7}
        | {("a", "oak"): math.log(1.5) / 7, ("b", "oak"): math.log(1.5) / 2}
        | {("c", "ash"): math.log(3) / 2, ("a", "the"): 0, ("b", "the"): 0, ("c", "the"): 0}
    )


def test_visits_are_those_that_pandas_finds(where, tmp_path, write):
    pandas, chance = pytest.importorskip("pandas"), random.Random(4)
    day = datetime(2024, 3, 1, tzinfo=UTC)
    hits = [
        (
            f"10.0.0.{chance.randrange(9)}",
            day + timedelta(minutes=n),
            f"/{n}",
            chance.choice([200, 404]),
        )
        for n in chance.sample(range(2000), 900)
    ]
    line = '{} - - [{:%d/%b/%Y:%H:%M:%S %z}] "GET {} HTTP/1.1" {} 5\n'
    run("visits.py", write("".join(line.format(*hit) for hit in hits)), tmp_path / "out", *where)

    good = pandas.DataFrame(hits, columns=["client", "time", "path", "status"]).query(
        "status < 400"
    )
    good = good.sort_values(["client", "time"])
    goes_on = good.groupby("client")["time"].diff() <= timedelta(minutes=30)
    expected = [
        (visit.client.iloc[0], visit.path.iloc[0], visit.time.min(), visit.time.max(), len(visit))
        for _, visit in good.groupby((~goes_on).cumsum())
    ]
    rows = parquet.read_table(tmp_path / "out").to_pylist()
    assert sorted(tuple(row.values()) for row in rows) == sorted(expected)


def test_regression_converges_on_the_least_squares_line(tmp_path):
    noise = random.Random(3)
    xs = [noise.uniform(0, 90) for _ in range(200)]
    ys = [2.5 * x + 7 + noise.gauss(0, 5) for x in xs]
    (tmp_path / "points").write_text("".join(f"{x},{y}\n" for x, y in zip(xs, ys, strict=True)))
    slope, intercept = statistics.linear_regression(xs, ys)
    assert run("regression.py", tmp_path / "points") == [f"y = {slope:.3f} x + {intercept:.3f}"]


def test_accesses_by_age_are_the_same_here_and_on_a_cluster(hdfs, mongodb_uri, dask_cluster):
    import pymongo

    chance = random.Random(5)
    ages = {user: chance.randrange(10, 80) for user in range(300)}
    with pymongo.MongoClient(mongodb_uri) as client:
        client.example.users.insert_many({"id": user, "age": age} for user, age in ages.items())
    visitors = [chance.randrange(320) for _ in range(60_000)]  # Some are no longer users.
    lines = [f"{1_700_000_000 + n},{user},/page/{n % 97}\n" for n, user in enumerate(visitors)]
    hdfs.put("accesses/monday.log", "".join(lines[:55_000]))  # more than one block
    hdfs.put("accesses/tuesday.log", "".join(lines[55_000:]))

    by_decade = Counter(ages[user] // 10 for user in visitors if user in ages)
    expected = [f"{decade}0-{decade}9\t{count}" for decade, count in sorted(by_decade.items())]
    servers = (f"{hdfs.url}/accesses/", mongodb_uri)
    assert run("accesses_by_age.py", *servers) == expected
    assert run("accesses_by_age.py", *servers, "--cluster", dask_cluster.address) == expected


def test_the_manuals_examples_give_what_they_show(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "flows.md").read_text()
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    test = doctest.DocTestParser().get_doctest(session, {"__name__": "__main__"}, "flows", None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert (failed, attempted) == (0, page.count(">>> "))


def test_a_notebook_runs_its_cells_functions_and_shows_the_plan():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    cells = [
        "from dataclasses import dataclass\nfrom fastwc import flow\n"
        "@dataclass(frozen=True)\nclass Parity:\n    odd: int\n"
        "def keyed(n):\n    return Parity(n % 2), n",
        "sums = flow.items(range(10)).map(keyed).reduce_by_key(lambda a, b: a + b)\nsums",
        "dict(sums.collect(progress=False))[Parity(1)]",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.NotebookClient(notebook, timeout=120).execute()
    picture, answer = (cell.outputs[-1].data for cell in notebook.cells[1:])
    assert "map(keyed)" in picture["image/svg+xml"]
    assert answer["text/plain"] == "25"
