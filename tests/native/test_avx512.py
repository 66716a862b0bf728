"""Where the AVX-512 kernel could go wrong. A CPU that lacks it runs its emulation."""

import platform
import struct
import subprocess
from collections import Counter
from pathlib import Path
from random import Random

import oracle
import pytest
import samples
from servers import need
from tight import PLACES, before_guard, from_packed, to_packed, to_rows

from _fastwc.count.partitions import Cache, Partitions
from _fastwc.count.sieve import Sieve
from _fastwc.cut.scan import Kernel, supported

HERE = Path(__file__).parent
EXT = HERE.parents[1] / "_ext/_fastwc"
ALPHABET = b"abcdefghijklmnopqrstuvwxyz"
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="is only built for x86-64")


def assert_counted(name, block):
    """The cache and each kind of sieve count exactly, with the bucket counters of plain C."""
    expected, cached = oracle.in_block(bytes(block)), Counter()
    partitions = Partitions(1, 1 << 20, lambda _, rows: cached.update(dict(from_packed(rows))), 7)
    Kernel(name).cut_spaces(block, cache := Cache(partitions, 6, name))
    cache.flush()
    partitions.flush()
    assert cached == expected

    short = [token for token in expected if len(token) <= 15]
    for candidates in (short[:32], short[::2][:32], [b"absent" * 9, *expected][::2]):
        rows = to_rows([(token, 0) for token in candidates])
        sieve, plain = Sieve(7, rows, 11, name), Sieve(7, rows, 11, "portable")
        Kernel(name).cut_spaces(block, sieve)
        Kernel("portable").cut_spaces(block, plain)
        assert sieve.hits() == [expected[token] for token in candidates]
        assert sum(sieve.hits()) + sum(sieve.bucket_counts()) == expected.total()
        assert sieve.tallies() == plain.tallies()


@on_x86
def test_every_x86_cpu_tests_the_kernel():
    assert supported().count("avx512") == 1


@pytest.mark.parametrize("size", [7, 8, 9, 14, 15, 16, 17])
def test_a_token_may_start_anywhere_in_two_windows(kernel_name, size):
    """Each is the last of eight, and has a twin that differs only in its last byte."""
    for token in (ALPHABET[:size], ALPHABET[: size - 1] + b"\0"):
        eights = [(b"a " * 7).ljust(start) + token + b" " for start in range(14, 132)]
        text = (b"b " * 120).join(eights) + ALPHABET[:15] + b" " + ALPHABET[: size - 1]
        assert_counted(kernel_name, before_guard(text))


@pytest.mark.parametrize("start", [b"", b" "])
def test_a_window_may_hold_32_tokens(kernel_name, start):
    assert_counted(kernel_name, before_guard(start + b" ".join(b"%c" % n for n in ALPHABET * 50)))


def test_nuls_stay_distinct_from_padding(kernel_name):
    tokens = [start + b"\0" * nuls for nuls in range(1, 18) for start in (b"", b"a")]
    assert_counted(kernel_name, before_guard(b" a a a ".join(tokens * 9)))


def test_unicode_spaces_may_cross_windows(kernel_name):
    gaps = samples.SPACES + samples.NEAR_SPACES
    rows = [(b"ab " * 22)[:before] + gap + b"c" for gap in gaps for before in range(60, 66)]
    assert_counted(kernel_name, before_guard(b"".join(row + b" d" * 64 for row in rows)))
    assert_counted(kernel_name, before_guard(b"".join(row.ljust(128) for row in rows)))


@pytest.mark.parametrize("place", PLACES)
def test_no_window_passes_the_end_of_the_text(kernel_name, place):
    for tokens in range(60, 84):
        for token in (b"a", b"abcdefg"):
            assert_counted(kernel_name, place(b" ".join([token] * tokens)))


def test_random_text_is_counted_alike(kernel_name):
    random = Random(1)
    for longest in (3, 10, 16, 20, 40):
        tokens = [
            bytes(random.choices(b"a\0\xff", k=random.randint(1, longest))) for _ in range(70)
        ]
        assert_counted(kernel_name, before_guard(b" ".join(random.choices(tokens, k=3000))))


@pytest.mark.parametrize("others", [0, 100])
def test_a_tally_passes_32_bits(kernel_name, others):
    rows = to_rows([(token, 0) for token in [b"elm", *(b"%d" % n for n in range(others))]])
    sieve = Sieve(7, rows, 11, kernel_name)
    sieve.add_packed(to_packed([(b"elm", 2**32 - 100), (b"oak", 2**32 - 1)]))
    Kernel(kernel_name).cut_spaces(b"elm oak " * 300, sieve)
    assert (sieve.hits()[0], max(sieve.bucket_counts())) == (2**32 + 200, 2**32 + 299)


@on_x86
def test_the_emulated_intrinsics_equal_those_of_simde(tmp_path):
    need(Path("/usr/include/simde").exists(), "libsimde-dev")
    random, given = Random(1), b""
    for _ in range(300):
        for _ in range(3):
            lane, count = random.choice([("B", 64), ("I", 16), ("Q", 8)])
            small = random.choices([0, 1, 31, 32, 63, 64, 127, 128, 255], k=count)
            given += random.choice([random.randbytes(64), struct.pack(f"{count}{lane}", *small)])
        given += random.choice([random.randbytes(8), random.randbytes(8), bytes(8), b"\xff" * 8])

    def results(*flags):
        program = tmp_path / "driver"
        command = [
            "cc",
            "-O1",
            "-Wno-psabi",
            "-I",
            EXT,
            HERE / "intrinsics_driver.c",
            "-o",
            program,
        ]
        subprocess.run([*command, *flags], check=True)
        return subprocess.check_output([program], input=given).splitlines()

    emulated = results()
    assert len(emulated) == 300 * 25
    assert emulated == results("-DSIMDE_ENABLE_NATIVE_ALIASES", "-march=native")
