"""zip and tar are read as folders."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import stat
import subprocess
import sys
import tarfile
import zipfile
import zlib
from functools import partial
from random import Random

import lz4.frame
import oracle
import pyarrow as pa
import pyarrow.parquet
import pytest
import samples
from routes import both_paths, on_routes

import fastwc
from fastwc import flow
from fastwc.inputs.storage.archives.content import Cursors

pytestmark = pytest.mark.filterwarnings("error::fastwc.FastwcWarning")


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(members, compress=bytes, format=tarfile.PAX_FORMAT):
    """A member is its bytes, or the type and the target of a link."""
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w", format=format) as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            if isinstance(data, tuple):
                (info.type, info.linkname), data = data, b""
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return compress(file.getvalue())


PACKERS = {
    "zip": zipped,
    "tar": tarred,
    "tar.gz": partial(tarred, compress=gzip.compress),
    "zip-stored": partial(zipped, method=zipfile.ZIP_STORED),
    "zip-bzip2": partial(zipped, method=zipfile.ZIP_BZIP2),
    "zip-lzma": partial(zipped, method=zipfile.ZIP_LZMA),
    "zip.gz": lambda members: gzip.compress(zipped(members)),
    "tar-gnu": partial(tarred, format=tarfile.GNU_FORMAT),
    "tar.bz2": partial(tarred, compress=bz2.compress),
    "tar.xz": partial(tarred, compress=partial(lzma.compress, preset=0)),
    "tar.zst": partial(tarred, compress=partial(pa.compress, codec="zstd", asbytes=True)),
    "tar.lz4": partial(tarred, compress=lz4.frame.compress),
}
TEXTS = [samples.zipf_text(Random(seed), 30) for seed in range(3)]
FILES = [b"el", b"m", b"", samples.BOM + TEXTS[0], TEXTS[1]]
MEMBERS = {
    "a.txt": FILES[0],
    "./b": FILES[1],
    "empty": FILES[2],
    f"{'long-' * 30}/é.txt": FILES[3],
    "x/c.1": gzip.compress(FILES[4]),
    ".hidden": b"hidden",
    "__MACOSX/._a.txt": b"\0hidden",
}


def packers(*names):
    names = names or list(PACKERS)
    return pytest.mark.parametrize("pack", [PACKERS[name] for name in names], ids=names)


main_packers = packers("zip", "tar", "tar.gz")


def parquet_of(**columns):
    pyarrow.parquet.write_table(pa.table(columns), file := io.BytesIO(), row_group_size=2)
    return file.getvalue()


def assert_counts(counts, *files):
    assert (counts.most_common(), counts.stats()) == (oracle.count(*files), oracle.stats(*files))


@packers()
def test_an_archive_counts_as_its_files_do(write, pack):
    assert_counts(fastwc.count(write(pack(MEMBERS), "known-by-content")), *FILES)


@main_packers
@both_paths
@on_routes("inline", "pool")
def test_every_route_reads_an_archive(count_small, write, pack, kernel, route):
    route = route | {"chunk_size": 5000}
    assert_counts(count_small(write(pack(MEMBERS), "a"), kernel=kernel, **route), *FILES)


@main_packers
@pytest.mark.parametrize("run", [{}, {"workers": 2, "chunk_size": "200K"}], ids=str)
def test_large_members_lie_among_small_ones(write, pack, run):
    files = [b"ash", b"elm oak\n" * 90_000, b"yew", b"fir", b"elm " * 150_000]
    path = write(pack({f"{n}.txt": data for n, data in enumerate(files)}), "a")
    assert fastwc.top(path, 3, **run) == [("elm", 240_000), ("oak", 90_000), ("ash", 1)]


@main_packers
def test_each_member_is_a_file_of_its_own(write, pack, tmp_path, monkeypatch):
    inner = pack({"c": b"ash", "deep.zip": zipped({"d": b"yew"})})
    write(pack({"a": b"elm elm", "x/inner": inner, "./x/b": b"oak"}), "in/pack")
    monkeypatch.chdir(tmp_path)
    assert fastwc.count("in", by_file=True) == [
        ("in/pack/a", "elm", 2),
        ("in/pack/x/b", "oak", 1),
        ("in/pack/x/inner/c", "ash", 1),
        ("in/pack/x/inner/deep.zip/d", "yew", 1),
    ]
    assert flow.text("in").collect(workers=0) == ["elm elm", "ash", "yew", "oak"]


@packers("zip", "zip-stored", "tar", "tar.gz")
@pytest.mark.parametrize("run", [{}, {"chunk_size": 300}], ids=str)
def test_members_may_be_records(write, pack, run):
    members = {
        "a.csv": b'id,tree\n"1\n2",elm\n',
        "b.jsonl.gz": gzip.compress(b'{"tree": "elm"}\n'),
        "lang=en/c.parquet": parquet_of(tree=["oak"] * 5),
        "_temporary/c.parquet": parquet_of(tree=["ash"]),
        "README.md": b"Trees",
    }
    with pytest.warns(fastwc.FastwcWarning, match="a/README.md: not records"):
        assert fastwc.count(write(pack(members), "a"), field="tree", **run) == {"oak": 5, "elm": 2}


@main_packers
def test_members_may_be_saved_counts(write, pack, tmp_path):
    fastwc.count_texts(["elm oak"]).save(saved := tmp_path / "saved.arrow")
    path = write(pack({"saved.arrow": saved.read_bytes(), "a.txt": b"elm"}), "a")
    assert fastwc.count(path) == {"elm": 2, "oak": 1}


@main_packers
def test_a_checkpoint_is_reused_until_a_member_changes(write, pack, tmp_path, told):
    path, run = write(pack(MEMBERS), "a"), {"checkpoint": tmp_path / "job", "workers": 1}
    for _ in range(2):
        assert_counts(fastwc.count(path, **run), *FILES)
    assert "map: 1 task, 1 reused" in told()
    write(pack(MEMBERS | {"./b": b"n"}), "a")
    assert_counts(fastwc.count(path, **run), b"el", b"n", *FILES[2:])


def test_a_cluster_reads_archives(write, dask_cluster):
    paths = [write(PACKERS[name](MEMBERS)) for name in ("zip", "tar", "tar.gz")]
    assert_counts(fastwc.count(paths, cluster=dask_cluster.address, chunk_size=9000), *FILES * 3)


@packers("tar", "tar.gz")
def test_links_count_as_they_would_once_unpacked(write, pack):
    members = {
        "early": (tarfile.SYMTYPE, "x/soft"),
        "x/.a": b"elm",
        "x/soft": (tarfile.SYMTYPE, "../hard"),
        "hard": (tarfile.LNKTYPE, "./x/.a"),
        "out": (tarfile.SYMTYPE, "../outside.txt"),
        "loop": (tarfile.SYMTYPE, "loop"),
    }
    write("oak", "outside.txt")
    with pytest.warns(fastwc.FastwcWarning, match="a/out and 1 more: a link to no file"):
        assert fastwc.count(write(pack(members), "a")) == {"elm": 1}


def test_a_link_in_a_zip_is_not_its_own_text(write):
    link = zipfile.ZipInfo("link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert fastwc.count(write(zipped({link: "a.txt", "a.txt": "elm", "x/": ""}))) == {"elm": 1}


def test_joined_tars_are_all_read_and_a_later_member_replaces_its_namesake(write):
    path = write(tarred({"a": b"elm", "b": b"oak"}) + tarred({"./a": b"ash"}))
    assert fastwc.count(path) == {"ash": 1, "oak": 1}


def test_zip64_and_a_comment_are_read(write, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 20)
    monkeypatch.setattr(zipfile, "ZIP_FILECOUNT_LIMIT", 1)
    data = zipped({"a": b"elm", "b": b"oak " * 9, "c": b"elm"})[:-2] + b"\3\0yew"
    assert b"PK\6\6" in data and fastwc.count(write(data)) == {"oak": 9, "elm": 2}


def test_an_empty_zip_gives_nothing(write):
    assert fastwc.count(write(zipped({}))).stats()["bytes"] == 0


THREE = {f"{name}.txt": Random(name).randbytes(3000).hex().encode() for name in "abc"}


@packers("zip", "zip-stored", "tar", "tar.gz", "tar.xz")
def test_a_truncated_archive_names_the_member(write, pack):
    data = pack(THREE)
    size = len(data.rstrip(b"\0"))
    for name, share in (("a", 0.2), ("b", 0.5), ("c", 0.85)):
        with pytest.raises(fastwc.FastwcError, match=rf"/cut/{name}\.txt: .* truncated"):
            fastwc.count(write(data[: int(size * share)], "cut"))


@main_packers
def test_an_archive_that_is_cut_anywhere_is_an_error(write, pack):
    data = pack({"a": TEXTS[0], "b.zip": zipped({"c": "elm"}), "d": b"oak"})
    end = len(data.rstrip(b"\0"))
    for size in {*range(300, end, 97), *range(512, end + 511, 512), end - 1} - {len(data)}:
        if size < len(data):
            with pytest.raises(fastwc.FastwcError, match="truncated"):
                fastwc.count(write(data[:size], "cut"))


def test_a_zip_in_a_truncated_zip_does_not_pass_for_it(write):
    inner = zipped({"c": "elm"})
    data = zipped({"a": "oak", "b.zip": inner}, zipfile.ZIP_STORED)
    with pytest.raises(fastwc.FastwcError, match="truncated"):
        fastwc.count(write(data[: data.index(inner) + len(inner)]))


@packers("zip", "zip-stored", "zip-bzip2", "zip-lzma")
def test_a_flipped_bit_in_a_zip_names_the_member(write, pack):
    data = bytearray(pack(THREE))
    data[len(data) // 2] ^= 4
    with pytest.raises(fastwc.FastwcError, match=r"bad/b\.txt: .* damaged"):
        fastwc.count(write(bytes(data), "bad"))


@packers("zip", "tar.gz")
def test_no_flipped_bit_changes_a_count(write, pack):
    data = pack({"a.txt": b"elm oak", "b.txt": b"elm ash"})
    for at in range(30, len(data)):
        damaged = data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :]
        try:
            assert fastwc.count(write(damaged, "bad")) == {"elm": 2, "oak": 1, "ash": 1}
        except fastwc.errors.InputError as error:
            assert re.fullmatch(r".*/bad\b.*: .*", str(error), re.DOTALL)


def test_a_table_in_a_zip_is_checked_though_only_some_of_it_is_read(write):
    data = zipped({"t.parquet": parquet_of(tree=["sycamore"])}, zipfile.ZIP_STORED)
    with pytest.raises(fastwc.FastwcError, match=r"t\.parquet: .* checksum"):
        fastwc.count(write(data.replace(b"sycamore", b"sycamorf")), field="tree")


@pytest.mark.parametrize("damage", [b"x", bytes(512)])
def test_a_damaged_header_does_not_pass_for_the_end_of_a_tar(write, damage):
    data = tarred(THREE)
    at = data.index(b"b.txt")
    with pytest.raises(fastwc.FastwcError, match=r"bad/a\.txt: the archive is damaged \(found af"):
        fastwc.count(write(data[:at] + damage + data[at + len(damage) :], "bad"))


@pytest.mark.parametrize(("field", "value", "cause"), [(8, 1, "encrypted"), (10, 9, "deflate64")])
def test_a_member_that_cannot_be_read_is_named_unless_it_is_left_out(write, field, value, cause):
    data = bytearray(zipped({"a.txt": "elm", "b.txt": "oak"}))
    data[data.rindex(b"PK\1\2") + field] = value
    path = write(bytes(data), "a.zip")
    with pytest.raises(fastwc.FastwcError, match=rf"a\.zip/b\.txt: .*{cause}"):
        fastwc.count(path)
    assert fastwc.count(path, exclude="b.txt") == {"elm": 1}


def test_nesting_has_a_limit(write):
    data = b"elm"
    for _ in range(8):
        data = zipped({"a": data})
    assert fastwc.count(write(data)) == {"elm": 1}
    with pytest.raises(fastwc.FastwcError, match="nested more than 8 deep"):
        fastwc.count(write(zipped({"a": data})))


def test_the_command_refuses_an_archive_on_a_pipe_or_as_its_output(run, write):
    message = run("count", stdin=PACKERS["tar.gz"](THREE)).failure()
    assert message == "standard input: a tar archive must be given as a file, not a pipe"
    write(zipped(THREE), "a.zip")
    assert "is an input" in run("count", "a.zip", "-o", "a.zip", "--format=tsv").failure(2)


def test_reading_in_several_places_at_once_takes_one_pass_for_each():
    data, passes = Random(1).randbytes(3 << 20), []

    def begin():
        passes.append(1)
        return (data[at : at + 50_000] for at in range(0, len(data), 50_000))

    read = Cursors(begin).read
    for step in range(0, 1 << 20, 30_000):
        for start in (step, step + (1 << 20), step + (2 << 20)):
            assert read(start, start + 30_000) == data[start : start + 30_000]
    assert len(passes) == 3


@pytest.mark.parametrize("others", [30, 31, 100])
@main_packers
def test_a_member_is_known_by_its_content_among_any_number(write, pack, others):
    members = {f"{n}.txt": b"elm" for n in range(others)} | {"in.txt": zipped({"a": b"oak"})}
    assert fastwc.count(write(pack(members))) == {"elm": others, "oak": 1}


@pytest.mark.parametrize("name", ["access.log.tgz", "a.txt.gz"])
@packers("tar.gz", "tar.bz2")
def test_a_compressed_archive_may_be_named_as_text(write, pack, name):
    assert fastwc.count(write(pack({"a": b"elm"}), name)) == {"elm": 1}


@pytest.mark.parametrize(
    "command",
    [
        "tar -cf a --format=v7 in",
        "tar -czf a --format=v7 in",
        "tar -cf a --label=Trees in",
        "tar -cf a --listed-incremental=state in",
        "tar -c in | xz --format=lzma > a",
        "(tar -c in | zstd; head -c 999 /dev/zero) > a",
        "tar -c in | pzstd > a",
        r"(printf 'P*M\030\1\0\0\0x'; tar -c in | lz4) > a",
        "zip -qr b.zip in; (echo '#!/usr/bin/env python3'; cat b.zip) > a",
        "zip -qr b.zip in; (echo '#!/bin/sh'; cat b.zip) > a.zip; zip -qA a.zip; mv a.zip a",
        "7z a -tzip b.zip in; mv b.zip a",
    ],
)
def test_what_the_usual_programs_write_is_read(write, tmp_path, monkeypatch, command):
    for program in re.findall(r"\b(?:tar|xz|p?zstd|lz4|zip|7z)(?=[ ;])", command):
        if not shutil.which(program) or sys.platform != "linux":
            pytest.skip(f"needs Linux and {program}")
    monkeypatch.chdir(tmp_path)
    write("elm elm", "in/a.txt"), write("oak", "in/01234567012/b")
    subprocess.run(command, shell=True, check=True, capture_output=True)
    expected = [("a/in/01234567012/b", "oak", 1), ("a/in/a.txt", "elm", 2)]
    assert sorted(fastwc.count("a", by_file=True)) == expected


def test_a_script_is_no_zip(write):
    assert fastwc.count(write("#!/bin/sh\nPK")) == {"#!/bin/sh": 1, "PK": 1}


@pytest.mark.parametrize(("written_for", "shown"), [(b"_.txt", "вяз.txt"), (b"renamed", "_.txt")])
def test_a_unicode_path_field_names_its_member_unless_it_is_stale(write, written_for, shown):
    field = b"\1" + zlib.crc32(written_for).to_bytes(4, "little") + "вяз.txt".encode()
    info = zipfile.ZipInfo("_.txt")
    info.extra = b"up" + len(field).to_bytes(2, "little") + field
    path = write(zipped({info: b"elm"}))
    assert fastwc.count(path, by_file=True) == [(f"{path}/{shown}", "elm", 1)]


@pytest.mark.parametrize("kind", [tarfile.GNUTYPE_LONGNAME, tarfile.XHDTYPE, tarfile.XGLTYPE])
@pytest.mark.parametrize(("size", "times"), [(2 << 30, 1), (1 << 20, 5)])
def test_the_headers_of_a_member_have_a_limit(write, kind, size, times):
    header = tarfile.TarInfo("name")
    header.type, header.size = kind, size
    data = (header.tobuf(tarfile.USTAR_FORMAT) + bytes(1 << 20)) * times
    with pytest.raises(fastwc.FastwcError, match=r"a.tgz: .* longer than the limit of 4 MiB"):
        fastwc.count(write(gzip.compress(data, 1), "a.tgz"))


@pytest.mark.parametrize("others", [1, 40])
def test_records_among_the_texts_of_an_archive_are_text_however_many(tmp_path, others):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.jsonl", '{"text": "elm"}\n')
        archive.writestr("b.html", "<html>")
        for number in range(others):
            archive.writestr(f"{number}.txt", "oak")
    expected = {"text": 1, "elm": 1, "html": 1, "oak": others}
    assert fastwc.count(tmp_path / "a.zip", tokens="words") == expected
