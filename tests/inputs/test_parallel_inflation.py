"""Parts of compressed data that are inflated apart give what the whole would."""

import bz2
import gzip
import io
import shutil
import struct
import subprocess
import sys
import tarfile
import threading
import zlib
from concurrent import futures
from random import Random

import oracle
import pyarrow as pa
import pytest
from servers import need

import fastwc
from fastwc.errors import InputError
from fastwc.inputs.storage.compression.inflation import Inflation, inflate, take

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

RANDOM = Random(3)
WORDS = [RANDOM.randbytes(RANDOM.randrange(1, 6)).hex().encode() for _ in range(20_000)]
TEXT = b"".join(b" ".join(RANDOM.choices(WORDS, k=9)) + b"\n" for _ in range(50_000))


def parts(text, size):
    return [text[at : at + size] for at in range(0, len(text), size)]


def bgzf(text):
    def member(part):
        body = zlib.compress(part, 1, -15) + struct.pack("<LL", zlib.crc32(part), len(part))
        return (
            b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\6\0BC\2\0" + struct.pack("<H", len(body) + 17) + body
        )

    return b"".join(map(member, [*parts(text, 60_000), b""]))


def xz(*options):
    def compress(text):
        program = need(shutil.which("xz"), "xz")
        command = [program, "-0", f"--block-size={len(text) // 7 + 1}", *options]
        return subprocess.run(command, input=text, capture_output=True, check=True).stdout

    return compress


