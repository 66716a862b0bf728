from random import Random

import oracle
import pytest
import samples
from tight import PLACES, to_pairs, to_rows

from fastwc._native.heap import top
from fastwc._native.rank import Merger, rank

SIZES = [0, 1, 2, 23, 24, 25, 300, 5000]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("size", SIZES)
def test_rank_orders_by_count_and_then_by_bytes(size, place):
    vocabulary = samples.vocabulary(Random(size), size)
    expected = oracle.ranked(vocabulary)
    for least in (1, 3, 1 << 50):
        found = to_pairs(rank(to_rows(vocabulary.items(), place), least))
        assert found == [pair for pair in expected if pair[1] >= least]


@pytest.mark.parametrize("shared", [0, 6, 7, 8, 13, 14, 15, 100_000])
def test_ties_are_broken_after_any_common_prefix(shared):
    endings = [b"\0" * n for n in range(17)] + [b"%c" % byte for byte in range(1, 256, 9)]
    vocabulary = {b"q" * shared + ending: 1 for ending in reversed([*endings, b"\xff" * 9])}
    assert to_pairs(rank(to_rows(vocabulary.items()))) == oracle.ranked(vocabulary)
    assert to_pairs(top(to_rows(vocabulary.items()), 20)) == oracle.ranked(vocabulary)[:20]


def test_counts_of_every_magnitude_are_ordered():
    counts = {(1 << bits) + step for bits in range(1, 63) for step in (-1, 0, 1)}
    vocabulary = {b"%d" % count: count for count in counts}
    assert to_pairs(rank(to_rows(vocabulary.items()))) == oracle.ranked(vocabulary)


def test_no_rows_rank_as_none():
    assert to_pairs(rank(to_rows([]))) == to_pairs(top(to_rows([]), 3)) == []
    assert to_pairs(Merger([]).take(10, 10)) == []


@pytest.mark.parametrize("size", SIZES)
def test_the_heap_keeps_the_first_k_in_order(size):
    vocabulary = samples.vocabulary(Random(size), size)
    expected = oracle.ranked(vocabulary)
    for pairs in (vocabulary.items(), expected, expected[::-1]):
        for k in (0, 1, 2, 3, 10, len(expected), len(expected) + 1, 1 << 60):
            assert to_pairs(top(to_rows(pairs), k)) == expected[:k]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("ways", [1, 2, 3, 5, 8, 33])
def test_ranked_runs_merge_in_pieces(ways, place):
    random = Random(ways)
    expected = oracle.ranked(samples.vocabulary(random, 500))
    runs = [[] for _ in range(ways)]
    for pair in expected:
        random.choice(runs).append(pair)
    merger, merged = Merger([to_rows(run, place) for run in [*runs, []]]), []
    while piece := to_pairs(merger.take(most_rows := random.randint(1, 40), 200)):
        assert len(piece) <= most_rows
        assert sum(len(token) for token, _ in piece[:-1]) < 200
        merged += piece
    assert merged == expected
