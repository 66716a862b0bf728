"""A kernel may make keys and sift many tokens at a time. Tasks on different CPUs must agree."""

from collections import Counter
from random import Random

import pytest
import samples
from tight import from_packed, to_rows

from _fastwc.count.partitions import Cache, Partitions
from _fastwc.count.sieve import Sieve


@pytest.fixture
def tokens():
    random = Random(1)
    vocabulary = [random.randbytes(size) for size in range(40) for _ in range(4)]
    vocabulary += [byte * size for byte in (b"\0", b"\xff") for size in (*range(20), 256, 272)]
    return random.choices([*vocabulary, *samples.vocabulary(random, 300)], k=20_000)


def test_every_kernel_evicts_the_same_rows(kernel_name, tokens):
    def evicted(kernel_name):
        written = []
        partitions = Partitions(5, 1 << 20, lambda *row: written.append(bytes(row[1])), 7)
        cache = Cache(partitions, 8, kernel_name)
        cache.take_tokens(tokens)
        cache.flush()
        partitions.flush()
        return written

    assert evicted(kernel_name) == evicted("portable")
    assert dict(from_packed(b"".join(evicted(kernel_name)))) == Counter(tokens)


def test_every_kernel_sifts_into_the_same_slots(kernel_name, tokens):
    expected, candidates = Counter(tokens), sorted(set(tokens))[::2]
    rows = to_rows([(token, 0) for token in candidates])
    sieve, portable = Sieve(7, rows, 9, kernel_name), Sieve(7, rows, 9, "portable")
    sieve.take_tokens(tokens)
    portable.take_tokens(tokens)
    assert sieve.hits() == [expected[token] for token in candidates]
    assert sum(sieve.hits()) + sum(sieve.bucket_counts()) == len(tokens)
    assert sieve.tallies() == portable.tallies()
