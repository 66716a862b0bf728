"""The cache and the hash partitions behind it."""

from collections import Counter
from random import Random

import oracle
import pytest
import samples
from tight import PLACES, from_packed, to_packed

from _fastwc.count.partitions import Cache, Partitions


class Written:
    """Takes what partitions write out, and checks that each token keeps to one of them."""

    def __init__(self):
        self.counts, self.homes, self.rows = Counter(), {}, 0

    def __call__(self, number, packed):
        for token, count in from_packed(packed):
            assert count > 0 and self.homes.setdefault(token, number) == number
            self.counts[token] += count
            self.rows += 1


def counted(tokens, kernel="portable", count=8, memory=1 << 16, bits=6, seed=7):
    partitions = Partitions(count, memory, written := Written(), seed)
    cache = Cache(partitions, bits, kernel)
    cache.take_tokens(tokens)
    cache.flush()
    partitions.flush()
    return written


@pytest.mark.parametrize("memory", [0, 5000, 1 << 20])
@pytest.mark.parametrize("bits", [2, 6, 15])
def test_any_cache_and_any_memory_count_exactly(kernel_name, bits, memory):
    random = Random(bits)
    vocabulary = [b"", *(random.randbytes(size) for size in range(300)), b"q" * 100_000]
    tokens = random.choices(vocabulary, k=3000) + [samples.token(random) for _ in range(9000)]
    assert counted(tokens, kernel_name, 7, memory, bits).counts == Counter(tokens)


@pytest.mark.parametrize(
    "middle", [[], [b"q" * 50_000], [b"q" * 200_000]], ids=["none", "long", "huge"]
)
def test_partitions_take_all_their_memory_before_they_spill(middle):
    partitions = Partitions(64, 16 << 20, written := Written(), 7)
    cache, tokens = Cache(partitions, 6, "portable"), [b"%040d" % n for n in range(100_000)]
    cache.take_tokens(tokens[:1000] + middle + tokens[1000:])
    assert written.rows <= len(middle) and not partitions.spills
    cache.flush()
    partitions.flush()
    assert written.counts == Counter(tokens + middle)


@pytest.mark.parametrize("place", PLACES)
def test_text_is_read_no_further_than_its_end(kernel, kernel_name, place):
    for seed in range(30):
        data = samples.raw_text(Random(seed)) + b" " + b"q" * (3 * seed)
        partitions = Partitions(3, 1 << 16, written := Written(), seed)
        cache = Cache(partitions, 4, kernel_name)
        kernel.cut_spaces(place(data), cache)
        cache.flush()
        partitions.flush()
        assert written.counts == oracle.in_block(data)


def test_a_difference_in_any_one_byte_makes_another_token(kernel_name):
    tokens = [b"q" * at + b"r" + b"q" * (size - at - 1) for size in range(52) for at in range(size)]
    assert counted(tokens * 2, kernel_name, bits=2).counts == dict.fromkeys(tokens, 2)


def test_tokens_with_one_hash_share_a_partition_and_stay_apart(kernel_name):
    tokens = Random(1).choices(samples.colliding(300), k=3000)
    written = counted(tokens, kernel_name, seed=samples.COLLIDING_SEED)
    assert (written.counts, set(written.homes.values())) == (Counter(tokens), {0})


@pytest.mark.parametrize("place", PLACES)
def test_counted_rows_go_where_their_spans_do(place):
    vocabulary = samples.vocabulary(Random(2), 2000)
    partitions = Partitions(8, 4000, written := Written(), 7)
    for _ in range(3):
        Cache(partitions, 2, "portable").add_packed(to_packed(vocabulary.items(), place))
    partitions.flush()
    assert written.counts == {token: 3 * count for token, count in vocabulary.items()}
    assert written.homes == counted(list(vocabulary)).homes
    assert written.homes != counted(list(vocabulary), seed=8).homes


def test_a_vocabulary_that_fits_is_written_once_however_long_the_text():
    tokens = [b"%d" % n * (1 + n % 30) for n in range(200)] * 300
    assert counted(tokens, bits=2).rows == 200


def test_totals_that_would_need_more_room_than_their_rows_lose_nothing():
    partitions = Partitions(1, 0, written := Written(), 7)
    Cache(partitions, 2, "portable").add_packed(
        to_packed([(bytes([n // 2]), 200) for n in range(500)])
    )
    partitions.flush()
    assert written.counts == {bytes([n]): 400 for n in range(250)}


def test_an_error_in_writing_reaches_the_caller():
    def refuse(number, packed):
        raise OSError(28, "No space left on device")

    cache = Cache(Partitions(2, 0, refuse, 7), 2, "portable")
    with pytest.raises(OSError, match="No space"):
        cache.take_tokens([b"%d" % n for n in range(2000)])
