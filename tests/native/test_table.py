from collections import Counter
from random import Random

import pytest
import samples
from tight import PLACES, held_by, on_heap, to_packed, to_pairs, to_rows

from _fastwc.count.lookup import Index
from _fastwc.count.table import Table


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
        table.add_packed(to_packed(vocabulary.items(), place))
    assert held_by(table) == {token: 3 * count for token, count in vocabulary.items()}


def test_popped_rows_stay_as_they_are_while_the_table_starts_again():
    table = table_of([b"elm", b"q" * 40])
    rows = table.pop_rows()
    table.take_tokens([b"r" * 40, b"elm"])
    assert held_by(table) == {b"r" * 40: 1, b"elm": 1}
    assert to_pairs(rows) == [(b"elm", 1), (b"q" * 40, 1)]


def test_tokens_with_one_hash_stay_apart(kernel):
    colliding = samples.colliding(1200)
    tokens = colliding + colliding[::2] + [b"%d" % n for n in range(3000)]
    Random(3).shuffle(tokens)
    table = Table(samples.COLLIDING_SEED)
    kernel.cut_spaces(on_heap(b" ".join(tokens)), table)
    assert held_by(table) == Counter(tokens)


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
