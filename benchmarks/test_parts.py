"""Each native part beside the pure Python that does its work: `pytest benchmarks`.

The text is generated, so these need no corpus. Every case checks its result against `Counter`.
"""

import heapq
import random
from collections import Counter
from string import ascii_lowercase

import pytest

from _fastwc.count.partitions import Cache, Partitions
from _fastwc.count.table import Table
from _fastwc.cut.scan import Kernel, supported
from _fastwc.order.heap import TopK
from _fastwc.order.rank import rank
from _fastwc.rows import pack
from fastwc.rows import Rows

SEED = 1
BLOCK_TOKENS = 10_000
RUNS = 4


def zipf_tokens(vocabulary, count):
    rng = random.Random(SEED)
    words = ["".join(rng.choices(ascii_lowercase, k=rng.randint(2, 12))) for _ in range(vocabulary)]
    return rng.choices(words, [1 / place for place in range(1, vocabulary + 1)], k=count)


def blocks_of(tokens):
    starts = range(0, len(tokens), BLOCK_TOKENS)
    return [" ".join(tokens[start : start + BLOCK_TOKENS]).encode() for start in starts]


def segments_of(blocks, kernel=None):
    """What a map task writes."""
    kernel, segments = kernel or supported()[0], []
    partitions = Partitions(16, 16 << 20, lambda _, packed: segments.append(bytes(packed)), SEED)
    cache, cut = Cache(partitions, 15, kernel), Kernel(kernel).cut_spaces
    for block in blocks:
        cut(block, cache)
    cache.flush()
    partitions.flush()
    return segments


def added_up(segments):
    table = Table(SEED)
    for packed in segments:
        table.add_packed(packed)
    return table.pop_rows()


def top(rows, k):
    heap = TopK(k)
    heap.add(rows)
    return heap.rows()


def counter_of(blocks):
    counter = Counter()
    for block in blocks:
        counter.update(block.decode().split())
    return counter


def as_dict(counted):
    pairs = list(counted.pairs())
    assert len(pairs) == len(dict(pairs))
    return dict(pairs)


@pytest.fixture(scope="module")
def few():
    """So few distinct tokens that the table stays in cache, and cutting is most of the work."""
    return zipf_tokens(100, 1_000_000)


@pytest.fixture(scope="module")
def many():
    return zipf_tokens(1_000_000, 2_000_000)


@pytest.fixture(scope="module")
def shares(many):
    return [many[start::RUNS] for start in range(RUNS)]


@pytest.fixture(scope="module")
def ranking(many):
    return sorted(Counter(many).items(), key=lambda pair: (-pair[1], pair[0]))


@pytest.mark.benchmark(group="tokenizer")
class TestTokenizer:
    @pytest.mark.parametrize("kernel", supported())
    def test_native(self, benchmark, few, kernel):
        assert as_dict(added_up(benchmark(segments_of, blocks_of(few), kernel))) == Counter(few)

    def test_python(self, benchmark, few):
        assert benchmark(counter_of, blocks_of(few)) == Counter(few)


@pytest.mark.benchmark(group="table")
class TestTable:
    def test_native(self, benchmark, many):
        packed = pack(Rows.from_pairs([(token.encode(), 1) for token in many]))
        assert as_dict(benchmark(added_up, [packed])) == Counter(many)

    def test_python(self, benchmark, many, ranking):
        assert benchmark(Counter, many) == dict(ranking)


@pytest.mark.benchmark(group="reducers")
class TestReducers:
    def test_native(self, benchmark, shares, many):
        segments = [packed for share in shares for packed in segments_of(blocks_of(share))]
        assert as_dict(benchmark(added_up, segments)) == Counter(many)

    def test_python(self, benchmark, shares, many):
        def add_up(counters):
            total = Counter()
            for counter in counters:
                total.update(counter)
            return total

        assert benchmark(add_up, list(map(Counter, shares))) == Counter(many)


@pytest.mark.benchmark(group="heap")
class TestHeap:
    def test_native(self, benchmark, many, ranking):
        counted = added_up(segments_of(blocks_of(many)))
        assert list(benchmark(top, counted, 10).pairs()) == ranking[:10]

    def test_python(self, benchmark, many, ranking):
        counter = Counter(many)
        best = benchmark(heapq.nlargest, 10, counter, key=counter.get)
        assert best == [token for token, _ in ranking[:10]]


@pytest.mark.benchmark(group="ranking")
class TestRanking:
    def test_native(self, benchmark, many, ranking):
        counted = added_up(segments_of(blocks_of(many)))
        assert list(benchmark(rank, [pack(counted)]).pairs()) == ranking

    def test_python(self, benchmark, many, ranking):
        counter = Counter(many)
        ranked = benchmark(lambda: sorted(sorted(counter), key=counter.get, reverse=True))
        assert ranked == [token for token, _ in ranking]
