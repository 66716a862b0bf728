"""The cut into words or graphemes: NFC, and then Unicode's boundaries, which StringZilla finds."""

from __future__ import annotations

import codecs
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cache

from fastwc.tokens.text import Bytes, decode, encode, normalise

PIECE = 1 << 12  # A span of more bytes than this is divided before it is refined.

# The letters and numbers of Unicode 18 that Unicode 14, and so Python 3.11, does not have.
_NEWER = """
558 58B-58C 88F C5C CDC 1C89-1C8A 208F 209D-209F A7CB-A7CF A7D2 A7D4 A7DA-A7DD A7E2 A7F1 AB6C-AB6D
105C0-105F3 107BB-107BF 10940-10959 10D40-10D65 10D6F-10D85 10EC2-10EC7 10ED9-10EEE 1123F-11240
11380-11389 1138B 1138E 11390-113B5 113B7 113D1 113D3 116D0-116E3 11B0A 11BC0-11BE0 11BF0-11BF9
11DB0-11DDB 11DE0-11DE9 11DF1 11F02 11F04-11F10 11F12-11F33 11F50-11F59 1246F 12475-1247F
12550-12686 1342F 13441-13446 13460-143FA 16100-1611D 16130-16139 16D40-16D6C 16D70-16D79
16EA0-16EB8 16EBB-16ED3 16FF2-16FF6 187F8-187FF 18CD6-18CDA 18CFF 18D09-18D20 18D80-18DF2
18E00-19191 191A0-191D2 1B123-1B128 1B132 1B155 1B168 1CCF0-1CCF9 1D2C0-1D2D3 1D6A6 1DF1F-1DF81
1DF90-1DF96 1DFCD-1DFFF 1E030-1E06D 1E4D0-1E4EB 1E4F0-1E4F9 1E5D0-1E5ED 1E5F0-1E5FA 1E6C0-1E6DE
1E6E0-1E6E2 1E6E4-1E6E5 1E6E7-1E6ED 1E6F0-1E6F4 1E6FE-1E6FF 2B739-2B73F 2B81E 2CEA2-2CEAD
2EBF0-2EE5D 31350-33479 3D000-3FC3F
"""
NEWER_LETTERS = [(int(r.split("-")[0], 16), int(r.split("-")[-1], 16)) for r in _NEWER.split()]

# A clause ends at Unicode 18's Terminal_Punctuation, which `unicodedata` lacks.
TERMINAL_PUNCTUATION = (
    "!,.:;?\u037e\u0387\u0589\u05c3\u060c\u061b\u061d-\u061f\u06d4\u0700-\u070a\u070c\u07f8\u07f9"
    "\u0830-\u0835\u0837-\u083e\u085e\u0964\u0965\u0e5a\u0e5b\u0f08\u0f0d-\u0f12\u104a\u104b"
    "\u1361-\u1368\u166e\u16eb-\u16ed\u1735\u1736\u17d4-\u17d6\u17da\u1802-\u1805\u1808\u1809"
    "\u1944\u1945\u1aa8-\u1aab\u1b4e\u1b4f\u1b5a\u1b5b\u1b5d-\u1b5f\u1b7d-\u1b7f\u1c3b-\u1c3f"
    "\u1c7e\u1c7f\u2024\u203c\u203d\u2047-\u2049\u2cf9-\u2cfb\u2e2e\u2e3c\u2e41\u2e4c\u2e4e\u2e4f"
    "\u2e53\u2e54\u2e60\u2e61\u3001\u3002\ua4fe\ua4ff\ua60d-\ua60f\ua6f3-\ua6f7\ua876\ua877"
    "\ua8ce\ua8cf\ua92f\ua9c7-\ua9c9\uaa5d-\uaa5f\uaadf\uaaf0\uaaf1\uabeb\ufe12\ufe15\ufe16"
    "\ufe50-\ufe52\ufe54-\ufe57\uff01\uff0c\uff0e\uff1a\uff1b\uff1f\uff61\uff64\U0001039f"
    "\U000103d0\U00010857\U0001091f\U00010a56\U00010a57\U00010af0-\U00010af5\U00010b3a-\U00010b3f"
    "\U00010b99-\U00010b9c\U00010f55-\U00010f59\U00010f86-\U00010f89\U00011047-\U0001104d"
    "\U000110be-\U000110c1\U00011141-\U00011143\U000111c5\U000111c6\U000111cd\U000111de\U000111df"
    "\U00011238-\U0001123c\U000112a9\U000113d4\U000113d5\U0001144b-\U0001144d\U0001145a\U0001145b"
    "\U000115c2-\U000115c5\U000115c9-\U000115d7\U00011641\U00011642\U0001173c-\U0001173e"
    "\U00011944\U00011946\U00011a42\U00011a43\U00011a9b\U00011a9c\U00011aa1\U00011aa2"
    "\U00011c41-\U00011c43\U00011c71\U00011ef7\U00011ef8\U00011f43\U00011f44\U00012470-\U00012474"
    "\U00016a6e\U00016a6f\U00016af5\U00016b37-\U00016b39\U00016b44\U00016d6e\U00016d6f"
    "\U00016e97\U00016e98\U0001bc9f\U0001da87-\U0001da8a"
)
# A word's boundary depends on the two segments after it, and later text may change the last one.
_UNSETTLED = 3
_STRAY = "[\udc80-\udcff]"


