"""What the list of an archive's members holds, in any format."""

from typing import NamedTuple

from fastwc.inputs.sources import Member


class Entry(NamedTuple):
    """A file, or a link. Folders and devices have none."""

    path: str
    size: int = 0
    member: Member | None = None
    link: str | None = None  # the path, from the archive's root, of what it stands for
    refusal: str = ""  # why it cannot be read, should it be wanted


def clean(path: str) -> str:
    """Return a path without empty parts and `.`.

    >>> clean("./logs//a.txt")
    'logs/a.txt'
    """
    if "//" not in (whole := f"/{path}/") and "/./" not in whole:
        return path
    return "/".join(part for part in path.split("/") if part not in ("", "."))


def symbolic_link(path: str, target: str) -> Entry:
    from posixpath import dirname, join, normpath

    return Entry(path, link=normpath(join(dirname(path), target)))
