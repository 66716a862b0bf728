"""A file system that refuses `mmap`, as FUSE does with `direct_io`."""

import os
import shutil
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet
import pytest
from servers import need

import fastwc

# Loaded before the C library, this refuses every file below a folder that is called `fuse`.
REFUSING = r"""
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

long mmap(void *at, size_t size, int access, int flags, int fd, off_t offset) {
    char link[32], path[4096] = {0};
    sprintf(link, "/proc/self/fd/%d", fd);
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/fuse/")) {
        errno = ENODEV;
        return -1;
    }
    return syscall(SYS_mmap, at, size, access, flags, fd, offset);
}
long mmap64(void *, size_t, int, int, int, off_t) __attribute__((alias("mmap")));
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs LD_PRELOAD")
def test_text_tables_saved_counts_and_temporary_files_may_lie_there(run, write, tmp_path):
    library, compiler = tmp_path / "refusing.so", need(shutil.which("cc"), "a C compiler")
    subprocess.run(
        [compiler, "-shared", "-fPIC", write(REFUSING, "a.c"), "-o", library], check=True
    )
    there = {"env": os.environ | {"LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {library}"}}
    write('{"t": "elm"}\n' * 100_000, "fuse/a.jsonl")
    pyarrow.parquet.write_table(pa.table({"t": ["oak", "oak"]}), tmp_path / "fuse/b.parquet")
    fastwc.count_texts(["ash"]).save(tmp_path / "fuse/c.arrow")

    plain = "import mmap; f = open('fuse/a.jsonl'); mmap.mmap(f.fileno(), 0, prot=1)"
    assert "No such device" in run(command=[sys.executable, "-c", plain], **there).err
    options = ["--column=t", "--workers=1", "--chunk-size=9M", "--temp-dir=fuse"]
    assert run("count", "fuse", *options, **there).output() == b"100000\telm\n2\toak\n1\tash\n"
    assert run("count", "fuse/c.arrow", **there).output() == b"1\tash\n"
