from random import Random

import oracle
import pytest
import samples
from tight import PLACES, from_packed, to_packed, to_pairs, to_rows

from _fastwc.order.heap import TopK
from _fastwc.order.ranges import Ranges
from _fastwc.order.rank import rank

SIZES = [0, 1, 2, 23, 24, 25, 300, 5000]


def top(pairs, k, min_count=1):
    heap, pairs = TopK(k), list(pairs)
    for start in range(0, len(pairs), 70):
        heap.add(to_rows(pairs[start : start + 70]), min_count)
    return to_pairs(heap.rows())


def scattered(vocabulary, splitters, min_count=1, place=PLACES[0]):
    """Return the rows of each range, ranked."""
    found = [{} for _ in range(len(splitters) + 1)]
    ranges = Ranges(
        to_rows(splitters, place), 0, lambda n, rows: found[n].update(from_packed(rows))
    )
    ranges.add(to_rows(vocabulary.items(), place), min_count)
    ranges.flush()
    return [*map(oracle.ranked, found)]


def assert_ordered_every_way(vocabulary):
    expected = oracle.ranked(vocabulary)
    assert to_pairs(rank([to_packed(vocabulary.items())])) == expected
    assert top(vocabulary.items(), 20) == expected[:20]
    threes = [expected[start : start + 3] for start in range(0, len(expected), 3)]
    assert scattered(vocabulary, expected[3::3]) == threes


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("size", SIZES)
def test_rank_orders_by_count_and_then_by_bytes(size, place):
    vocabulary = samples.vocabulary(Random(size), size)
    segments = [to_packed(list(vocabulary.items())[n::3], place) for n in range(3)]
    assert to_pairs(rank(segments)) == oracle.ranked(vocabulary)


@pytest.mark.parametrize("shared", [0, 6, 7, 8, 13, 14, 15, 40, 100_000])
def test_ties_are_broken_after_any_common_prefix(shared):
    endings = [b"\0" * n for n in range(17)] + [b"%c" % byte for byte in range(1, 256, 9)]
    assert_ordered_every_way({b"q" * shared + end: 1 for end in reversed([*endings, b"\xff" * 9])})


def test_counts_of_every_magnitude_are_ordered():
    counts = {(1 << bits) + step for bits in range(1, 63) for step in (-1, 0, 1)}
    assert_ordered_every_way({b"%d" % count: count for count in counts})


@pytest.mark.parametrize("seed", range(5))
def test_tokens_that_share_prefixes_of_many_lengths_are_ordered(seed):
    random = Random(seed)
    pieces = [b"https://example.org/", b"a", b"b", b"\0", b"\xff", b"register_", b"0" * 7]
    tokens = (b"".join(random.choices(pieces, k=random.randint(0, 6))) for _ in range(4000))
    assert_ordered_every_way({token: random.choice([1, 1, 1, 2, 127, 128]) for token in tokens})


def test_no_rows_rank_as_none():
    assert to_pairs(rank([])) == to_pairs(rank([b""])) == top([], 3) == []
    assert scattered({}, []) == [[]]


@pytest.mark.parametrize("size", SIZES)
def test_the_heap_keeps_the_first_k_in_order(size):
    vocabulary = samples.vocabulary(Random(size), size)
    expected = oracle.ranked(vocabulary)
    for pairs in (vocabulary.items(), expected, expected[::-1]):
        for k in (0, 1, 2, 3, 10, len(expected), len(expected) + 1, 1 << 60):
            assert top(pairs, k) == expected[:k]
        assert top(pairs, 200, min_count=3) == [pair for pair in expected[:200] if pair[1] >= 3]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("splitters", [0, 1, 2, 7, 8, 100])
def test_each_range_starts_with_its_splitter(splitters, place):
    random = Random(splitters)
    vocabulary = samples.vocabulary(random, 1000)
    expected = oracle.ranked(vocabulary)
    starts = sorted(random.sample(range(1, len(expected)), splitters))
    wanted = [expected[a:b] for a, b in zip([0, *starts], [*starts, None], strict=True)]
    chosen = [expected[start] for start in starts]
    assert scattered(vocabulary, chosen, place=place) == wanted
    assert scattered(vocabulary, chosen, 3) == [[p for p in rows if p[1] >= 3] for rows in wanted]
