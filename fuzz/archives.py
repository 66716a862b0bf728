"""The reading of zip archives, whose directory is parsed here, against Python's `zipfile`.

An input is a whole archive. It is refused with a message, or its members are counted.
"""

import io
import stat
import zipfile
from collections import Counter
from pathlib import Path

from oracle import to_text

import fastwc

GUIDES = ["inputs.storage.archives"]
LONGEST = 1000

MEMBERS = {"a.txt": b"elm oak elm", "wood/b.txt": b"ash " * 20, "é.txt": b""}
METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


def check(data):
    if not data.startswith(b"PK\x03\x04"):
        return
    Path("input.zip").write_bytes(data)
    try:
        found = fastwc.count("input.zip")
    except fastwc.FastwcError:
        return
    if texts := texts_in(data):
        assert found == Counter(to_text(b" ".join(texts)).split()), data


def texts_in(data):
    """Return the members if they are still those of a seed, and none has become a link."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            texts = [archive.read(member) for member in members]
    except Exception:  # `zipfile` refuses some archives that can be read.
        return None
    has_link = any(stat.S_ISLNK(member.external_attr >> 16) for member in members)
    names = [member.orig_filename for member in members]
    return texts if (names, texts) == ([*MEMBERS], [*MEMBERS.values()]) and not has_link else None


def seeds():
    for method in METHODS:
        for is_wide in (False, True):
            with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
                for name, text in MEMBERS.items():
                    with archive.open(name, "w", force_zip64=is_wide) as member:
                        member.write(text)
            yield file.getvalue()
