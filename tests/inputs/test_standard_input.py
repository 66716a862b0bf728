"""Standard input is mapped if it is a file. A pipe's text reaches the workers in shared memory."""

import gzip
import os
import sys
from random import Random

import oracle
import pytest
import samples
from routes import sweep

import fastwc
from fastwc.inputs.storage.shared_memory import SharedMemory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")

TEXT = samples.zipf_text(Random(1), 400_000)


def tsv(data, **options):
    return "".join(f"{count}\t{token}\n" for token, count in oracle.count(data, **options)).encode()


@pytest.mark.parametrize("offset", [0, 5001, *sweep(1, 4096)])
def test_a_redirected_file_is_sieved_from_its_offset_and_used_up(write, run, offset):
    with open(write(TEXT), "rb", buffering=0) as file:
        file.seek(offset)
        ending = run("top3", "--workers", 1, "-v", stdin=file)
        assert file.tell() == len(TEXT)
    assert ending.out == tsv(TEXT[offset:], k=3) and "sieve: proved" in ending.err


def test_a_redirected_file_that_is_named_twice_is_read_once(write, run):
    with open(write(TEXT), "rb") as file:
        assert run("count", "-", "-", stdin=file).output() == tsv(TEXT)


def test_a_redirected_file_that_was_removed_is_still_read(write, run):
    with open(path := write(TEXT), "rb") as file:
        path.unlink()
        assert run("count", "--workers", 2, stdin=file).output() == tsv(TEXT)


@pytest.mark.parametrize(
    "pack", [gzip.compress, lambda text: samples.BOM + text], ids=["gz", "bom"]
)
def test_a_redirected_file_is_decoded_as_any_other(write, run, pack):
    with open(write(b"skipped" + pack(TEXT)), "rb", buffering=0) as file:
        file.seek(7)
        assert run("count", "--workers", 2, stdin=file).output() == tsv(TEXT)


@pytest.mark.sweep
def test_a_pipe_in_many_shared_excerpts_is_counted_once(run):
    options = ["--workers", 2, "--chunk-size", "300K", "--ngram", 2]
    assert run("count", *options, stdin=TEXT * 3).output() == tsv(TEXT * 3, ngram=2)


def test_shared_memory_is_used_again_but_never_while_it_is_referred_to():
    memory = SharedMemory()
    first, second = memory.hold([b"elm ", b"oak "]), memory.hold([b"ash "])
    files = len(os.listdir("/proc/self/fd"))
    del second
    third = memory.hold([b"y "])
    assert len(os.listdir("/proc/self/fd")) == files
    assert [[*map(bytes, held)] for held in (first, third)] == [[b"elm ", b"oak "], [b"y "]]


def test_a_count_keeps_no_shared_memory():
    def shared_files():
        paths = [f"/proc/self/fd/{fd}" for fd in os.listdir("/proc/self/fd")]
        return [path for path in paths if "memfd:fastwc" in os.path.realpath(path)]

    seen = []

    def texts():
        for _ in range(8):
            yield from TEXT.decode().splitlines()
            seen.append(len(shared_files()))

    assert fastwc.count_texts(texts(), workers=2, chunk_size="1M").total() == 8 * 400_000
    assert 0 < max(seen) < 12 and shared_files() == []


@pytest.mark.parametrize(
    "restriction",
    [
        "import ctypes; ctypes.CDLL(None).prctl(4, 0, 0, 0, 0)",
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2, 2))",
    ],
    ids=["not dumpable", "file size limit"],
)
def test_text_that_cannot_be_shared_is_left_to_be_sent(run, restriction):
    hold = "from fastwc.inputs.storage.shared_memory import SharedMemory; "
    hold += "print(SharedMemory().hold([b'elm ']))"
    assert run("-Bc", f"{restriction}; {hold}", command=[sys.executable]).output() == b"None\n"
