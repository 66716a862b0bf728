"""Every result converts, saves and plots in the same way."""

import pytest
from matplotlib.figure import Figure
from pyarrow import parquet

import fastwc
from fastwc.errors import UsageError

TEXT = "elm oak elm\n"
# How each is made from a file, and the first row of its table.
RESULTS = {
    "ranking": (fastwc.top, {"token": "elm", "count": 2}),
    "counts": (fastwc.count, {"token": "elm", "count": 2}),
    "summary": (lambda path: fastwc.top(path, by=1), {"1": "elm", "token": "elm", "count": 2}),
    "comparison": (
        lambda path: fastwc.count(path).compare(fastwc.count_texts(["oak"])),
        {"token": "elm", "count_a": 2, "count_b": 0},
    ),
    "stats": (fastwc.stats, {"name": "bytes", "value": 12}),
    "matrix": (
        lambda path: fastwc.matrix(path, document="line"),
        {"document": 0, "token": "elm", "count": 2},
    ),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_has_the_four_methods(write, tmp_path, kind):
    make, first = RESULTS[kind]
    result = make(write(TEXT))
    result.save(tmp_path / "a.parquet")
    for table in (result.to_arrow(), parquet.read_table(tmp_path / "a.parquet")):
        assert first.items() <= table.to_pylist()[0].items()
    assert first.items() <= result.to_pandas().iloc[0].to_dict().items()
    assert result.plot(ax=Figure().subplots()).patches


@pytest.mark.parametrize("format", ["tsv", "csv", "jsonl", "table"])
def test_a_ranking_is_saved_as_the_command_writes_it(run, write, tmp_path, format):
    path = write("a\\b oak\nelm elm\na\\b x\n")
    fastwc.top(path, field=1).save(tmp_path / "a", format)
    assert (tmp_path / "a").read_bytes() == run(
        "top", path, "--field=1", f"--format={format}"
    ).output()


def test_polars_is_told_the_way_to_a_table_of_counts():
    polars, counts = pytest.importorskip("polars"), fastwc.count_texts([TEXT])
    with pytest.raises(UsageError, match=r"use polars.DataFrame\(counts.to_arrow\(\)\)"):
        polars.DataFrame(counts)
    assert polars.DataFrame(counts.to_arrow())["token", "count"].rows() == [("elm", 2), ("oak", 1)]
    assert polars.Series(["oak"]).replace_strict(counts).to_list() == [1]
