"""A count leaves other threads free to run, and shares no state with a count in one of them."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import fastwc
from _fastwc.count.table import Table
from _fastwc.cut.scan import Kernel

THREADS, LINES = 4, 60_000


def test_the_kernel_releases_the_gil():
    """A worker's heartbeat depends on that."""
    asked, answers, block = threading.Event(), [], b"elm oak " * 1_000_000
    cut, table, interval = Kernel("portable").cut_spaces, Table(1), sys.getswitchinterval()
    other = threading.Thread(target=lambda: answers.append(asked.wait()))
    sys.setswitchinterval(1000)  # Python then never takes the GIL from this thread.
    try:
        other.start()
        asked.set()
        assert any(cut(block, table) or answers for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        other.join()


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("ELM{n} OAK{n}", {"lower": True}),
        ("x elm{n}\nyy oak{n}", {"field": 2}),
        ("é elm{n} é oak{n}", {"pattern": r"[a-z]+\d\b", "grep": r"é\s"}),
        ('{{"t": "elm{n}"}}\n{{"u": 1, "t": "oak{n}"}}', {"field": "t", "where": "t != x"}),
        ('"elm{n}",1\noak{n},"2"', {"field": 1, "delimiter": ",", "quoted": True}),
        ("elm{n} oak{n}", {"workers": 1, "chunk_size": "200KB"}),
    ],
    ids=["words", "fields", "patterns", "records", "quotes", "workers"],
)
def test_threads_may_count_at_once(write, line, options):
    paths = [write(f"{line.format(n=n)}\n" * (LINES + n)) for n in range(THREADS)]
    ready = threading.Barrier(THREADS)
    fastwc.count(paths[0], **options)  # What it leaves for the next count must go to only one.

    def count(path):
        ready.wait()
        return fastwc.count(path, **options)

    with ThreadPoolExecutor(THREADS) as threads:
        for n, counts in enumerate(threads.map(count, paths)):
            assert counts == {f"elm{n}": LINES + n, f"oak{n}": LINES + n}
