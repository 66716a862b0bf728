"""Each native part beside the pure Python that does its work: `pytest benchmarks`.

The text is generated, so these need no corpus. Every case checks its result against `Counter`.
"""

import heapq
import random
from collections import Counter
from string import ascii_lowercase

import numpy as np
import pytest

from fastwc._native.heap import top
from fastwc._native.rank import rank
from fastwc._native.scan import Kernel, supported
from fastwc._native.table import Table
from fastwc.counting import rows
from fastwc.counting.merging import merge
from fastwc.counting.runs import Run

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


def table_of(blocks, kernel=None):
    table, cut = Table(SEED), Kernel(kernel or supported()[0]).cut_spaces
    for block in blocks:
        cut(block, table)
    return table


def counter_of(blocks):
    counter = Counter()
    for block in blocks:
        counter.update(block.decode().split())
    return counter


def as_dict(counted):
    pairs = list(rows.pairs(counted))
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
        table = benchmark(table_of, blocks_of(few), kernel)
        assert as_dict(table.export()[1]) == Counter(few)

    def test_python(self, benchmark, few):
        assert benchmark(counter_of, blocks_of(few)) == Counter(few)


@pytest.mark.benchmark(group="table")
class TestTable:
    def test_native(self, benchmark, many):
        def fill(cut_tokens):
            table = Table(SEED)
            table.add_rows(cut_tokens)
            return table

        table = benchmark(fill, rows.from_pairs([(token.encode(), 1) for token in many]))
        assert as_dict(table.export()[1]) == Counter(many)

    def test_python(self, benchmark, many, ranking):
        assert benchmark(Counter, many) == dict(ranking)


@pytest.mark.benchmark(group="reducers")
class TestReducers:
    def test_native(self, benchmark, shares, many):
        exports = [table_of(blocks_of(share)).export() for share in shares]
        runs = [Run(np.asarray(hashes), counted) for hashes, counted in exports]
        assert as_dict(benchmark(merge, runs).rows) == Counter(many)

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
        _, counted = table_of(blocks_of(many)).export()
        assert list(rows.pairs(benchmark(top, counted, 10))) == ranking[:10]

    def test_python(self, benchmark, many, ranking):
        counter = Counter(many)
        best = benchmark(heapq.nlargest, 10, counter, key=counter.get)
        assert best == [token for token, _ in ranking[:10]]


@pytest.mark.benchmark(group="ranking")
class TestRanking:
    def test_native(self, benchmark, many, ranking):
        _, counted = table_of(blocks_of(many)).export()
        assert list(rows.pairs(benchmark(rank, counted))) == ranking

    def test_python(self, benchmark, many, ranking):
        counter = Counter(many)
        ranked = benchmark(lambda: sorted(sorted(counter), key=counter.get, reverse=True))
        assert ranked == [token for token, _ in ranking]