def frames(text):
    options = {zstd.CompressionParameter.checksum_flag: 1}
    return b"".join(
        zstd.compress(part, options=options) for part in parts(text, len(text) // 7 + 1)
    )


PACKINGS = {
    "bgzf": ("gzip", bgzf),
    "bzip2 in blocks": ("bzip2", lambda text: bz2.compress(text, 1)),
    "bzip2 in streams": ("bzip2", lambda text: b"".join(map(bz2.compress, parts(text, 150_000)))),
    "xz with sizes": ("xz", xz("-T2")),
    "xz without sizes": ("xz", xz("-T1", "--check=sha256")),
    "xz with a filter": ("xz", xz("--delta", "--lzma2=preset=0", "--check=crc32")),
    "zstd in frames": ("zstd", frames),
}
every_packing = pytest.mark.parametrize(("codec", "pack"), PACKINGS.values(), ids=list(PACKINGS))
any_threads = pytest.mark.parametrize("threads", [0, 3])


def inflated(data, codec, threads, piece=70_001, ahead=12 << 20):
    inflation = Inflation("packed")
    inflation.threads, inflation.ahead = lambda: threads, ahead
    return b"".join(inflate(iter(parts(data, piece)), codec, inflation))


@every_packing
def test_threads_give_the_text_in_order(codec, pack):
    before, data = threading.active_count(), pack(TEXT)
    for threads, ahead in [(0, 4 << 20), (3, 32 << 20), (2, 1)]:
        assert inflated(data, codec, threads, ahead=ahead) == TEXT
    assert threading.active_count() <= before


@every_packing
def test_pieces_may_end_anywhere_and_streams_may_be_padded(codec, pack):
    data = (pack(b"") + pack(TEXT[:300]) + bytes(12) + pack(b"")) * 2 + bytes(4)
    for piece in (1, 7, 1000):
        assert inflated(data, codec, 2, piece) == TEXT[:300] * 2


@every_packing
@any_threads
@pytest.mark.sweep
def test_no_cut_and_no_changed_bit_gives_other_text(codec, pack, threads):
    text, random = TEXT[:330_000], Random(4)
    data = pack(text)
    ends = [*range(len(data) - 24, len(data))]
    for size in [*random.sample(range(12, len(data)), 8), *ends]:
        with pytest.raises(InputError, match="packed: the compressed data is truncated"):
            inflated(data[:size], codec, threads)
    for at in [*random.sample(range(len(data)), 12), *ends]:
        changed = data[:at] + b"%c" % (data[at] ^ 1 << random.randrange(8)) + data[at + 1 :]
        try:
            found = inflated(changed, codec, threads)
        except InputError:
            continue
        assert found == text  # Some bits mean nothing, such as a member's time.


@every_packing
def test_other_data_after_a_stream_is_an_error_with_nothing_printed(capfd, codec, pack):
    data = pack(TEXT[:90_000])
    for rest in (b"junk" * 9, b"junk" + data, b"\0\0\0\0?" + data[1:]):
        with pytest.raises(InputError, match="the compressed data is"):
            inflated(data + rest, codec, 2)
    assert capfd.readouterr() == ("", "")


def test_a_lost_block_is_an_error():
    data = xz("-T2", "--check=none")(b"elm oak\n" * 700)
    block = data[12 : data.index(data[12:24], 13)]
    with pytest.raises(InputError, match="damaged: its index does not match"):
        inflated(data.replace(block, b"", 1), "xz", 2)


@any_threads
def test_bgzf_that_stops_between_two_members_is_truncated(threads):
    """That is how a writer leaves it when it is killed."""
    with pytest.raises(InputError, match=r"truncated: it lacks the last block of bgzf; .* zcat"):
        inflated(bgzf(TEXT).removesuffix(bgzf(b"")), "gzip", threads)


def tarred(*texts):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        for number, text in enumerate(texts):
            (info := tarfile.TarInfo(str(number))).size = len(text)
            archive.addfile(info, io.BytesIO(text))
    return file.getvalue()


@pytest.mark.parametrize("name", ["bzip2 in blocks", "xz with sizes"])
def test_threads_inflate_a_tar_for_its_list_and_its_text_and_then_end(write, monkeypatch, name):
    pools = []

    class Pool(futures.ThreadPoolExecutor):
        def submit(self, function, *arguments):
            pools.extend([self] if function is take else [])
            return super().submit(function, *arguments)

    monkeypatch.setattr(futures, "ThreadPoolExecutor", Pool)
    texts = [TEXT[:900_000], *parts(TEXT[900_000:1_200_000], 30_000)]
    data, options = PACKINGS[name][1](tarred(*texts)), {"workers": 2, "chunk_size": "200K"}
    assert fastwc.count(write(data), **options).most_common() == oracle.count(b"\n".join(texts))
    assert len(set(pools)) == 2
    at = len(data) // 3
    with pytest.raises(InputError, match="/0: the compressed data is damaged"):
        fastwc.count(write(data[:at] + bytes(9) + data[at + 9 :]), **options)
    assert not any(thread.is_alive() for pool in pools for thread in pool._threads)


def test_plain_gzip_may_follow_bgzf():
    assert (
        inflated(bgzf(TEXT) + gzip.compress(TEXT, 1) + bgzf(b"elm"), "gzip", 2) == TEXT * 2 + b"elm"
    )


@any_threads
@pytest.mark.parametrize("mark", [0x314159265359, 0x177245385090])
def test_a_block_of_bzip2_may_hold_a_mark(threads, mark):
    """A block lists the bytes that it has as bits, so an alphabet can spell a mark."""
    alphabet = bytes(n for n in range(48) if mark >> 47 - n & 1)
    text = bytes(Random(5).choices(alphabet, k=250_000)).replace(b"\0", b"")
    for run in alphabet:  # A run would add its length to the alphabet.
        while b"%c" % run * 4 in text:
            text = text.replace(b"%c" % run * 4, b"%c" % run)
    data = bz2.compress(text, 1)
    assert f"{int.from_bytes(data):b}".count(f"{mark:048b}") > 3
    assert inflated(data * 2, "bzip2", threads) == text * 2


def test_blocks_of_bzip2_with_long_runs_are_inflated_one_by_one():
    text = b"".join(word + b" " * 250 for word in WORDS * 3)
    assert inflated(bz2.compress(text, 2), "bzip2", 2, ahead=8 << 20) == text


def test_padding_of_any_length_may_lie_between_streams_of_bzip2():
    assert inflated((bz2.compress(b"elm") + bytes(7 << 20)) * 2, "bzip2", 2) == b"elmelm"


@pytest.mark.parametrize("name", ["bgzf", "bzip2 in blocks", "xz with sizes", "zstd in frames"])
@pytest.mark.sweep
def test_a_count_from_a_file_or_a_pipe_is_exact_and_names_the_right_line(run, write, name):
    pack, flags = PACKINGS[name][1], ["--workers=2", "--chunk-size=700K"]
    expected = b"".join(b"%d\t%s\n" % (n, word.encode()) for word, n in oracle.count(TEXT))
    assert run("count", *flags, stdin=pack(TEXT)).output() == expected
    with pytest.raises(InputError, match="line 50001: is not UTF-8"):
        fastwc.count(write(pack(TEXT + b"caf\xe9\n")), lower=True, workers=2, chunk_size="700K")


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_pipe_is_decoded_in_the_shared_buffer(run, pack, encoding):
    text = "élan café €\r\n" * 150_000
    flags = ["--workers=2", "--chunk-size=900K", "--encoding", encoding]
    found = run("count", *flags, stdin=pack(text.encode(encoding))).output()
    assert found.decode() == "150000\tcafé\n150000\télan\n150000\t€\n"


def test_a_line_longer_than_a_shared_buffer_is_whole(write):
    text = TEXT[:400_000] + b"x" * 3_000_000 + b"\n" + TEXT[:900_000]
    counts = fastwc.count(write(gzip.compress(text, 1)), workers=2, chunk_size="600K")
    assert counts.most_common() == oracle.count(text)


@pytest.mark.parametrize(
    ("last", "verdict"), [(b"", "proved"), (b"yew " * 300_000, "not proved")], ids=["alike", "not"]
)
def test_a_stream_that_can_be_read_again_has_the_sieve(write, told, last, verdict):
    text = b"elm oak elm ash\n" * 100_000 + last
    path = write(pa.compress(text, "zstd", asbytes=True))
    assert fastwc.top(path, 2, workers=2, chunk_size="1M") == oracle.count(text)[:2]
    assert f"sieve: {verdict}" in told()


def long_window(size, wrap=bytes):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return packer.compress(wrap((b" " * 1020 + b"elm\n") * (size >> 10))) + packer.flush()


@pytest.mark.parametrize("wrap", [bytes, tarred])
def test_a_large_window_is_refused_with_the_memory_that_it_needs(write, wrap):
    path = write(long_window(64 << 20, wrap), "long.zst")
    with pytest.raises(InputError, match=r"long.zst: .* window of 2,048 MiB needs .*2250MB.*1$"):
        fastwc.count(path, memory="140MB", workers=1)
    assert fastwc.count(path, memory="2250MB", workers=1) == {"elm": 1 << 16}


def test_a_large_window_costs_only_what_its_text_fills(write):
    assert fastwc.count(write(long_window(1 << 20)), memory="100MB") == {"elm": 1024}
