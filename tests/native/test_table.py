from collections import Counter
from itertools import pairwise
from random import Random

import pytest
import samples
from tight import PLACES, held_by, on_heap, to_pairs, to_rows

from fastwc._native.lookup import Index
from fastwc._native.table import Table


def table_of(tokens, seed=7):
    table = Table(seed)
    table.take_tokens(tokens)
    return table


@pytest.mark.parametrize("seed", [0, 1, 0x243F6A8885A308D3, 2**64 - 1])
def test_any_seed_counts_exactly(seed):
    random = Random(1)
    tokens = [b"", *(samples.token(random) for _ in range(5000)), b""]
    assert held_by(table_of(tokens, seed)) == Counter(tokens)


def test_a_difference_in_any_one_byte_makes_another_token():
    sizes = (*range(1, 50), 63, 64, 65)
    tokens = [b"q" * at + b"r" + b"q" * (size - at - 1) for size in sizes for at in range(size)]
    assert held_by(table_of(tokens * 2)) == dict.fromkeys(tokens, 2)


def test_growing_loses_nothing():
    tokens = [b"%d" % n * (1 + n % 5) for n in range(100_000)]
    assert held_by(table_of(tokens + tokens[::3])) == Counter(tokens + tokens[::3])


@pytest.mark.parametrize("place", PLACES)
def test_rows_add_their_counts_in_64_bits(place):
    vocabulary, table = samples.vocabulary(Random(2), 2000), Table(7)
    for _ in range(3):
        table.add_rows(to_rows(vocabulary.items(), place))
    assert held_by(table) == {token: 3 * count for token, count in vocabulary.items()}


def test_a_cleared_table_starts_again():
    table = table_of([b"elm", b"q" * 40])
    table.clear()
    assert held_by(table) == {}
    table.take_tokens([b"r" * 40])
    assert held_by(table) == {b"r" * 40: 1}


@pytest.mark.parametrize("seed", range(20))
def test_ranges_of_hashes_divide_a_table_in_hash_order(seed):
    random = Random(seed)
    table = table_of([b"%d" % n for n in range(random.choice([5, 400, 1500]))], seed * 977 + 13)
    hashes, rows = table.export()
    assert list(hashes) == sorted(hashes)
    cuts = [*random.sample(list(hashes), 3), *(random.getrandbits(64) for _ in range(3))]
    edges = sorted({0, *cuts, 1 << 64})
    parts = [table.export(low, high - 1) for low, high in pairwise(edges)]
    assert [value for part, _ in parts for value in part] == list(hashes)
    assert [pair for _, part in parts for pair in to_pairs(part)] == to_pairs(rows)


def test_a_hash_depends_on_the_seed_and_the_bytes_alone(kernel):
    tokens = [b"q" * size for size in samples.SIZES]
    scanned = Table(7)
    kernel.cut_spaces(on_heap(b" ".join(reversed(tokens))), scanned)
    assert list(scanned.export()[0]) == list(table_of(tokens, 7).export()[0])
    assert set(scanned.export()[0]).isdisjoint(table_of(tokens, 8).export()[0])


def test_tokens_with_one_hash_stay_apart(kernel):
    colliding = samples.colliding(1200)
    tokens = colliding + colliding[::2] + [b"%d" % n for n in range(3000)]
    Random(3).shuffle(tokens)
    table = Table(samples.COLLIDING_SEED)
    kernel.cut_spaces(on_heap(b" ".join(tokens)), table)
    assert {token for token, _ in to_pairs(table.export(0, 0)[1])} == set(colliding)
    assert held_by(table) == Counter(tokens)


def test_row_bytes_and_peak_bytes_are_upper_bounds():
    tokens = [b"%d" % n * (1 + n % 20) for n in range(3000)]
    table = table_of(tokens)
    as_rows = sum(16 + len(token) for token in set(tokens))
    assert as_rows <= table.row_bytes <= table.peak_bytes(0) < table.peak_bytes(100_000)


@pytest.mark.parametrize("place", PLACES)
def test_an_index_finds_each_token_in_any_batch(place):
    random = Random(4)
    vocabulary = samples.vocabulary(random, 1000) | dict.fromkeys(samples.colliding(50), 9)
    pairs = list(vocabulary.items())
    batches = [to_rows(part, place) for part in (pairs[:65], [], pairs[65:])]
    wanted = [*vocabulary, *samples.colliding(80), *(token + b"\0" for token in vocabulary)]
    found = Index(batches, samples.COLLIDING_SEED).counts_of(to_rows([(t, 0) for t in wanted]))
    assert list(found) == [vocabulary.get(token, 0) for token in wanted]


def test_an_empty_index_finds_nothing():
    assert list(Index([], 7).counts_of(to_rows([(b"elm", 0), (b"", 0)]))) == [0, 0]
