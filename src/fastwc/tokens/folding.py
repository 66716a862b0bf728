"""Unicode's toNFKC_Casefold: map each character by its NFKC_Casefold property, then apply NFC.

Python has no such property, so it is derived as Unicode derives it. That is not the same as
`normalize("NFKC", text).casefold()`, which keeps soft hyphens and may leave marks uncomposed.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable

from fastwc.tokens.composing import nfc
from fastwc.tokens.text import decode, encode

# Default_Ignorable_Code_Point, which `unicodedata` lacks. It includes reserved code points.
_IGNORABLE = re.compile(
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufff8"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)


class _Mapping(dict[int, str]):
    """NFKC_Casefold of the characters that have been met, for `str.translate`."""

    def __missing__(self, code: int) -> str:
        before, text = None, chr(code)
        while text != before:
            before = text
            text = unicodedata.normalize("NFKC", _IGNORABLE.sub("", text.casefold()))
        self[code] = text
        return text


MAPPING = _Mapping()


def _translate(text: str) -> str:
    return text.translate(MAPPING)


def fold(text: str, translate: Callable[[str], str] = _translate) -> str:
    """Fold some text. Nothing reaches across a tab or a line end, and stray bytes are kept.

    >>> fold("Stra\\xadße ﬁn²")
    'strasse fin2'
    """
    if text.isascii():
        return text.lower()
    folded = nfc(translate(text))
    return decode(encode(folded))  # Stray bytes that are now adjacent may form valid UTF-8.
