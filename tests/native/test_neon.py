"""The NEON kernel, cross-compiled and run under QEMU, so that any machine can check it."""

import json
import re
import shutil
import struct
import subprocess
from itertools import accumulate
from pathlib import Path
from random import Random

import oracle
import samples
from servers import need
from tight import to_packed

from _fastwc.count.partitions import Cache, Partitions

HERE = Path(__file__).parent
EXT = HERE.parents[1] / "_ext/_fastwc"
WORD = rb"(?i)(?:\w|(?<=[a-z])[.':](?=[a-z])|(?<=\d)[.',;](?=\d))+"


def cases():
    random = Random(1)
    texts = [samples.raw_text(random, random.choice([3, 40, 300])) for _ in range(80)]
    texts += [samples.prose(random) for _ in range(30)]
    texts += [
        b"a Qq  q" + b"q" * 63 + b"\n",
        b"",
        b"a " * 3000,
        b"a\n" * 3000,
        bytes(range(256)) * 2,
    ]
    texts += ["".join(f"a{chr(code)}" for code in range(0x3100)).encode()]
    for gap in samples.SPACES + samples.NEAR_SPACES + samples.LINE_ENDS:
        texts += [b"a" * before + gap + b"b" * (before % 2) for before in range(60, 66)]
    texts += [b"a" * before + "\xa0".encode() + b"b" * 70 for before in range(64)]
    texts += [b" " * before + b"a.b 1,2 x:Y _a_ 1:2" for before in range(44, 66)]
    return [(text, random.choice([samples.token(random), b"q", b"a"])) for text in texts]


def edges(data, token):
    """The offsets at which the matches of `token` in the decoded text start and end."""
    pieces = re.split(f"({token})", oracle.to_text(data))
    return list(accumulate(len(oracle.to_bytes(piece)) for piece in pieces[:-1]))


def expected(data, token):
    searches = [rb"(?=[qQ]q )", rb"[ \xff]", rb'["\\q\0-\x1f]']
    numbers = []  # A hash is the same on every CPU. Its top 12 bits choose one of 4096 partitions.
    partitions = Partitions(4096, 0, lambda number, _: numbers.append(number), 7)
    Cache(partitions, 2, "portable").add_packed(to_packed([(token, 1)]))
    partitions.flush()
    lines = len(re.findall(rb"\r\n|\r|\n", data))
    return [
        edges(data, r"\S+"),
        edges(data, r"[^\r\n]+"),
        [edge for match in re.finditer(rb"[\0a-q\x80-\xff]+", data) for edge in match.span()],
        *([match.start() for match in re.finditer(search, data)] for search in searches),
        [edge for match in re.finditer(WORD, data) for edge in match.span()],
        [at for at, byte in enumerate(data) if byte > 127],
        [data.isascii(), *data.lower()],
        [bool({10, 13} & {*data[end - 70 : end]}) for end in range(70, len(data) + 1, 70)],
        [data.isascii(), data.decode(errors="ignore").encode() == data],
        [lines, b"\x1b" in data, bool(re.search(rb"(^|[\r\n])[\0\xef]", data)), data.isascii()],
        [lines, *numbers],
    ]


def test_the_neon_kernel_equals_the_oracle(tmp_path):
    compiler, qemu = (need(shutil.which(t), t) for t in ("aarch64-linux-gnu-gcc", "qemu-aarch64"))
    sources = [HERE / "neon_driver.c", *EXT.glob("kernels/*.c")]
    flags = ["-O2", "-std=gnu11", "-static", "-I", EXT, "-o", tmp_path / "driver"]
    subprocess.run([compiler, *flags, *sources], check=True)

    given = cases()
    packed = b"".join(struct.pack("<II", *map(len, case)) + b"".join(case) for case in given)
    lines = subprocess.check_output([qemu, tmp_path / "driver"], input=packed).splitlines()
    for case, line in zip(given, lines, strict=True):
        assert [numbers[:-1] for numbers in json.loads(line)] == expected(*case), case
