"""A count by a native kernel beside the same count in plain Python."""

import zlib
from pathlib import Path

import fastwc
from _fastwc.cut.scan import supported

KERNELS = supported()


def pick(choices, byte):
    return choices[byte % len(choices)]


def now_and_then(data):
    """Choose the inputs that also get a whole count, which takes as long as some thirty parses."""
    return zlib.crc32(data) % 32 == 0


def assert_agree(text, kernel, options, **run):
    """Both give the same rows, or both refuse the text in the same words."""
    Path("input").write_bytes(text)
    native = _outcome(kernel=kernel, **options, **run)
    plain = _outcome(kernel="python", **options)
    assert native == plain, (text, kernel, options, run, native, plain)


def _outcome(**options):
    try:
        result = fastwc.count("input", **options)
    except fastwc.FastwcError as error:
        # A doubt about the file may follow, judged by its first block, which a tiny chunk shortens.
        return str(error).partition("; input: ")[0]
    if isinstance(result, fastwc.Counts):
        return result.most_common(), result.stats()
    return list(result)
