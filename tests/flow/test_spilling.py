"""Flows that are larger than their memory."""

import os
import random
import re
import subprocess
import sys
import tracemalloc
from collections import Counter, defaultdict
from operator import add, or_
from pathlib import Path

import pytest

import fastwc
from fastwc import flow

pytestmark = pytest.mark.filterwarnings("ignore:memory= is less than the processes")

_random = random.Random(7)
PAIRS = [(f"key {_random.randrange(9000)}", n) for n in range(15000)]
OTHERS = [(f"key {_random.randrange(6000, 12000)}", -n) for n in range(6000)]


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


@pytest.fixture
def spilled(capsys, tmp_path):
    """Collect with little memory, and check that the flow did spill, and left nothing."""

    def collect(dataset, **options):
        little = {"memory": "1MB", "reduces": 2, "temp_dir": tmp_path, "verbose": True}
        items = dataset.collect(**little, **options)
        assert re.search(r"spills to disk: [1-9]", capsys.readouterr().err)
        assert os.listdir(tmp_path) == []
        return items

    return collect


def test_reduce_by_key(on, spilled):
    sums = spilled(flow.items(PAIRS, 2).reduce_by_key(add), **on)
    assert sorted(sums) == sorted((key, sum(values)) for key, values in grouped(PAIRS).items())


def test_groups_keep_their_order(on, spilled):
    groups = spilled(flow.items(PAIRS, 2).group_by_key(), **on)
    assert sorted(groups) == sorted(grouped(PAIRS).items())


def test_outer_join(on, spilled):
    left, right = grouped(PAIRS), grouped(OTHERS)
    expected = [
        (key, (a, b))
        for key in left | right
        for a in left.get(key, [None])
        for b in right.get(key, [None])
    ]
    joined = spilled(flow.items(PAIRS, 2).join(flow.items(OTHERS, 2), "outer"), **on)
    assert Counter(joined) == Counter(expected)


@pytest.mark.parametrize("reverse", [False, True])
def test_sort_stays_stable(on, spilled, reverse):
    ordered = spilled(flow.items(PAIRS, 2).sort(lambda pair: pair[0][-2:], reverse), **on)
    assert ordered == sorted(PAIRS, key=lambda pair: pair[0][-2:], reverse=reverse)


@pytest.mark.parametrize("how", ["left", "right"])
def test_one_sided_joins_whichever_side_is_held(spilled, how):
    for left, right in ((PAIRS, OTHERS), (OTHERS, PAIRS)):
        kept, other = (left, grouped(right)) if how == "left" else (right, grouped(left))
        found = [(k, (v, w)) for k, v in kept for w in other.get(k, [None])]
        expected = found if how == "left" else [(k, (w, v)) for k, (v, w) in found]
        joined = spilled(flow.items(left).join(flow.items(right), how), workers=0)
        assert Counter(joined) == Counter(expected)


def test_buckets_that_are_too_large_spill_again(spilled):
    wide = flow.items(range(400)).map(lambda n: (n % 300, "x" * 40_000)).group_by_key()
    sizes = spilled(wide.map_values(len), workers=0)
    assert sorted(sizes) == [(n, 2 if n < 100 else 1) for n in range(300)]


@pytest.mark.parametrize(
    "make", [str, lambda text: (text[:2], [text]), lambda text: (text[:3], {"text": text}), Path]
)
def test_the_sample_of_a_sort_does_not_hold_large_keys(make):
    def item(number):
        return make(f"{number:03}" + "x" * 100_000)

    ordered = flow.items(range(150), 2).map(lambda n: item(n * 7 % 150)).sort()
    tracemalloc.start()
    try:
        items = ordered.iterate(workers=0, memory="1MB", reduces=3)
        assert all(found == item(n) for n, found in zip(range(150), items, strict=True))
        assert tracemalloc.get_traced_memory()[1] < 7_000_000  # All the keys take 15 MB.
    finally:
        tracemalloc.stop()


def test_values_that_grow_are_weighed(spilled):
    sets = flow.items(range(8000)).map(lambda n: (n % 40, {str(n) * 30})).reduce_by_key(or_)
    assert sorted(spilled(sets.map_values(len), workers=0)) == [(n, 200) for n in range(40)]


def test_keys_that_no_hash_can_part_are_held_after_all(spilled):
    alike = [-1, -2]  # CPython gives these two the same hash.
    groups = flow.items(range(8000)).map(lambda n: (alike[n % 2], str(n) * 20)).group_by_key()
    assert sorted(spilled(groups.map_values(len), workers=0)) == [(-2, 4000), (-1, 4000)]


def test_mapreduce_gives_values_in_input_order(tmp_path, capsys):
    (tmp_path / "in").write_text("".join(f"{key},{value}\n" for key, value in PAIRS))
    result = fastwc.mapreduce(
        tmp_path / "in",
        lambda line: [line.split(",")],
        lambda key, values: list(map(int, values)),
        maps=3,
        reduces=2,
        memory="1MB",
        verbose=True,
    )
    assert list(result) == sorted(grouped(PAIRS).items())
    assert "spills to disk" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_DATA")
def test_a_flow_finishes_in_a_process_that_could_not_hold_it():
    script = """
import resource, sys
from fastwc import flow

resource.setrlimit(resource.RLIMIT_DATA, (50 << 20, 50 << 20))
rows = flow.source(lambda _: ((n * 7 % 600, "x" * 100_000 + str(n)) for n in range(600)), 1)
print(rows.group_by_key().sort().count(memory=sys.argv[1], workers=0))
"""

    def run(memory):
        return subprocess.run([sys.executable, "-c", script, memory], capture_output=True)

    assert run("50MB").stdout == b"600\n"
    assert b"MemoryError" in run("10GB").stderr
