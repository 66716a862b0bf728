"""A last row that is the total of the others is left out of a sum, however the file is divided."""

import warnings

import pytest
from routes import both_paths, on_routes

import fastwc


def summed(path, **options):
    """Return the rows, and whether a line told of a total."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        summary = fastwc.count(path, **{"field": "tree", "sum": "n"} | options)
    return [*summary], any("the others' total" in str(each.message) for each in caught)


@both_paths
@pytest.mark.parametrize("key", ["Total", "", "Grand total:"])
def test_a_total_is_left_out_at_every_chunk_size(count_small, write, kernel, key):
    path = write(f"tree,n\nelm,1\n,1\noak,2.5\n{key},4.5\n\n", "a.csv")
    rows = [("oak", 1, 2.5), ("", 1, 1), ("elm", 1, 1)]
    for chunk_size in (None, *range(1, 30, 3)):
        assert summed(path, kernel=kernel, chunk_size=chunk_size) == (rows, True)


@both_paths
@on_routes()
def test_a_row_that_only_looks_like_one_counts(write, kernel, route):
    path = write("tree,n,m\n" + "Total,1,x\n" * 20 + "Total,19,y\n", "a.csv")
    assert summed(path, distinct="m", kernel=kernel, **route) == ([("Total", 21, 39, 2)], False)
    path = write("tree,n\nelm,1\noak,2\nash,3\n", "b.csv")
    assert summed(path, k=1, kernel=kernel, **route) == ([("ash", 1, 3)], False)


@both_paths
def test_it_is_the_total_of_the_rows_that_fail_a_condition_too(write, kernel):
    path = write("tree,n\nelm,1\noak,2\nTotal,3\n", "a.csv")
    assert summed(path, where="n > 1", kernel=kernel) == ([("oak", 1, 2)], True)


@both_paths
@pytest.mark.parametrize("files", [2, 40])
def test_each_file_has_its_own(write, tmp_path, kernel, files):
    for number in range(files):
        write("1 elm\n2 oak\n3 total\n", f"d/{number}.txt")
    rows = [("oak", files, 2 * files), ("elm", files, files)]
    assert summed(tmp_path / "d", field=2, sum=1, kernel=kernel) == (rows, True)


def test_a_pipe_has_one_too(run):
    options = ["--field", 2, "--sum", 1, "--chunk-size", 6, "--workers", 2]
    ended = run("count", *options, stdin="1 elm\n2 oak\n3 total\n")
    assert ended.out == b"oak\t1\t2\nelm\t1\t1\n"
    assert "left out the last row" in ended.err


def test_a_checkpoint_keeps_the_rows_that_were_held_back(write, tmp_path, told):
    path = write("tree,n\n" + ",1\n" * 30, "a.csv")
    for _ in range(2):
        assert summed(path, chunk_size=40, checkpoint=tmp_path / "kept") == ([("", 30, 30)], False)
    assert "reused" in told()
