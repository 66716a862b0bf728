import mmap
import re
from collections import Counter
from itertools import product
from random import Random

import oracle
import pytest
import samples
from tight import PLACES, before_guard, before_stale, held_by, on_heap, stale_filler

from _fastwc.count.table import Table
from _fastwc.cut.ascii import AsciiCutter
from _fastwc.cut.scan import Kernel


def counted(cut, block):
    table = Table(1)
    cut(block, table)
    return held_by(table)


def test_a_kernel_has_the_loops_of_its_name(kernel_name):
    assert Kernel(kernel_name).name == kernel_name


def test_an_unknown_kernel_is_refused():
    with pytest.raises(ValueError, match="cannot run"):
        Kernel("sse9")


@pytest.mark.parametrize("place", PLACES)
def test_tokens_and_lines_equal_the_oracle(kernel, place):
    random = Random(1)
    for _ in range(80):
        data = samples.raw_text(random, random.choice([3, 40, 40, 200]))
        block = place(data)
        assert counted(kernel.cut_spaces, block) == oracle.in_block(data), data
        assert counted(kernel.cut_lines, block) == oracle.in_block(data, tokens="lines"), data
        assert kernel.count_lines(block) == len(oracle.lines(oracle.to_text(data) + "z")) - 1


def test_exactly_the_29_spaces_cut(kernel):
    characters = [chr(code) for code in range(0x10000) if not 0xD800 <= code < 0xE000]
    text = "".join(f"a{character}" for character in characters)
    assert len(text.split()) == 29 + 1
    assert counted(kernel.cut_spaces, on_heap(text.encode())) == oracle.in_block(text.encode())


@pytest.mark.parametrize("place", PLACES)
def test_valid_utf8_is_known(kernel, place):
    random = Random(1)
    edges = b"\0a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef\xf0\xf1\xf4\xf5\xff"
    for first, second, rest in product(edges, edges, [b"", b"\x80", b"\xbf\x80", b"a\x80"]):
        before = random.choice([0, 60, 61, 62, 63, 64])
        data = b"a" * before + bytes([first, second]) + rest + random.choice([b"", b"a" * 70])
        is_utf8 = data.decode(errors="ignore").encode() == data
        assert kernel.is_utf8(place(data)) == is_utf8, data


@pytest.mark.parametrize("place", PLACES)
def test_one_pass_surveys_a_block(kernel, place):
    random = Random(1)
    for size in [*range(140), 9000, 20_000] * 4:
        odd = random.sample([b"\r", b"\n", b"\r\n", b"\0", b"\x1b", b"\xef", b"\x80", b"a"], 3)
        data = b"".join(random.choices([*odd, b"a" * random.choice([1, 40])], k=size))[:size]
        lines, padding = re.findall(rb"\r\n?|\n", data), re.search(rb"(^|[\r\n])[\0\xef]", data)
        expected = len(lines), b"\x1b" in data, bool(padding), data.isascii()
        assert kernel.survey(place(data)) == expected, data
    assert kernel.survey(place(b"\n" * 20_000))[0] == 20_000


def test_every_pair_of_bytes(kernel):
    data = b"".join(b"%c%c\x80z" % (first, second) for first in range(256) for second in range(256))
    assert counted(kernel.cut_spaces, on_heap(data)) == oracle.in_block(data)


@pytest.mark.parametrize("ending", [b"", b"b", b"b" * 70])
def test_spaces_and_near_misses_across_the_edge_of_a_mask(kernel, ending):
    for gap in samples.SPACES + samples.NEAR_SPACES:
        for before in (0, 1, *range(60, 66), *range(125, 129)):
            data = b"a" * before + gap + ending
            assert counted(kernel.cut_spaces, before_guard(data)) == oracle.in_block(data), data


def test_a_space_that_the_end_of_a_block_cuts_short_is_not_one(kernel):
    for before in range(58, 68):
        whole = on_heap(b"a" * before + "\u3000".encode() + b"b" * 80)
        assert counted(kernel.cut_spaces, whole[: before + 3]) == {b"a" * before: 1}
        assert counted(kernel.cut_spaces, whole[: before + 2]) == {b"a" * before + b"\xe3\x80": 1}


def test_crlf_across_the_edge_of_a_mask_is_one_line_end(kernel):
    for before in range(60, 68):
        assert kernel.count_lines(on_heap(b"a" * before + b"\r\n\n\r\r\n")) == 4


@pytest.mark.parametrize("place", PLACES)
def test_a_last_token_of_any_size_may_end_a_page(kernel, place):
    for size in range(1, 140):
        data = b"q" * (mmap.PAGESIZE - size - 1) + b"\n" + b"r" * size
        expected = Counter(data.split())
        assert counted(kernel.cut_spaces, place(data)) == expected
        assert counted(kernel.cut_lines, place(data)) == expected


@pytest.mark.parametrize("tokens", [0, 1, 511, 512, 513, 544, 576, 577, 5000])
def test_the_densest_text_fits_the_batches(kernel, tokens):
    for start in (b"", b"\n", b"b\n" * 31 + b"\n\n"):
        data = start + b"a\n" * tokens
        assert counted(kernel.cut_spaces, on_heap(data)) == Counter(data.split())
        assert counted(kernel.cut_lines, on_heap(data)) == Counter(data.split())


def test_nuls_are_part_of_a_token(kernel):
    tokens = [b"a" + b"\0" * nuls for nuls in range(20)] + [b"\0" * nuls for nuls in range(1, 20)]
    assert counted(kernel.cut_spaces, on_heap(b" ".join(tokens))) == dict.fromkeys(tokens, 1)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("end", [b"\xc2", b"\xe1\x9a", b"\xe2", b"\xe2\x80", b"\xe2\x81", b"\xe3"])
def test_stale_bytes_do_not_complete_a_space_at_the_end_of_a_block(kernel, end, lower):
    for size in range(1, 130):
        block, final, aside = b"i" * size + end, Table(1), Table(1)
        cutter = AsciiCutter(kernel, False, lower, aside)
        cutter.cut(stale_filler(block), final)
        aside.pop_rows()
        cutter.cut(before_stale(block), final)
        assert (held_by(final), held_by(aside)) == ({}, {block: 1})
