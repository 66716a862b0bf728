from collections import Counter
from random import Random

import oracle
import pytest
import samples
from tight import PLACES, from_packed, held_by, on_heap, to_packed, to_rows

from _fastwc.count.partitions import Cache, Partitions
from _fastwc.count.sieve import MOST_CANDIDATES, Sieve, SieveFilter
from _fastwc.count.table import Table


def sieve_for(candidates, seed=7):
    return Sieve(seed, to_rows([(token, 0) for token in candidates]), 8)


def assert_sound(sieve, candidates, expected):
    """Candidates are exact, and the largest bucket counter bounds every other token."""
    counts, bound = sieve.hits(), max(sieve.bucket_counts())
    others = [expected[token] for token in expected.keys() - set(candidates)]
    assert counts == [expected[token] for token in candidates]
    assert max(others, default=0) <= bound <= sum(others)
    assert sum(counts) + sum(sieve.bucket_counts()) == expected.total()


@pytest.mark.parametrize("place", PLACES)
def test_candidates_are_exact_and_the_rest_is_bounded(kernel, place):
    random = Random(1)
    for _ in range(30):
        data = samples.raw_text(random, 300)
        expected = oracle.in_block(data)
        candidates = [*(t for t in expected if random.random() < 0.5), b"absent", b"absent" * 9]
        sieve = sieve_for(candidates, random.getrandbits(64))
        kernel.cut_spaces(place(data), sieve)
        assert_sound(sieve, candidates, expected)


@pytest.mark.parametrize("seed", [0, 1, 2**64 - 1, samples.COLLIDING_SEED])
@pytest.mark.parametrize("shape", [b"%d", b"prefixed%d", b"https://example.org/%05d/index.html"])
def test_the_most_candidates_each_get_a_slot(seed, shape):
    candidates = [shape % n for n in range(MOST_CANDIDATES)]
    tokens = candidates + candidates[::7] + [shape % n for n in range(90_000, 91_000)]
    sieve = sieve_for(candidates, seed)
    sieve.take_tokens(tokens)
    assert_sound(sieve, candidates, Counter(tokens))


def test_a_hit_compares_every_byte():
    for size in samples.SIZES:
        candidate = b"q" * size
        near = [candidate[:at] + b"r" + candidate[at + 1 :] for at in range(size)]
        tokens = [candidate, *near, candidate + b"\0", candidate[:-1]]
        for seed in range(20):
            sieve = sieve_for([candidate], seed)
            sieve.take_tokens(tokens)
            assert_sound(sieve, [candidate], Counter(tokens))


def test_an_empty_token_hits_only_as_a_candidate():
    for candidates in ([b""], [b"\0"], []):
        sieve = sieve_for(candidates)
        sieve.take_tokens([b"", b"", b"\0"])
        assert_sound(sieve, candidates, Counter({b"": 2, b"\0": 1}))


def test_partial_tallies_add_up():
    random = Random(2)
    parts = [[samples.token(random) for _ in range(1000)] for _ in range(3)]
    candidates = sorted(set(parts[0][:50]))
    whole = sieve_for(candidates)
    for tokens in parts:
        sieve = sieve_for(candidates)
        sieve.take_tokens(tokens)
        whole.add(on_heap(sieve.tallies()))
    assert_sound(whole, candidates, Counter(token for tokens in parts for token in tokens))


def test_counted_tokens_add_their_counts():
    vocabulary = samples.vocabulary(Random(3), 2000)
    sieve = sieve_for(candidates := list(vocabulary)[::3])
    sieve.add_packed(to_packed(vocabulary.items()))
    assert_sound(sieve, candidates, Counter(vocabulary))


@pytest.mark.parametrize("needed", [1, 40, 80])
def test_a_strainer_passes_every_other_token_that_could_reach_a_count(needed):
    random = Random(needed)
    tokens = [samples.token(random) for _ in range(8000)]
    expected, candidates = Counter(tokens), sorted(set(tokens))[::4]
    sieve = sieve_for(candidates)
    sieve.take_tokens(tokens)
    open_buckets = bytes(bucket >= needed for bucket in sieve.bucket_counts())

    SieveFilter(sieve, open_buckets, table := Table(7)).take_tokens(tokens)
    passed = held_by(table)
    assert passed.items() <= expected.items() and passed.keys().isdisjoint(candidates)
    assert {t for t, count in expected.items() if count >= needed} <= {*passed, *candidates}
    assert sum(passed.values()) == sum(
        bucket for bucket in sieve.bucket_counts() if bucket >= needed
    )

    counted = {}
    partitions = Partitions(1, 1 << 20, lambda _, rows: counted.update(from_packed(rows)), 7)
    cache = Cache(partitions, 2, "portable")
    SieveFilter(sieve, open_buckets, cache).add_packed(to_packed(expected.items()))
    partitions.flush()
    assert counted == passed


def test_tallies_of_another_size_are_refused():
    sieve = sieve_for([b"elm"])
    with pytest.raises(ValueError, match="not this sieve's"):
        sieve.add(sieve.tallies()[:-8])


def test_repeated_or_too_many_candidates_are_refused():
    with pytest.raises(ValueError, match="not distinct"):
        sieve_for([b"elm", b"elm"])
    with pytest.raises(ValueError, match="too many"):
        sieve_for([b"%d" % n for n in range(MOST_CANDIDATES + 1)])
