from itertools import product
from random import Random

import oracle
import pytest
import samples
import saved_format
from tight import PLACES, on_heap, to_packed, to_rows

from _fastwc.formats.arrays import join_lines
from _fastwc.formats.lines import Formatter
from _fastwc.rows import checksum, pack, packed_length, stray_rows, total, verify
from fastwc.counting.line_formats import LineFormat
from fastwc.rows import Rows

PAIRS = oracle.ranked(samples.vocabulary(Random(1), 300))


@pytest.mark.parametrize("place", PLACES)
def test_rows_are_packed_with_a_narrow_or_a_wide_header(place):
    pairs = [*PAIRS, *((b"q" * size, n) for size in (0, 64, 65, 254, 255) for n in (1, 255, 256))]
    assert pack(to_rows(pairs, place)) == to_packed(pairs)
    assert packed_length(to_packed(pairs, place)) == len(pairs)


def test_total_adds_in_64_bits():
    assert total(to_rows(PAIRS)) == sum(count for _, count in PAIRS) > 1 << 40


def test_stray_bytes_are_what_python_cannot_decode():
    leads = [0x41, 0x80, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5, 0xFF]
    rest = [0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0]
    tokens = [bytes(chosen) for more in range(4) for chosen in product(leads, *[rest] * more)]
    expected = [i for i, t in enumerate(tokens) if t.decode(errors="ignore").encode() != t]
    assert list(stray_rows(to_rows([(token, 1) for token in tokens]))) == expected


@pytest.mark.parametrize("place", PLACES)
def test_the_checksum_is_the_documented_one(place):
    for pairs in ([], PAIRS, *([(b"q" * size, 3)] for size in range(18))):
        expected = sum(saved_format.row_digest(*pair) for pair in pairs) % 2**64
        assert checksum(to_rows(pairs, place)) == expected


def test_ranked_rows_are_verified():
    assert verify(to_rows(PAIRS)) and verify(to_rows([]))


@pytest.mark.parametrize(
    ("counts", "offsets"),
    [
        pytest.param([1, 2], [0, 1, 2], id="counts-ascend"),
        pytest.param([1, 1], [1, 2, 3], id="tokens-descend"),
        pytest.param([1, 1], [0, 0, 0], id="token-repeats"),
        pytest.param([1, 0], [0, 1, 2], id="count-is-zero"),
        pytest.param([2, 1], [-1, 1, 2], id="offset-is-negative"),
        pytest.param([2, 1], [0, 2, 1], id="offsets-descend"),
        pytest.param([2, 1], [0, 1, 4], id="offset-is-past-the-data"),
    ],
)
def test_unsound_rows_fail_verification(counts, offsets):
    assert not verify(Rows(on_heap(counts, "q"), on_heap(offsets, "q"), on_heap(b"aba")))


def test_rows_need_one_offset_more_than_counts():
    with pytest.raises(ValueError, match="one offset more"):
        total(Rows(on_heap([1, 1], "q"), on_heap([0, 1], "q"), on_heap(b"a")))


def formatted(pairs, format, place=on_heap):
    """Return the lines, having checked that their size is known beforehand."""
    text = bytes(Formatter(format).lines(to_rows(pairs, place)))
    assert Formatter(format).size_of(to_packed(pairs, place)) == len(text)
    return text


@pytest.mark.parametrize("place", PLACES)
def test_rows_are_formatted_between_joints(place):
    pairs = [*PAIRS, *((b"n", count) for count in (9, 10, 99, 100, 10**18, 2**63 - 1))]
    tsv = b"".join(b"%d\t%s\n" % pair[::-1] for pair in pairs)
    assert formatted(pairs, LineFormat(b"", b"\t", b"\n", True), place) == tsv
    wrapped = b"".join(b"<<%s: %d>>" % pair for pair in pairs)
    assert formatted(pairs, LineFormat(b"<<", b": ", b">>"), place) == wrapped


def test_only_special_tokens_are_escaped():
    pairs = [(t, 1) for t in (b"elm", b"a,b", b"=1", b"1=", b"", b"\xff", "é".encode())]
    format = LineFormat(b"", b":", b" ", escape=b"[%s]".__mod__, special=b",", special_first=b"=")
    assert formatted(pairs, format) == b"elm:1 [a,b]:1 [=1]:1 1=:1 []:1 [\xff]:1 \xc3\xa9:1 "


@pytest.mark.parametrize("kind", "iq")
def test_arrow_strings_are_joined_without_their_nulls(kind):
    buffers = [on_heap([0b1101]), on_heap([0, 3, 4, 4, 7], kind), on_heap(b"elm?oak")]

    class Array(list):
        offset = 0

        def buffers(self):
            return buffers

    held = Array(range(4)), kind == "q"
    assert join_lines(*held, 0, 100) == (b"elm\n\noak\n", 4)
    assert join_lines(*held, 0, 1) == (b"elm\n", 1)
    buffers[0] = None
    assert join_lines(*held, 1, 100) == (b"?\n\noak\n", 4)
