import bz2
import gzip
import lzma
from random import Random

import lz4.frame
import oracle
import pyarrow as pa
import pytest
import samples
from routes import on_routes

import fastwc

TEXT = samples.BOM + samples.zipf_text(Random(1), 100)
CODECS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lambda data: lzma.compress(data, preset=0),
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
    "lz4": lambda data: lz4.frame.compress(data, content_checksum=True),
}
every_codec = pytest.mark.parametrize("compress", CODECS.values(), ids=list(CODECS))


@every_codec
@on_routes("direct", "inline", "pool")
def test_compressed_text_is_known_by_its_content(count_small, write, compress, route):
    counts = count_small(write(compress(TEXT), "log.1"), **route)
    assert (counts.most_common(), counts.stats()) == (oracle.count(TEXT), oracle.stats(TEXT))


@every_codec
def test_a_token_may_span_two_members(write, compress):
    path = write(compress(b"elm el") + compress(b"") + compress(b"m oak"))
    assert fastwc.count(path) == {"elm": 2, "oak": 1}


@every_codec
def test_text_larger_than_any_buffer_is_inflated_whole(write, compress):
    path = write(compress(b"elm oak ash yew\n" * 5000) * 10 + compress(b" " * 600_000 + b"elm"))
    assert fastwc.top(path, 2) == [("elm", 50_001), ("ash", 50_000)]


@every_codec
def test_compressed_nothing_gives_nothing(write, compress):
    assert fastwc.count(write(compress(b""))).stats()["lines"] == 0


@every_codec
def test_padding_between_members_hides_nothing(write, compress):
    assert fastwc.count(write((compress(b"elm ") + bytes(8)) * 2)) == {"elm": 2}


@every_codec
def test_data_that_is_cut_anywhere_is_an_error(write, compress):
    first, second = compress(TEXT), compress(b"oak")
    for size in [
        *range(12, len(first), 23),
        len(first) - 1,
        *range(len(first) + 1, len(first + second)),
    ]:
        with pytest.raises(fastwc.FastwcError, match=r"cut.log: the compressed data is"):
            fastwc.count(write((first + second)[:size], "cut.log"))


@pytest.mark.parametrize("codec", ["gzip", "bzip2", "xz", "lz4"])
def test_a_damaged_later_member_is_an_error(write, codec):
    member = CODECS[codec](TEXT)
    for at in (0, len(member) // 2):
        damaged = member[:at] + b"%c" % (member[at] ^ 0x55) + member[at + 1 :]
        with pytest.raises(fastwc.FastwcError, match=r"bad.log: the compressed data is"):
            fastwc.count(write(member + damaged, "bad.log"))


@pytest.mark.parametrize("flags", [[], ["--workers=1"], ["--workers=2", "--chunk-size=50"]])
def test_half_a_file_fails_with_one_line_and_no_result(run, write, flags):
    data = gzip.compress(TEXT)
    write(data[: len(data) // 2], "half.gz")
    message = run("count", write("elm"), "half.gz", *flags).failure()
    assert message == "half.gz: the compressed data is truncated"


def test_standard_input_may_be_compressed(run):
    assert run("count", stdin=gzip.compress(b"elm oak elm")).output() == b"2\telm\n1\toak\n"


def test_several_compressed_files_inflate_in_workers(write, told):
    paths = [write(compress(TEXT)) for compress in CODECS.values()]
    counts = fastwc.count(paths, workers=2, chunk_size=100)
    assert (counts.most_common(), counts.stats()) == (
        oracle.count(*[TEXT] * 5),
        oracle.stats(*[TEXT] * 5),
    )
    assert "map: 5 tasks" in told()


def test_a_name_or_a_first_word_does_not_make_text_compressed(write):
    assert fastwc.count([write("BZh9 elm", "a.bz2"), write("PAR1", "b.parquet")]).total() == 3


def test_text_that_spells_the_mark_of_tar_is_counted(write):
    data = b" " * 257 + b"ustar elm"
    assert fastwc.count([write(data), write(gzip.compress(data))]) == {"ustar": 2, "elm": 2}


def test_compression_comes_off_before_encoding_and_column(write):
    path = write(gzip.compress('{"text": "café café"}\n'.encode("utf-16")))
    assert fastwc.count(path, encoding="utf-16", column="text") == {"café": 2}


def test_the_format_before_xz_is_read(write):
    assert fastwc.count(write(lzma.compress(b"elm elm", lzma.FORMAT_ALONE))) == {"elm": 2}


@pytest.mark.parametrize("codec", ["zstd", "lz4"])
@pytest.mark.parametrize("size", [0, 4, 300_000])
def test_skippable_frames_are_passed_over(write, codec, size):
    frame = b"\x5a\x2a\x4d\x18" + size.to_bytes(4, "little") + b"x" * size
    assert fastwc.count(write((frame * 2 + CODECS[codec](b"elm ")) * 2)) == {"elm": 2}
    with pytest.raises(fastwc.FastwcError, match="truncated"):
        fastwc.count(write(frame[:-1]))