@cache
def segmenter(
    cut: str, ends_clause: Callable[[str], object] | None = None
) -> Callable[[str], Iterable[str]]:
    """Cut into words or graphemes. A byte that is not UTF-8 is a grapheme, and never a word.

    Where a clause ends between two words, there is an empty piece.
    """
    boundaries = _boundaries(cut)
    split_at_strays = re.compile(f"({_STRAY})").split
    has_letter_or_number = _letter_or_number().search

    def segment(span: str) -> Iterable[str]:
        pieces: list[str] = []
        for position, stretch in enumerate(split_at_strays(normalise(span, cut))):
            pieces += [stretch] if position % 2 else map(str, boundaries(stretch.encode()))
        if ends_clause:
            kept = (piece for piece in pieces if has_letter_or_number(piece) or ends_clause(piece))
            return [piece if has_letter_or_number(piece) else "" for piece in kept]
        return filter(has_letter_or_number, pieces) if cut == "words" else pieces

    return segment


def batch_segmenter(cut: str) -> Callable[[bytes], tuple[bytes, Iterable[Sized]]] | None:
    """Make the function that normalises lines of text, and gives the sizes of their segments."""
    if cut not in ("words", "graphemes"):
        return None
    boundaries = _boundaries(cut)

    def segment(lines: bytes) -> tuple[bytes, Iterable[Sized]]:
        text = normalise(decode(lines), cut)
        try:
            lines = masked = text.encode()
        except UnicodeEncodeError:  # A vertical tab, like a stray byte, is a segment by itself.
            lines, masked = encode(text), re.sub(_STRAY, "\v", text).encode()
        return lines, boundaries(masked)

    return segment


def divide(cut: str, span: Bytes, size: int = PIECE) -> Iterator[bytes]:
    """Yield pieces of about `size` bytes, which have the same tokens as the span, in turn.

    >>> list(divide("words", b"elm,oak,ash,yew", 8))
    [b'elm', b',oak,ash,yew']
    """
    decode_more = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
    held, start = "", 0
    # A token that is longer than a piece is read in steps that double, to keep the time linear.
    while (end := start + max(size, len(held))) < len(span):
        text = normalise(held + decode_more(span[start:end]), cut)
        held, start = _unsettled(cut, text), end
        if settled := text[: len(text) - len(held)]:
            yield encode(settled)
    yield encode(held + decode_more(span[start:], True))


def _letter_or_number() -> re.Pattern[str]:
    """`re` tries a set's ranges past U+FFFF one by one, so only such a character gets to them."""
    basic = "".join(f"{first:c}-{last:c}" for first, last in NEWER_LETTERS if last <= 0xFFFF)
    astral = "".join(f"{first:c}-{last:c}" for first, last in NEWER_LETTERS if last > 0xFFFF)
    return re.compile(rf"[^\W_]|[{basic}]|(?=[\U00010000-\U0010FFFF])[{astral}]")


def _unsettled(cut: str, text: str) -> str:
    """Return the end of a text, from the last boundary that no further text could move."""
    if cut == "graphemes" and text.isascii():
        return text[-1:]
    if stray := re.match(f"(?s).*{_STRAY}", text):
        return text[stray.end() :]
    return "".join(map(str, deque(_boundaries(cut)(text.encode()), _UNSETTLED)))


def _boundaries(cut: str) -> Callable[[bytes], Iterable[Sized]]:
    import stringzilla

    return stringzilla.utf8_wordbreaks if cut == "words" else stringzilla.utf8_graphemes  # type: ignore[no-any-return]
