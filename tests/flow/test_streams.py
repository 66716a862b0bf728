"""`items` and `iterate` take what comes, and no more than they need."""

import itertools
import os
import sqlite3
import time
from queue import Queue

import pytest

import fastwc
from fastwc import flow


def test_each_item_comes_out_before_the_next_goes_in(on):
    queue = Queue()
    squares = flow.items(iter(queue.get, None)).map(lambda n: n * n).iterate(**on)
    for n in range(12):
        queue.put(n)
        assert next(squares) == n * n
    queue.put(None)
    assert list(squares) == []


def test_an_endless_stream_is_read_only_a_little_ahead(on):
    numbers = itertools.count()
    doubled = flow.items(numbers).map(lambda n: 2 * n).iterate(**on)
    assert list(itertools.islice(doubled, 20)) == list(range(0, 40, 2))
    time.sleep(0.1)  # Time for a reader without back-pressure to run away.
    doubled.close()
    assert next(numbers) < 300


def test_large_items_are_read_ahead_by_size_and_not_by_number():
    numbers = itertools.count()
    sizes = flow.items(bytes(1 << 20) for _ in numbers).map(len).iterate(workers=0)
    assert sum(itertools.islice(sizes, 40)) == 40 << 20
    sizes.close()
    assert next(numbers) < 56


def test_iterate_starts_only_a_few_tasks_ahead(tmp_path):
    marks = flow.source(lambda index: [(tmp_path / str(index)).touch()], 100).iterate(workers=2)
    next(marks)
    time.sleep(0.1)
    marks.close()
    assert len(list(tmp_path.iterdir())) <= 5


def test_take_stops_an_endless_partition(on):
    assert flow.source(lambda _: itertools.count(), 2).take(3, **on) == [0, 1, 2]


def test_closing_iterate_removes_its_files(tmp_path):
    numbers = flow.items(range(100)).repartition(9).iterate(workers=2, temp_dir=tmp_path)
    next(numbers)
    assert list(tmp_path.iterdir())
    numbers.close()
    assert not list(tmp_path.iterdir())


def test_a_short_stream_uses_every_worker():
    assert flow.items(iter(range(8))).map(lambda _: os.getpid()).distinct().count(workers=2) == 2


def test_a_stream_that_was_read_is_refused_rather_than_found_empty():
    numbers = flow.items(iter(range(5)))
    cached = numbers.cache()
    assert (cached.count(workers=0), cached.count(workers=0)) == (5, 5)
    with pytest.raises(fastwc.FastwcError, match="read by an earlier run"):
        numbers.count(workers=0)


@pytest.mark.parametrize("result", ["collect", "iterate"])
def test_an_error_in_the_stream_reaches_the_caller(result):
    with pytest.raises(ZeroDivisionError):
        list(getattr(flow.items(1 / n for n in (2, 1, 0)), result)(workers=2))


def test_a_cursor_that_is_tied_to_its_thread_can_be_collected():
    database = sqlite3.connect(":memory:")
    assert flow.items(database.execute("VALUES (1), (2)")).collect(workers=2) == [(1,), (2,)]
    database.close()
